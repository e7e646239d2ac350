/* The report follows the headings that compiler projects ask for. Whatever came from a log or a
 * user stands in an indented block, where Markdown gives nothing a meaning. */
#include "bisect/narrow/bundle/issue.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/bundle/issue_title.h"
#include "bisect/narrow/bundle/places.h"
#include "classify/signature.h"

/* GitHub takes 65,536 characters in one report. */
enum { LONGEST_INPUT = 24000, LONGEST_BLOCK = 6000 };

static void add_whole_block(Text *out, const char *lead, const char *text) {
    if (!text || !*text)
        return;
    char *printable = str_printable(text, strlen(text)), *cursor = printable;
    text_printf(out, "%s\n\n", lead);
    for (char *line; (line = str_next_line(&cursor));)
        text_printf(out, "%s%s\n", *line ? "    " : "", line);
    text_add_char(out, '\n');
    free(printable);
}

static void add_block(Text *out, const char *lead, const char *text) {
    char *shortened = text ? text_shortened(text, LONGEST_BLOCK) : NULL;
    add_whole_block(out, lead, shortened);
    free(shortened);
}

static void take_block(Text *out, const char *lead, Text *lines) {
    add_block(out, lead, lines->bytes);
    text_free(lines);
}

static void add_list(Text *out, const char *lead, const StrList *items) {
    char *lines = strlist_join(items, "\n");
    add_block(out, lead, lines);
    free(lines);
}

static void add_row(Text *lines, const char *name, const char *value) {
    if (value && *value)
        text_printf(lines, "%s: %s\n", name, value);
}

static void add_symbols(Text *out, const char *lead, const StrList *names) {
    Text lines = {0};
    vec_each_pointer (name, names) {
        char *readable = issue_readable_name(name);
        text_printf(&lines, "%s\n", readable);
        if (!str_equal(readable, name))
            text_printf(&lines, "    %s\n", name);
        free(readable);
    }
    take_block(out, lead, &lines);
}

static void add_bug(Text *out, const Finding *finding) {
    text_add(out, "## Describe the bug\n\n");
    add_block(out, "The failure:", str_or(finding->excerpt, finding->message));
    if (finding->flaky)
        text_printf(out, "It comes only sometimes: it showed in %zu of %zu runs.\n\n",
                    finding->flaky->failures, finding->flaky->runs);
    add_symbols(out, "These kernels reach the fault:", &finding->narrow.kernels);
    add_symbols(out, "The calls that lead to it:", &finding->narrow.call_chain);
    add_block(out, "The function:", finding->function);
    add_block(out, "The pass:", finding->pass);
    add_block(out,
              "It passes at -O0, and fails when this source alone is optimised. Undefined "
              "behaviour in the test would look the same.",
              finding->narrow.optimised_source);
    add_list(out, "It shows in these categories of the suite:", &finding->categories);
    add_list(out, "It takes these sources:", &finding->sources);
    add_list(out, "It takes these test cases, in this order:", &finding->cases);
    add_list(out, "It takes these flags:", &finding->narrow.flags);
    add_list(out, "Notes:", &finding->notes);
}

/* Returns whether the input is text, and short enough to stand in the report. */
static bool add_input(Text *out, const Bundle *bundle) {
    char *path = path_join(bundle->folder.path, bundle->input);
    Text input = {0};
    bool shown = file_read_text(path, LONGEST_INPUT, &input, &(Error){0}) && input.length;
    char *lead = str_format("Save this as `%s`:", bundle->input);
    if (shown)
        add_whole_block(out, lead, input.bytes);
    free(lead);
    text_free(&input);
    free(path);
    return shown;
}

static void add_steps(Text *out, const Bundle *bundle) {
    text_add(out, "## To reproduce\n\n");
    if (bundle->command)
        add_block(out, add_input(out, bundle) ? "Then run:" : "In the attached folder, run:",
                  bundle->command);
    else
        add_block(out, "In the attached folder, run:", "./reproduce.sh");
    add_block(out, "That input, as spirv-dis shows it:", bundle->disassembly);
    if (!bundle->proven)
        text_add(out, "**This has not been seen to show the failure.**\n\n");
    else if (!bundle->standalone)
        text_add(out, "The script needs the suite and its build.\n\n");
    if (bundle->command)
        text_add(out,
                 "In the attached folder, `reproduce.sh` runs that tool on its whole input.\n");
    if (bundle->from_source)
        text_add(out, "`from-source.sh [PREFIX]` starts from the suite's own sources, with the "
                      "toolchain at PREFIX if one is given.\n");
    if (bundle->standalone)
        text_add(out,
                 "The scripts need only the tools below, and exit 0 once the bug is mended.\n\n");
}

