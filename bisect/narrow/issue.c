/* The text of a bug report, under the headings that compiler projects ask for. Whatever came from
 * a log or a user stands in an indented block, where Markdown gives nothing a meaning. */
#include "bisect/narrow/bundle.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

enum { LONGEST_SHOWN_SOURCE = 4096 };

static void add_block(Text *out, const char *lead, const char *text) {
    if (!text || !*text)
        return;
    char *printable = str_printable(text, strlen(text)), *cursor = printable;
    text_printf(out, "%s\n\n", lead);
    for (char *line; (line = str_next_line(&cursor));)
        text_printf(out, "    %s\n", line);
    text_add_char(out, '\n');
    free(printable);
}

static void add_list(Text *out, const char *lead, const StrList *items) {
    char *lines = strlist_join(items, "\n");
    add_block(out, lead, lines);
    free(lines);
}

static void add_tools(Text *out, const StrList *tools) {
    Text lines = {0};
    vec_each_pointer (tool, tools) {
        int name = (int)strcspn(tool, "=");
        text_printf(&lines, "%.*s: %s\n", name, tool, tool + name + (tool[name] != '\0'));
    }
    add_block(out, "Tools:", lines.bytes);
    text_free(&lines);
}

static void add_culprit(Text *out, const Culprit *culprit) {
    const char *members[][2] = {{"author", culprit->author},
                                {"date", culprit->date},
                                {"subject", culprit->subject},
                                {"merge", culprit->merge}};
    Text lines = {0};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (members[i][1])
            text_printf(&lines, "%s: %s\n", members[i][0], members[i][1]);
    add_block(out, "That commit:", lines.bytes);
    text_free(&lines);
}

static void add_file(Text *out, const char *lead, const char *folder, const char *name) {
    char *path = path_join(folder, name), *text = file_contents(path, LONGEST_SHOWN_SOURCE);
    add_block(out, lead, text);
    free(text);
    free(path);
}

static void add_bug(Text *out, const Finding *finding) {
    text_add(out, "## Describe the bug\n\n");
    add_block(out, "The failure:", finding->excerpt ? finding->excerpt : finding->message);
    add_list(out, "It shows in these categories of the suite:", &finding->categories);
    add_list(out, "It takes these sources:", &finding->sources);
    add_list(out, "It takes these test cases, in this order:", &finding->cases);
    add_list(out, "It takes these flags:", &finding->narrow.flags);
    const Regression *regression = &finding->regression;
    add_block(out, "It first shows at this commit:", regression->commit);
    if (regression->commit && regression->culprit)
        add_culprit(out, regression->culprit);
    add_block(out, "It first shows with this toolchain:", regression->toolchain);
}

static void add_steps(Text *out, const Bundle *bundle) {
    text_printf(out, "## To reproduce\n\nRun `reproduce.sh`. %s%s\n\n",
                bundle->standalone ? "It needs the tools below, and nothing of the suite."
                                   : "It needs the suite and its build.",
                bundle->proven ? "" : " When it was tried, it did not show the failure.");
    add_file(out, "The script:", bundle->folder, "reproduce.sh");
    char *files = strlist_join(&bundle->files, "\n");
    add_block(out, "The attached inputs:", files);
    free(files);
    const char *reduced = bundle->narrowing->finding->narrow.reduced;
    if (reduced)
        add_file(out,
                 "The source as C-Vise reduced it, which `reduced.sh` compiles:", bundle->folder,
                 path_name(reduced));
}

char *bundle_issue(const Bundle *bundle) {
    const Finding *finding = bundle->narrowing->finding;
    const Environment *environment = bundle->narrowing->session->result->environment;
    Text out = {0};
    text_printf(&out, "# %s\n\n", narrowing_class(bundle->narrowing));
    add_block(&out, "Its signature:", finding->signature);
    add_bug(&out, finding);
    add_steps(&out, bundle);
    text_add(&out, "## Environment\n\n");
    add_tools(&out, &environment->tools);
    add_list(&out, "Variables:", &environment->variables);
    add_list(&out, "Devices:", &environment->devices);
    return text_take(&out);
}
