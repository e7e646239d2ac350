/* What the searches rely on: how many findings each kind of log gives, and what is in them. */
#include <signal.h>

#include "base/str.h"
#include "classify/finding_set.h"
#include "classify/reader.h"
#include "tests/unit/check.h"
#include "tests/unit/classifying.h"

#define FATAL(signal) "a.cpp:4: FAILED:\ndue to a fatal error condition:\n  " signal " - why\n\n"
#define ILLEGAL "PI CUDA ERROR:\n\tValue: 700\n\tName: CUDA_ERROR_ILLEGAL_ADDRESS\n"
#define EXTERN(name) "ptxas fatal   : Unresolved extern function '" name "'\n"

static void an_edge_has_exactly_one_finding(void **state) {
    const char *two = "FAILED: a.o\na.c:1:1: error: one\nFAILED: b.o\nb.c:1:1: error: two\n";
    assert_member(*state, two, EDGE(.status = 1), "signature", "compile-error: one");
    assert_member(*state, two, COMMAND(.status = 1), "target", "a.o | b.o");
    assert_member(*state, "", EDGE(.status = 1), "class", "unknown");
    assert_member(*state, CASE("a") CHECK("x") CASE("b") CHECK("y"), EDGE(.status = 1), "count",
                  "1");
    assert_member(*state, two, EDGE(.timed_out = true), "class", "timeout");
}

static void an_edge_s_ending_speaks_when_its_log_does_not(void **state) {
    assert_member(*state, "", EDGE(.signal = SIGKILL), "class", "out-of-memory");
    assert_member(*state, "", EDGE(.status = 137), "class", "out-of-memory");
    assert_member(*state, "", EDGE(.signal = SIGSEGV), "class", "compiler-crash");
    assert_member(*state, "Aborted\n", EDGE(.status = 134), "signature", "compiler-crash: SIGABRT");
    assert_member(*state, "", EDGE(.status = 127), "class", "infrastructure");
    assert_member(*state, "sh: 1: cc: not found\n", EDGE(.status = 127), "signature",
                  "infrastructure: cannot run cc");
    assert_member(*state, "LLVM ERROR: no lanes\n", EDGE(.signal = SIGABRT), "class",
                  "backend-error");
    assert_member(*state, "FAILED: [code=137] a.o\ncc -c a.c\n", PASTED, "class", "out-of-memory");
}

static void a_test_gives_a_finding_for_each_failed_case(void **state) {
    const char *log = CASE("first") CHECK("x") CHECK("x") CHECK("y") CASE("second\n  part")
        CHECK("x") "test cases: 2 | 2 failed\n";
    assert_member(*state, log, TEST(.status = 4), "cases", "first | second");
    assert_member(*state, log, TEST(.status = 4), "count", "2 | 1");
    assert_member(*state, log, TEST(.status = 4), "location", "a.cpp:4 | a.cpp:4");
}

static void a_test_s_exit_status_means_nothing(void **state) {
    const int statuses[] = {1, 124, 125, 127, 134, 137};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        assert_member(*state, "", TEST(.status = statuses[i]), "class", "test-failure");
}

static void a_device_error_comes_before_the_checks_that_it_spoils(void **state) {
    const char *log = CASE("a") CHECK("x") ILLEGAL CASE("b") CHECK("y") CASE("c") FATAL("SIGABRT");
    assert_member(*state, log, TEST(.signal = SIGABRT), "class",
                  "device-error | test-failure | test-crash");
    assert_member(*state, log, TEST(.signal = SIGABRT), "cases", "b | a | c");
    assert_member(*state,
                  CASE("a") "a.cpp:4: FAILED:\ndue to unexpected exception with message:\n"
                            "  Native API failed: 20 (UR_RESULT_ERROR_DEVICE_LOST)\n\n",
                  TEST(.status = 1), "signature",
                  "device-error: UR_RESULT_ERROR_DEVICE_LOST in case a");
}

static void expected_failures_are_none(void **state) {
    assert_member(*state, CASE("a") CHECK("x") "test cases: 1 | 1 failed as expected\n", PASTED,
                  "class", "");
    assert_member(*state,
                  CASE("a") "a.cpp:4: FAILED - but was ok:\n  CHECK_NOFAIL( x )\n\n" CASE("b")
                      CHECK("y"),
                  TEST(.status = 1), "cases", "b");
    assert_member(*state, CASE("a") CHECK("x") "test cases: 1 | 1 failed as expected\n",
                  TEST(.signal = SIGSEGV), "signature", "test-crash: SIGSEGV");
    assert_member(*state,
                  "Randomness seeded to: 1\nSegmentation fault\nRandomness seeded to: 2\n" ILLEGAL
                  "All tests passed (1 assertion in 1 test case)\n",
                  PASTED, "class", "test-crash");
    assert_member(*state,
                  "XFAIL: S :: a.cpp (1 of 2)\nExit Code: 1\n" EXTERN("f") "********************\n",
                  PASTED, "class", "");
}

