/* From typed words and a configuration file to Options, and back to the next command. */
#include "tests/unit/check.h"

#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "bisect/cli/invocation.h"
#include "build/process/machine.h"

typedef struct {
    char *home, folder[32];
    Options options;
    Error error;
} Bench;

static int enter_folder(void **state) {
    Bench *bench = *state = mem_alloc(1, sizeof *bench);
    *bench = (Bench){.home = getcwd(NULL, 0), .folder = "/tmp/ctsbisect-XXXXXX"};
    return !mkdtemp(bench->folder) || chdir(bench->folder);
}

static int leave_folder(void **state) {
    Bench *bench = *state;
    int failed = chdir(bench->home) || !folder_remove(bench->folder, &bench->error);
    options_free(&bench->options);
    free(bench->home);
    free(bench);
    return failed;
}

static bool try_line(Bench *bench, const char *line) {
    StrList words = {0};
    strlist_add(&words, "ctsbisect");
    strlist_add_shell_words(&words, line);
    options_free(&bench->options);
    bench->error = (Error){0};
    bool parsed = options_parse(&bench->options, &words, &bench->error);
    strlist_free(&words);
    return parsed;
}

static const Options *parse(Bench *bench, const char *line) {
    if (!try_line(bench, line))
        fail_msg("%s: %s", line, bench->error.message);
    return &bench->options;
}

static void refused(Bench *bench, const char *line, const char *message) {
    if (try_line(bench, line) || !strstr(bench->error.message, message))
        fail_msg("%s: wanted \"%s\", got \"%s\"", line, message, bench->error.message);
    assert_int_equal(bench->error.status, EXIT_BAD_INPUT);
}

/* Single quotes stand for double ones. */
static void write_config(const char *path, const char *text) {
    char *json = str_replace(text, "'", "\"");
    assert_true(folder_make_for(path, &(Error){0}) && file_write(path, json, &(Error){0}));
    free(json);
}

static void expect_text(char *owned, const char *expected) {
    assert_string_equal(owned, expected);
    free(owned);
}

static void expect_list(const StrList *list, const char *joined) {
    expect_text(strlist_join(list, "|"), joined);
}

static void defaults(void **state) {
    const Options *options = parse(*state, "commits a..b");
    assert_int_equal(options->run.jobs, machine_cores());
    assert_string_equal(options->run.state, ".ctsbisect");
    assert_true(options->probe.confidence == 0.99 && options->probe.test_timeout == 0 &&
                !options->probe.ddmin);
    assert_int_equal(options->run.max_log_size, MEGABYTES(8));
    assert_int_equal(options->run.max_state_size, MEGABYTES(100 * 1024));
    assert_int_equal(options->regression.toolchain_cache, MEGABYTES(50 * 1024));
    assert_true(!options->config && !options->run.slurm && !options->run.workers);
    assert_int_equal(parse(*state, "categories --command true")->run.jobs, 1);
    assert_int_equal(parse(*state, "categories --command true -j3")->run.jobs, 3);
    assert_int_equal(parse(*state, "categories --command true --slurm")->run.jobs, 4);
    assert_int_equal(parse(*state, "categories --slurm --workers 9")->run.jobs, 9);
    assert_int_equal(parse(*state, "categories --slurm -j 30")->run.workers, 4);
}

static void values_of_every_kind(void **state) {
    const Options *options =
        parse(*state, "categories -Ssrc --workers=3 --run --budget=1h30m --memory 1.5G -o - "
                      "--confidence 95% --strategy DDmin --shard 2/8 '--slurm=-p gpu' "
                      "--slurm-test --gres=gpu --test-arg --device --test-arg '' --env A=1 "
                      "--env B= --env A=x=y --only ' b , a,,' --only b -- -DX=1 --run");
    assert_string_equal(options->suite.source, "src");
    assert_true(options->run.jobs == 3 && options->probe.run && options->run.budget == 5400 &&
                options->probe.ddmin);
    assert_true(options->probe.confidence == 0.95 && options->suite.shard == 2 &&
                options->suite.shard_count == 8);
    assert_int_equal(options->run.memory, MEGABYTES(1536));
    assert_string_equal(options->output, "-");
    assert_string_equal(options->run.slurm, "-p gpu");
    assert_string_equal(options->run.slurm_test, "--gres=gpu");
    expect_list(&options->suite.test_arguments, "--device|");
    expect_list(&options->suite.env, "A=x=y|B=");
    expect_list(&options->suite.only, "a|b");
    expect_list(&options->suite.arguments, "-DX=1|--run");
}

