/* --help, laid out from the tables of commands and options. */
#include "bisect/cli/help.h"

#include <stdint.h>

#include "base/str.h"
#include "base/text.h"
#include "bisect/cli/option_table.h"

enum { INDENT = 30, WIDTH = 80 };

/* A term, and its meaning wrapped in a second column. */
static void add_entry(Text *out, const char *term, const char *meaning) {
    StrList words = {0};
    strlist_add_split(&words, meaning, " ");
    text_printf(out, "  %-*s", INDENT - 3, term);
    size_t column = strlen(term) + 3 > INDENT ? WIDTH : INDENT - 1;
    vec_each (word, &words) {
        if (column + 1 + strlen(*word) > WIDTH) {
            text_printf(out, "\n%*s", INDENT - 1, "");
            column = INDENT - 1;
        }
        text_printf(out, " %s", *word);
        column += 1 + strlen(*word);
    }
    text_add_char(out, '\n');
    strlist_free(&words);
}

static void add_option(Text *out, const OptionSpec *spec) {
    Text term = {0}, meaning = {0};
    if (spec->letter)
        text_printf(&term, "-%c, ", spec->letter);
    text_printf(&term, "--%s", spec->name);
    if (spec->kind == VALUE_OPTIONAL)
        text_printf(&term, "[=%s]", spec->placeholder);
    else if (spec->placeholder)
        text_printf(&term, " %s", spec->placeholder);
    text_add(&meaning, spec->help);
    if (spec->initial)
        text_printf(&meaning, " (default: %s)", spec->initial);
    if (spec->repeats)
        text_add(&meaning, "; may be repeated");
    add_entry(out, term.bytes, meaning.bytes);
    text_free(&meaning);
    text_free(&term);
}

static void add_options(Text *out, const CommandSpec *command) {
    const char *heading = NULL;
    option_each (spec) {
        heading = spec->heading ? spec->heading : heading;
        if (spec->place == PLACE_FILE || (command && !option_applies(spec, command)))
            continue;
        if (heading)
            text_printf(out, "\n%s:\n", heading);
        heading = NULL;
        add_option(out, spec);
    }
}

/* Of the many options, those that most runs need come first, and then again in their groups. */
static void add_common_options(Text *out, const CommandSpec *command) {
    enum { FEWEST_TO_CHOOSE_FROM = 20 };
    static const char *const COMMON[] = {"build",  "run",  "history", "expectations",
                                         "bundle", "only", "budget",  "html"};
    size_t count = 0;
    option_each (spec)
        count += !command || option_applies(spec, command);
    if (count < FEWEST_TO_CHOOSE_FROM)
        return;
    text_add(out, "\nThe options that most runs need:\n");
    for (size_t i = 0; i < COUNT_OF(COMMON); i++) {
        const OptionSpec *spec = option_named(COMMON[i]);
        if (spec && (!command || option_applies(spec, command)))
            add_option(out, spec);
    }
}

static void add_suites(Text *out) {
    text_add(out, "\nSUITE is one of:\n");
    add_entry(out, "-B BUILD", "A CMake build, left configured as it is");
    add_entry(out, "-S SOURCE [-B BUILD] [-- CMAKE_ARG...]", "A CMake suite to configure");
    add_entry(out, "--binaries DIR", "Prebuilt test programs");
    add_entry(out, "--lit DIR [-- LIT_ARG...]", "A lit suite");
    add_entry(out, "--command CMD [--units FILE]", "Anything else");
    add_entry(out, "nothing", "That of ctsbisect.json, else this folder's build");
}

static void add_examples(Text *out, const CommandSpec *command, size_t most_lines) {
    StrList lines = {0};
    strlist_add_split(&lines, command->examples, "\n");
    for (size_t i = 0; i < lines.count && i < most_lines; i++)
        text_printf(out, "  %s\n", lines.items[i]);
    strlist_free(&lines);
}

static char *usage_of(const CommandSpec *command) {
    return str_format("%s%s%s", command->name, *command->synopsis ? " " : "", command->synopsis);
}

static void add_overview(Text *out) {
    text_add(out, "Usage: ctsbisect COMMAND [OPERAND...] [OPTION...]\n"
                  "Find which categories of a test suite to exclude, and which commit broke them.\n"
                  "\nCommands:\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        char *usage = usage_of(&COMMAND_TABLE[i]);
        add_entry(out, usage, COMMAND_TABLE[i].summary);
        free(usage);
    }
}

char *help_text(const CommandSpec *command) {
    Text out = {0};
    if (command) {
        char *usage = usage_of(command);
        text_printf(&out, "Usage: ctsbisect %s [OPTION...]\n%s.\n", usage, command->summary);
        free(usage);
    } else {
        add_overview(&out);
    }
    add_common_options(&out, command);
    if (!command || strstr(command->synopsis, "SUITE"))
        add_suites(&out);
    add_options(&out, command);
    text_add(&out, "\nExamples:\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (!command || command->id == i)
            add_examples(&out, &COMMAND_TABLE[i], command ? SIZE_MAX : 2);
    text_printf(&out,
                "\nExit status:\n  %s\n  2 bad usage or input, 3 inconclusive\n"
                "\nOptions and operands come in any order. --no-NAME undoes a switch that the\n"
                "configuration file sets. The manual: man ctsbisect\n",
                command ? command->statuses : "0 and 1 as ctsbisect COMMAND --help says");
    return text_take(&out);
}