static void a_silent_crash_is_not_blamed_on_the_last_case_named(void **state) {
    const char *log = CASE("a") CHECK("x");
    assert_member(*state, log, TEST(.signal = SIGSEGV), "cases", "a | -");
    assert_member(*state, log, TEST(.signal = SIGSEGV), "vague", "- | true");
    assert_member(*state, log, TEST(.signal = SIGSEGV, .test_case = "b"), "signature",
                  "test-failure: CHECK( x ) in case a | test-crash: SIGSEGV in case b");
    assert_member(*state, CASE("a") FATAL("SIGSEGV"), TEST(.signal = SIGSEGV), "signature",
                  "test-crash: SIGSEGV in case a");
}

static void a_time_limit_comes_first_whatever_was_said(void **state) {
    const char *log = CASE("a") CHECK("x") CASE("b") FATAL("SIGTERM") "Aborted\n";
    assert_member(*state, log, TEST(.timed_out = true, .signal = SIGABRT), "signature",
                  "timeout: time limit in case b | test-failure: CHECK( x ) in case a");
    assert_member(*state, "Killed\n", TEST(.timed_out = true, .test_case = "c"), "cases", "c");
    assert_member(*state, "Killed\n", TEST(.timed_out = true), "vague", "true");
    assert_member(*state, "FAILED: a\n" EXTERN("f"), COMMAND(.timed_out = true), "class",
                  "timeout | ptxas-unresolved-extern");
}

static void a_command_gives_a_finding_for_each_failed_block(void **state) {
    const char *log =
        "FAILED: bin/a\nodd words\nFAILED: bin/b\n" EXTERN("f") "FAILED: bin/c\n" EXTERN(
            "g") "FAILED: bin/d\n" EXTERN("f") "ninja: build stopped: subcommand failed.\n";
    assert_member(*state, log, COMMAND(.status = 1), "signature",
                  "ptxas-unresolved-extern: f | ptxas-unresolved-extern: g | unknown: odd words");
    assert_member(*state, log, COMMAND(.status = 1), "count", "2 | 1 | 1");
}

static void an_unmatched_failure_is_unknown_with_its_likeliest_lines(void **state) {
    assert_member(*state, "", COMMAND(.status = 1), "vague", "true");
    assert_member(*state, "one\ntwo\n", COMMAND(.status = 1), "excerpt", "one\ntwo");
    assert_member(*state, "the table is invalid\ncleaning up\n", COMMAND(.status = 1), "message",
                  "the table is invalid");
    assert_member(*state, "the table is invalid\n", PASTED, "class", "");
    assert_member(*state, "bad lanes\n##[error]Process completed with exit code 1.\nPost job\n",
                  PASTED, "message", "bad lanes");
}

static void wrappers_are_no_findings(void **state) {
    assert_member(*state,
                  "FAIL: S :: a.cpp (1 of 1)\nExit Code: -11\n********************\n"
                  "Failed Tests (1):\n  S :: a.cpp\nFAILED: CMakeFiles/check\ncd x && lit .\n"
                  "ninja: build stopped: subcommand failed.\n",
                  PASTED, "class", "test-crash");
    assert_member(*state,
                  "a.c:1:1: error: one\nmake[2]: *** [Makefile:3: a.o] Error 1\n"
                  "b.c:1:1: error: two\nmake[2]: *** [Makefile:3: b.o] Error 1\n"
                  "make: *** [Makefile:9: all] Error 2\n",
                  PASTED, "target", "a.o | b.o");
}