static void add_run(Text *out, const char *lead, const PastRun *run) {
    if (!run)
        return;
    Text lines = {0};
    add_row(&lines, "date", run->date);
    add_row(&lines, "compiler", run->toolchain);
    add_row(&lines, "driver", run->driver);
    add_row(&lines, "device", run->device);
    add_row(&lines, "suite", run->commit);
    take_block(out, lead, &lines);
}

static void add_change(Text *lines, const char *name, const char *good, const char *bad) {
    if (good && bad && !str_equal(good, bad))
        text_printf(lines, "- %s: %s\n+ %s: %s\n", name, good, name, bad);
}

static void add_changes(Text *out, const PastRun *good, const PastRun *bad) {
    Text lines = {0};
    add_change(&lines, "compiler", good->toolchain, bad->toolchain);
    add_change(&lines, "driver", good->driver, bad->driver);
    add_change(&lines, "device", good->device, bad->device);
    add_change(&lines, "suite", good->commit, bad->commit);
    take_block(out, "What differs between those two runs:", &lines);
}

static void add_culprit(Text *out, const Regression *regression) {
    Text lines = {0};
    text_printf(&lines, "%s\n", regression->commit);
    if (regression->culprit) {
        add_row(&lines, "subject", regression->culprit->subject);
        add_row(&lines, "author", regression->culprit->author);
        add_row(&lines, "date", regression->culprit->date);
        add_row(&lines, "merge", regression->culprit->merge);
    }
    take_block(out, "It first shows at this commit:", &lines);
}

static void add_history(Text *out, const Bundle *bundle) {
    const Finding *finding = bundle->folder.narrowing->finding;
    Text section = {0};
    if (finding->regression.commit)
        add_culprit(&section, &finding->regression);
    add_block(&section, "The last good toolchain:", finding->narrow.good_toolchain);
    add_block(&section, "It first shows with this toolchain:", finding->regression.toolchain);
    add_run(&section, "The last good run:", finding->last_good);
    add_run(&section, "The first bad run:", finding->first_seen);
    if (finding->last_good && finding->first_seen)
        add_changes(&section, finding->last_good, finding->first_seen);
    add_block(&section,
              "`from-source.sh` passes with the last good toolchain. Its output differs so:",
              bundle->log_changes);
    if (section.length)
        text_printf(out, "## Since when\n\n%s", section.bytes);
    text_free(&section);
}

static void add_environment(Text *out, const Environment *environment) {
    Text lines = {0};
    text_add(out, "## Environment\n\n");
    add_row(&lines, "compiler", environment->compiler);
    add_row(&lines, "driver", environment->driver);
    add_row(&lines, "device", environment->device);
    add_row(&lines, "suite", environment->commit);
    take_block(out, "Versions:", &lines);
    vec_each_pointer (tool, &environment->tools) {
        int name = (int)strcspn(tool, "=");
        text_printf(&lines, "%.*s: %s\n", name, tool, tool + name + (tool[name] != '\0'));
    }
    take_block(out, "Tools:", &lines);
    add_list(out, "Variables:", &environment->variables);
    add_list(out, "Devices:", &environment->devices);
}

char *issue_text(const Bundle *bundle) {
    const Finding *finding = bundle->folder.narrowing->finding;
    const Environment *environment = bundle->folder.narrowing->session->result->environment;
    Text out = {0};
    char *title = issue_title(finding, environment->compiler);
    text_printf(&out, "# %s\n\n", title);
    free(title);
    add_bug(&out, finding);
    add_steps(&out, bundle);
    add_history(&out, bundle);
    add_environment(&out, environment);
    add_block(&out, "The failure's signature, by which ctsbisect knows it:", finding->signature);
    Places places = places_of_suite(bundle->folder.narrowing->session->suite);
    char *text = places_replace(&places, text_view(&out), "");
    places_free(&places);
    text_free(&out);
    return text;
}