static void any_order(void **state) {
    setenv("POSIXLY_CORRECT", "1", 1);
    const Options *options = parse(*state, "--state list toolchains old -j 2 list --find-fix new");
    unsetenv("POSIXLY_CORRECT");
    assert_string_equal(options->run.command, "toolchains");
    assert_string_equal(options->run.state, "list");
    expect_list(&options->operands, "old|list|new");
    assert_true(options->run.jobs == 2 && options->regression.find_fix);
    expect_list(&parse(*state, "classify - -j2 --quiet --state s -- -a.log")->operands, "-|-a.log");
    options = parse(*state, "exclude --from a.json b.json cuda.filter c.json");
    expect_list(&options->exclude.from, "a.json|b.json|c.json");
    assert_string_equal(options->exclude.file, "cuda.filter");
}

static void bad_usage_names_its_remedy(void **state) {
    static const char *const CASES[][2] = {
        {"", "no command given"},
        {"categores", "did you mean categories?"},
        {"frobnicate", "the commands are categories, exclude"},
        {"categories --sour x", "unknown option --sour; did you mean --source?"},
        {"categories --test", "unknown option --test;"},
        {"categories --Run", "did you mean --run?"},
        {"categories --test_timeout 1", "did you mean --test-timeout?"},
        {"categories -only a", "unknown option -only; did you mean --only?"},
        {"categories --arguments x", "unknown option --arguments"},
        {"categories --no-json", "unknown option --no-json"},
        {"categories -x", "unknown option -x"},
        {"categories -S s -DX=1", "go after --"},
        {"categories --slurm --partition=a", "write --slurm='--partition=a'"},
        {"categories --json --run", "--json lacks its value"},
        {"categories -j", "-j lacks its value; write -j N"},
        {"categories --run=yes", "--run takes no value"},
        {"categories -j 0", "from 1 to 1024"},
        {"categories -j 1025", "from 1 to 1024"},
        {"categories -j 18446744073709551617", "from 1 to 1024"},
        {"categories -j 2x", "not \"2x\""},
        {"categories -j -1", "not \"-1\""},
        {"categories --budget soon", "such as 90s"},
        {"categories --memory 16", "with its unit"},
        {"categories --confidence 1", "below 1"},
        {"categories --confidence nan", "below 1"},
        {"categories --strategy fast", "adaptive or ddmin"},
        {"categories --shard 0/2", "I from 1 to N"},
        {"categories --shard 3/2", "I from 1 to N"},
        {"categories --shard 1", "I from 1 to N"},
        {"categories --env A", "NAME=VALUE"},
        {"categories --env 'A =1'", "no space in the name"},
        {"categories --only ' , '", "at least one category"},
        {"categories --state ''", "needs a folder name"},
        {"categories --command ' '", "needs a value"},
        {"categories build", "name a suite with -S"},
        {"commits", "too few operands"},
        {"commits a b", "give one range"},
        {"toolchains a", "at least two"},
        {"exclude -B b", "exclude needs the file"},
        {"classify --run", "--run does not apply to classify"},
        {"categories --check", "only to exclude"},
        {"categories -B b --lit l", "--build and --lit name different suites"},
        {"categories -B b -- -DX=1", "-B alone leaves a build configured"},
        {"categories --command c -- x", "for -S SOURCE or --lit DIR"},
        {"categories --units u", "--units needs --command"},
        {"categories --workers 2", "need --slurm"},
        {"categories --max-test-time 1m", "needs --run"},
        {"commits a..b --match x --any-failure", "do not go together"},
        {"categories --matrix", "--matrix needs a ctsbisect.json"},
        {"categories --config none.json", "cannot read none.json"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        refused(*state, CASES[i][0], CASES[i][1]);
}

static void help_needs_nothing_else(void **state) {
    write_config("ctsbisect.json", "{broken");
    assert_true(parse(*state, "commits --help")->help);
    assert_string_equal(parse(*state, "help commits")->run.command, "commits");
    assert_true(parse(*state, "--version")->version);
}

static const char DEVICES[] =
    "{'source': 'cts', 'arguments': ['-DA=1'], 'run': true, 'jobs': 3, 'only': ['a', 'b'],"
    " 'env': {'X': '1', 'Y': '1'}, 'test-arg': ['-t'], 'json': '-', 'rules': '/r.json',"
    " 'workers': 2, 'first-parent': true, 'configurations': {"
    "  'cuda': {'arguments': ['-DB=2'], 'env': {'Y': '2'}, 'only': 'c', 'build': 'b',"
    "           'exclude-file': 'cuda.filter', 'test-arg': [null, '-u']},"
    "  'Level Zero': {'run': false, 'jobs': null, 'exclude-file': 'l0.filter'},"
    "  'e2e': {'lit': 'e2e', 'exclude-file': 'lit.filter'}}}";

static void paths_start_at_the_file(void **state) {
    write_config("ci/c.json", DEVICES);
    const Options *options = parse(*state, "exclude --config ci/c.json --configuration cuda");
    assert_string_equal(options->suite.source, "ci/cts");
    assert_string_equal(options->exclude.file, "ci/cuda.filter");
    assert_string_equal(options->report.json, "-");
    assert_string_equal(options->run.state, ".ctsbisect");
    expect_list(&options->run.rules, "/r.json");
}

static void later_layers_win(void **state) {
    write_config("ctsbisect.json", DEVICES);
    const Options *options = parse(*state, "categories");
    assert_true(options->probe.run && options->run.jobs == 3 && !options->run.configuration);
    assert_true(!options->regression.first_parent && !options->run.workers);
    options = parse(*state, "categories --configuration cuda --env X=3 -j5 --no-run -- -DC=3");
    assert_true(!options->probe.run && options->run.jobs == 5);
    assert_true(str_equal(options->suite.source, "cts") && str_equal(options->suite.build, "b"));
    expect_list(&options->suite.arguments, "-DA=1|-DB=2|-DC=3");
    expect_list(&options->suite.env, "X=3|Y=2");
    expect_list(&options->suite.only, "c");
    expect_list(&options->suite.test_arguments, "-u");
    options = parse(*state, "exclude mine --configuration 'level zero' --only z");
    assert_true(!options->probe.run && options->run.jobs == machine_cores());
    assert_string_equal(options->run.configuration, "Level Zero");
    assert_string_equal(options->exclude.file, "mine");
    expect_list(&options->suite.only, "z");
    refused(*state, "list --configuration coda", "did you mean cuda?");
    refused(*state, "list --configuration opencl-cpu", "it has cuda, Level Zero, e2e");
    write_config("ctsbisect.json", "{'match': 'x'}");
    assert_null(parse(*state, "commits a..b --any-failure")->regression.match);
}

static void a_typed_suite_replaces_that_of_the_file(void **state) {
    write_config("ctsbisect.json", DEVICES);
    const Options *options = parse(*state, "categories -B nightly");
    assert_true(!options->suite.source && !options->suite.arguments.count && options->probe.run);
    expect_list(&parse(*state, "categories -S other -- -DC=3")->suite.arguments, "-DC=3");
    options = parse(*state, "categories -S other --configuration cuda");
    assert_null(options->suite.build);
    expect_list(&options->suite.arguments, "-DA=1|-DB=2");
    options = parse(*state, "categories --binaries bin --configuration cuda");
    assert_true(!options->suite.source && !options->suite.build && !options->suite.arguments.count);

    write_config("ctsbisect.json", "{'arguments': ['-DA=1'], 'units': 'u', 'programs': 'p*'}");
    expect_list(&parse(*state, "categories -S s")->suite.arguments, "-DA=1");
    assert_null(parse(*state, "categories -S s")->suite.units);
    assert_string_equal(parse(*state, "categories --command c")->suite.units, "u");
    write_config("ctsbisect.json", "{'command': 'c', 'units': 'u'}");
    assert_null(parse(*state, "categories --command d")->suite.units);
    write_config("ctsbisect.json", "{'build': 'b', 'arguments': ['-DA=1']}");
    refused(*state, "categories", "\"arguments\" would be ignored");
}

static void a_matrix_holds_whole_options(void **state) {
    write_config("ctsbisect.json", DEVICES);
    const Options *options = parse(*state, "exclude --matrix --check");
    assert_true(options->matrix && !options->run.configuration &&
                options->configurations.count == 3);
    const Options *each = options->configurations.items;
    assert_true(each[0].exclude.check && !each[0].matrix &&
                each[0].run.max_log_size == MEGABYTES(8));
    assert_string_equal(each[1].exclude.file, "l0.filter");
    expect_list(&each[1].suite.arguments, "-DA=1");
    assert_true(each[2].suite.lit && !each[2].suite.source && !each[2].suite.arguments.count);
    refused(*state, "categories --matrix -B b",
            "different arguments or env but the same build folder");
    refused(*state, "categories --matrix --configuration cuda", "do not go together");

    write_config("ctsbisect.json", "{'matrix': true, 'configurations': {'a': {}, 'b': {}}}");
    assert_int_equal(parse(*state, "categories")->configurations.count, 2);
    assert_false(parse(*state, "categories --configuration a")->matrix);
    assert_false(parse(*state, "categories --no-matrix")->matrix);
    assert_false(parse(*state, "list")->matrix);
    refused(*state, "exclude", "\"a\" has no \"exclude-file\"");
    write_config("ctsbisect.json", "{'configuration': 'b', 'configurations': {'a': {}, 'b': {}}}");
    assert_string_equal(parse(*state, "list")->run.configuration, "b");
    assert_null(parse(*state, "categories --matrix")->run.configuration);
}

static void the_next_command_keeps_suite_and_state(void **state) {
    const Options *options =
        parse(*state, "categories --json r.json --fresh -S 'my cts' --run --state s --only a "
                      "--test-arg --device --slurm -- '-DX=$(y)'");
    expect_text(options_command_line(options, "commits", "a..b", "--only", "b", NULL),
                "ctsbisect commits a..b --only b -S 'my cts' --run --state s --test-arg=--device "
                "--slurm -- '-DX=$(y)'");
    expect_text(options_command_line(options, "list", NULL),
                "ctsbisect list -S 'my cts' --state s --only a -- '-DX=$(y)'");
    expect_text(options_command_line(options, "narrow", "a", NULL), "ctsbisect narrow a --state s");

    write_config("c.json", DEVICES);
    options = parse(*state, "categories --config c.json --matrix --no-run");
    expect_text(options_command_line(options, "exclude", NULL),
                "ctsbisect exclude --config c.json --matrix --no-run");
    expect_text(options_command_line(&options->configurations.items[1], "exclude", NULL),
                "ctsbisect exclude --config c.json --no-run --configuration 'Level Zero'");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(defaults),
        IN_FOLDER(values_of_every_kind),
        IN_FOLDER(any_order),
        IN_FOLDER(bad_usage_names_its_remedy),
        IN_FOLDER(help_needs_nothing_else),
        IN_FOLDER(paths_start_at_the_file),
        IN_FOLDER(later_layers_win),
        IN_FOLDER(a_typed_suite_replaces_that_of_the_file),
        IN_FOLDER(a_matrix_holds_whole_options),
        IN_FOLDER(the_next_command_keeps_suite_and_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