static void a_finding_says_where(void **state) {
    const char *log = "[1/9] Building\nFAILED: tests/usm/CMakeFiles/t.dir/copy.cpp.o \n"
                      "/opt/bin/clang++-19 -c copy.cpp\nC:\\src\\copy.h(7,3): error: no lanes\n";
    const char *expected[][2] = {{"tool", "clang"},     {"stage", "compile"},
                                 {"line", "4"},         {"location", "C:\\src\\copy.h:7:3"},
                                 {"categories", "usm"}, {"sources", "tests/usm/copy.cpp"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_member(*state, log, PASTED, expected[i][0], expected[i][1]);
    assert_member(*state, log, EDGE(.status = 1), "categories", "-");
}

static void a_crash_has_its_pass_and_frames(void **state) {
    const char *log =
        "PLEASE submit a bug report to us\nStack dump:\n"
        "0.\tProgram arguments: /opt/bin/llc k.ll\n"
        "1.\tRunning pass 'Function Pass Manager' on module 'k.ll'.\n"
        "2.\tRunning pass 'Lane Folding' on function '@k'\n"
        " #0 0x00007f00 llvm::sys::PrintStackTrace(llvm::raw_ostream&) (/l.so+0x1)\n"
        " #1 0x00007f01 (/l.so+0x2)\n"
        " #2 0x00007f02 (anonymous namespace)::Fold::run(llvm::Function&) F.cpp:0:0\n"
        "3  llc  0x00007f03 llvm::FPPassManager::runOnFunction(llvm::Function&) + 9\n";
    assert_member(*state, log, PASTED, "pass", "Lane Folding");
    assert_member(*state, log, PASTED, "tool", "llc");
    assert_member(*state, log, PASTED, "frames",
                  "(anonymous namespace)::Fold::run,llvm::FPPassManager::runOnFunction");
}

static void mentions_are_what_the_failure_names(void **state) {
    assert_member(*state, EXTERN("_Z5fencei"), PASTED, "demangled", "fence(int)");
    assert_member(*state, EXTERN("i"), PASTED, "demangled", "-");
    assert_member(*state,
                  "FAILED: all\ncc x/a.o x/b.o x/c.o -o all\nld.lld: error: duplicate symbol: n\n"
                  ">>> defined at a.c\n>>>   x/a.o:(n)\n>>> defined at b.c\n>>>   x/b.o:(n)\n",
                  EDGE(.status = 1), "mentions", "n,x/a.o,x/b.o");
    assert_member(
        *state,
        "/bin/ld: x/a.c.o: in function `f':\na.c:(.text+0x5): undefined reference to `g()'\n"
        "/bin/ld: x/b.c.o: in function `h':\nb.c:(.text+0x9): undefined reference to `g()'\n",
        EDGE(.status = 1), "mentions", "g(),x/a.c.o,x/b.c.o");
}

static void findings_are_capped_but_a_new_class_gets_in(void **state) {
    Text log = {0};
    for (int i = 0; i < 3 * MOST_FINDINGS; i++)
        text_printf(&log, CASE("case %d") CHECK("x"), i);
    text_add(&log, CASE("last") FATAL("SIGSEGV"));
    Findings findings = classify_text(*state, log.bytes, TEST(.signal = SIGSEGV));
    assert_int_equal(findings.count, MOST_FINDINGS);
    assert_true(finding_is(findings.items[MOST_FINDINGS - 1], "test-crash"));
    assert_non_null(strstr(findings.items[0]->notes.items[0], "201 more"));
    findings_free(&findings);
    text_free(&log);
}

static void a_long_line_keeps_both_its_ends(void **state) {
    for (int digits = LONGEST_LINE - 200; digits < 4 * LONGEST_LINE; digits += 1021) {
        char *log = str_format("ptxas error   : Entry function '_Z%0*d' uses too much shared data "
                               "(0x10000 bytes, 0xc000 max)\n",
                               digits, 1);
        assert_member(*state, log, PASTED, "class", "ptxas-resource-limit");
        free(log);
    }
}

static void a_failed_download_is_the_network_s_fault(void **state) {
    assert_member(*state,
                  "CMake Error at get.cmake:2 (message):\n  no archive:\n  22;\"HTTP response code "
                  "said error\"\n",
                  PASTED, "class", "infrastructure");
}

/* The buffer is refilled several times, each time at another place in the message. */
static void a_message_reads_the_same_anywhere_in_a_long_log(void **state) {
    Text log = {0};
    enum { REPEATS = 9000 };
    for (int i = 0; i < REPEATS; i++)
        text_printf(&log, "%*s\r\n" CASE("a") CHECK("x"), i % 61, "");
    text_printf(&log, "%*s\n" ILLEGAL, 5 * LONGEST_LINE, "x");
    assert_member(*state, log.bytes, PASTED, "count", "1 | 9000");
    assert_member(*state, log.bytes, PASTED, "line", "108004 | 8");
    text_free(&log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edge_has_exactly_one_finding),
        cmocka_unit_test(an_edge_s_ending_speaks_when_its_log_does_not),
        cmocka_unit_test(a_test_gives_a_finding_for_each_failed_case),
        cmocka_unit_test(a_test_s_exit_status_means_nothing),
        cmocka_unit_test(a_device_error_comes_before_the_checks_that_it_spoils),
        cmocka_unit_test(expected_failures_are_none),
        cmocka_unit_test(a_silent_crash_is_not_blamed_on_the_last_case_named),
        cmocka_unit_test(a_time_limit_comes_first_whatever_was_said),
        cmocka_unit_test(a_command_gives_a_finding_for_each_failed_block),
        cmocka_unit_test(an_unmatched_failure_is_unknown_with_its_likeliest_lines),
        cmocka_unit_test(wrappers_are_no_findings),
        cmocka_unit_test(a_finding_says_where),
        cmocka_unit_test(a_crash_has_its_pass_and_frames),
        cmocka_unit_test(mentions_are_what_the_failure_names),
        cmocka_unit_test(findings_are_capped_but_a_new_class_gets_in),
        cmocka_unit_test(a_long_line_keeps_both_its_ends),
        cmocka_unit_test(a_failed_download_is_the_network_s_fault),
        cmocka_unit_test(a_message_reads_the_same_anywhere_in_a_long_log),
    };
    return cmocka_run_group_tests(tests, classifying_setup, classifying_teardown);
}
