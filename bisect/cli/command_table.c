/* The table of all commands. */
#include "bisect/cli/command_table.h"

#include <stdint.h>

#include "base/str.h"

#define NAME_A_SUITE "name a suite with -S SOURCE or -B BUILD, and categories with --only A,B"

const CommandSpec COMMAND_TABLE[COMMAND_COUNT] = {
    {
        .id = COMMAND_CATEGORIES,
        .name = "categories",
        .synopsis = "[SUITE]",
        .summary = "Find what fails, why, and the least to exclude",
        .operand_advice = NAME_A_SUITE,
        .statuses = "0 nothing fails, 1 failures isolated",
        .examples = "# Explain a broken nightly build, reusing its objects\n"
                    "ctsbisect categories -B build\n"
                    "# Configure, build and run, and write the list to exclude\n"
                    "ctsbisect categories -S SYCL-CTS --run -o cuda.filter -- "
                    "-DSYCL_IMPLEMENTATION=DPCPP\n"
                    "# The same search over anything that a script can try\n"
                    "ctsbisect categories --units names.txt --command ./try.sh\n",
    },
    {
        .id = COMMAND_EXCLUDE,
        .name = "exclude",
        .synopsis = "FILE [SUITE]",
        .summary = "Bring an exclude file up to date",
        .most_operands = 1,
        .operand_advice = "name one exclude file, and any results with --from",
        .statuses = "0 written or current, 1 --check would change it or --lint found a mistake",
        .examples = "# Drop the entries that pass again, and add new failures\n"
                    "ctsbisect exclude ci/cuda.filter -B build --run\n"
                    "# Look for stale names and other mistakes, with no build\n"
                    "ctsbisect exclude --lint ci/cuda.filter -S SYCL-CTS\n"
                    "# Show what would change in the file of each configuration\n"
                    "ctsbisect exclude --matrix --check\n",
    },
    {
        .id = COMMAND_GATE,
        .name = "gate",
        .synopsis = "FILE [SUITE]",
        .summary = "Run all that is not excluded, and fail only for news",
        .most_operands = 1,
        .operand_advice = "name one exclude file, and the known cases with --expectations",
        .statuses = "0 nothing new fails, 1 something does",
        .examples = "# The nightly's test step\n"
                    "ctsbisect gate ci/cuda.filter -B build --expectations ci/cuda.cases "
                    "--case-timeout 5m\n",
        .gates = true,
    },
    {
        .id = COMMAND_TRIAGE,
        .name = "triage",
        .synopsis = "FILE [SUITE]",
        .summary = "Gate, then find each failure's commit and write its bug report",
        .most_operands = 1,
        .operand_advice = "name one exclude file, and the history with --history",
        .statuses = "0 nothing new fails, 1 something does",
        .examples = "# The whole night; run the same command again tomorrow\n"
                    "ctsbisect triage ci/cuda.filter -B build --history history.db --bundle bugs\n",
        .gates = true,
    },
    {
        .id = COMMAND_HISTORY,
        .name = "history",
        .synopsis = "",
        .summary = "Show what has failed, since when and how often",
        .operand_advice = "name the file with --history DB",
        .statuses = "0 shown",
        .examples = "# A grid of failures against nights\n"
                    "ctsbisect history --history history.db --html history.html\n",
    },
    {
        .id = COMMAND_COMMITS,
        .name = "commits",
        .synopsis = "GOOD..BAD [SUITE]",
        .summary = "Find the commit that brought each failure",
        .least_operands = 1,
        .most_operands = 1,
        .operand_advice = "give one range, such as v1.0..HEAD",
        .statuses = "0 each failure traced to one commit",
        .examples = "# Which commit of the suite broke this category?\n"
                    "ctsbisect commits v1.0..HEAD -B build --only device\n"
                    "# A script for git bisect run works unchanged\n"
                    "ctsbisect commits v1.0..HEAD --repo llvm --command \"$PWD/try.sh\" -j 4\n",
    },
    {
        .id = COMMAND_TOOLCHAINS,
        .name = "toolchains",
        .synopsis = "PREFIX... [SUITE]",
        .summary = "Find the first bad one of these installed toolchains, oldest first",
        .least_operands = 2,
        .most_operands = SIZE_MAX,
        .operand_advice = "name at least two toolchains, oldest first",
        .statuses = "0 each failure traced to one toolchain",
        .examples = "# {toolchain} stands for each prefix in turn\n"
                    "ctsbisect toolchains /opt/mon /opt/tue /opt/wed --command "
                    "'{toolchain}/bin/clang++ -fsyntax-only /src/bug.cpp'\n",
    },
    {
        .id = COMMAND_NARROW,
        .name = "narrow",
        .synopsis = "[CATEGORY...]",
        .summary = "Find the sources or test cases behind the last result's findings",
        .most_operands = SIZE_MAX,
        .statuses = "0 each finding narrowed",
        .examples = "# Narrow one category's failure, and pack it for a bug report\n"
                    "ctsbisect narrow accessor --bundle bug\n",
    },
    {
        .id = COMMAND_CLASSIFY,
        .name = "classify",
        .synopsis = "[LOG...]",
        .summary = "Name the root cause in logs, or in standard input",
        .most_operands = SIZE_MAX,
        .statuses = "0 nothing went wrong, 1 something did",
        .examples = "# What went wrong last night, and which rule says so?\n"
                    "ctsbisect classify --explain nightly.log\n",
    },
    {
        .id = COMMAND_LIST,
        .name = "list",
        .synopsis = "[SUITE]",
        .summary = "List the categories, with their programs, sources and last known cost",
        .operand_advice = NAME_A_SUITE,
        .statuses = "0 listed",
        .examples = "# The categories of a configured build\n"
                    "ctsbisect list -B build\n",
    },
    {
        .id = COMMAND_REPORT,
        .name = "report",
        .synopsis = "[RESULT.json...]",
        .summary = "Show the last result, or these merged, in any format",
        .most_operands = SIZE_MAX,
        .statuses = "0 written",
        .examples = "# The last result as a page, compared with the night before\n"
                    "ctsbisect report --html report.html --baseline yesterday.json\n",
    },
    {
        .id = COMMAND_CLEAN,
        .name = "clean",
        .synopsis = "",
        .summary = "Remove what ctsbisect keeps in the state folder",
        .operand_advice = "name the state folder with --state DIR",
        .statuses = "0 removed",
        .examples = "# Free the space that a search took\n"
                    "ctsbisect clean --state /scratch/bisect\n",
    },
};

const CommandSpec *command_named(const char *name) {
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (str_equal(COMMAND_TABLE[i].name, name))
            return &COMMAND_TABLE[i];
    return NULL;
}

StrList command_names(void) {
    StrList names = {0};
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        strlist_add(&names, COMMAND_TABLE[i].name);
    return names;
}
