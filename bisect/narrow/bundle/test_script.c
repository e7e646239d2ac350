#include "bisect/narrow/bundle/test_script.h"

#include "base/str.h"
#include "bisect/narrow/test_start.h"

/* With -z, grep takes the output as one text, as ctest does. */
static void add_pattern_check(Text *out, const char *pattern, const char *action) {
    char *posix = test_spec_posix_pattern(pattern);
    text_add(out, "    ! grep -Eqz -e ");
    text_add_shell_word(out, posix);
    text_printf(out, " \"$work/said\" || %s\n", action);
    free(posix);
}

static char *refusal(const char *reason, const char *pattern) {
    char *text = str_format("%s Regex=[%s]", reason, pattern), *word = str_shell_word(text);
    str_set(&text, str_format("fault=%s", word));
    free(word);
    return text;
}

static void add_output_checks(Text *out, const TestSpec *test) {
    char *missing = test->pass_patterns.count ? refusal("Required regular expression not found.",
                                                        test->pass_patterns.items[0])
                                              : str_dup("fault=");
    text_printf(out, "    %s\n", missing);
    vec_each_pointer (pattern, &test->pass_patterns)
        add_pattern_check(out, pattern, "fault= code=0");
    for (size_t at = test->fail_patterns.count; at--;) {
        char *found =
            refusal("Error regular expression found in output.", test->fail_patterns.items[at]);
        add_pattern_check(out, test->fail_patterns.items[at], found);
        free(found);
    }
    vec_each_pointer (pattern, &test->skip_patterns)
        add_pattern_check(out, pattern, "return " CANNOT_TELL);
    free(missing);
}

/* Mirrors test_spec_judge. A time-out or a signal is a failure, whatever the properties say. */
static void add_verdict(Text *out, const TestSpec *test) {
    text_add(out, " >\"$work/said\" 2>&1\n"
                  "    code=$?\n"
                  "    cat \"$work/said\"\n"
                  "    [ $code != 124 ] && [ $code -le 128 ] || return $code\n");
    if (test->has_skip_code)
        text_printf(out, "    [ $code != %d ] || return " CANNOT_TELL "\n", test->skip_code);
    add_output_checks(out, test);
    text_add(out, test->will_fail ? "    [ -z \"$fault\" ] && [ $code = 0 ] || return 0\n"
                                    "    fault='the test succeeded, but it is marked WILL_FAIL'\n"
                                  : "    [ -n \"$fault\" ] || return $code\n");
    text_add(out, "    printf '\\nerror: %s\\n' \"$fault\"\n"
                  "    return $((code ? code : 1))");
}

static double limit_of(const Narrowing *narrowing, const CaseProgram *program) {
    double of_cases = program->case_timeout * (double)narrowing->finding->cases.count;
    return narrowing->by_cases && of_cases > 0 && of_cases < program->timeout
               ? of_cases + program->startup_seconds
               : program->timeout;
}

/* The variables that the script does not have yet. Those of --env come first in the list. */
static StrList own_variables(const Suite *suite, const TestCommand *command) {
    StrList variables = {0};
    vec_each_pointer (variable, &command->env)
        if (!strlist_has(&suite->spec.env, variable))
            strlist_add(&variables, variable);
    return variables;
}

static void add_setting(PortableScript *script, const StrList *variables, const char *folder) {
    StrList change = {0};
    strlist_add_words(&change, "cd", folder, NULL);
    text_add_char(&script->body, '\n');
    portable_add_exports(script, variables);
    if (variables->count)
        portable_prefer_toolchain(script);
    portable_add_words(script, &change);
    text_add(&script->body, " || exit " CANNOT_TELL "\n");
    strlist_free(&change);
}

TestInputs test_script_add(Task *task, PortableScript *script, const Narrowing *narrowing) {
    const Suite *suite = narrowing->session->suite;
    TestStart *start = test_start_new(narrowing, NULL, NULL);
    const TestSpec *test = start->program.test;
    CaseProgram program = program_cases(suite, &start->program);
    char *selection = job_scratch_file(task);
    TestCommand command = case_program_command(task, &program, start->program.cases, selection,
                                               narrowing->session->run->error);
    TestInputs inputs = {own_variables(suite, &command), str_dup(start->program.folder)};
    add_setting(script, &inputs.words, inputs.folder);
    text_printf(&script->body, "try() {\n    timeout --verbose --kill-after 5 %g ",
                limit_of(narrowing, &program));
    portable_add_words(script, &command.words);
    text_add(&script->body, " </dev/null");
    if (test && (test->has_skip_code || !test_spec_is_plain(test)))
        add_verdict(&script->body, test);
    text_add(&script->body, "\n}\n");
    strlist_add_all(&inputs.words, &command.words);
    strlist_add_all(&inputs.words, &suite->spec.env);
    if (test)
        strlist_add_all(&inputs.words, &test->required_files);
    test_command_free(&command);
    free(selection);
    case_program_free(&program);
    test_start_free(start);
    return inputs;
}

void test_inputs_free(TestInputs *inputs) {
    strlist_free(&inputs->words);
    free(inputs->folder);
}
