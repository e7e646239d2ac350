/* The part of a log that a line stands in decides what it means. */
#include <signal.h>

#include "base/str.h"
#include "tests/unit/check.h"
#include "tests/unit/classifying.h"

#define BANNER "Randomness seeded to: 1\n"
#define PASSES BANNER "All tests passed (1 assertion in 1 test case)\n"
#define PROGRAM(name, output, status)                                                              \
    "##[group]logs/test_" name ".log\n" output "exit code: " #status "\n##[endgroup]\n"
#define SUB_TEST(name, output, verdict) name "...\n" output name " " verdict "\n"
#define REFUSED(call) "ERROR: " call " failed! (CL_INVALID_VALUE from /src/info.cpp:40)\n"
#define NOT_BUILT "ERROR: clBuildProgram failed! (CL_BUILD_PROGRAM_FAILURE from a.cpp:40)\n"
#define BUILD_LOG(lines)                                                                           \
    "terminate called after throwing an instance of 'sycl::exception'\n"                           \
    "  what():  The program was built for 1 devices\nBuild program log for 'GPU':\n" lines         \
    " -11 (PI_ERROR_BUILD_PROGRAM_FAILURE)\nAborted\n"

static void a_compile_is_never_a_test_s_failure(void **state) {
    const char *call = "a.cpp:1:9: error: no matching function for call to 'f'\n";
    assert_member(*state, call, PASTED, "class", "compile-error");
    assert_member(*state, "Test FAILED\nCUDA_ERROR_ILLEGAL_ADDRESS\n", EDGE(.status = 1), "class",
                  "unknown");
    assert_member(*state, "FAILED: a.cpp.o\nTest FAILED\n", PASTED, "class", "unknown");
    assert_member(*state, "FAILED: check.stamp\nTest FAILED\n", PASTED, "class", "test-failure");
}

static void a_header_gives_way_to_the_line_that_it_introduces(void **state) {
    assert_member(*state, BUILD_LOG("error: undefined reference to `f()'\n"), PASTED, "signature",
                  "link-undefined: f()");
    assert_member(*state, BUILD_LOG("k.cl:1:1: error: unknown type name 'lane'\n"), PASTED,
                  "signature", "compile-error: unknown type name 'lane'");
    assert_member(*state, "Odd type\nUNREACHABLE executed at /src/Type.cpp:4!\n", PASTED,
                  "signature", "compiler-crash: unreachable in Type.cpp Odd type");
    assert_member(*state,
                  "CMake Error at Test.cmake:6 (message):\n  The C compiler\n\n    \"/bin/cc\"\n\n"
                  "  is not able to compile a simple test program.\n\n"
                  "    /bin/ld: cannot find -lsycl\n",
                  PASTED, "signature",
                  "configure-error: The C compiler does not work: cannot find -lsycl");
}

static void quoted_output_and_compared_strings_are_no_diagnostics(void **state) {
    assert_member(*state,
                  "a.cpp:4: Failure\nDeath test: f()\n    Result: died but not with expected "
                  "error.\nActual msg:\n[  DEATH   ] Memory access fault by GPU node-2\n",
                  TEST(.status = 1), "class", "test-failure");
    assert_member(*state,
                  "a.cpp:4: FAILED:\n  CHECK( said == wanted )\nwith expansion:\n  \"one\n"
                  "  No space left on device\"\n  ==\n  \"two\"\n\n",
                  TEST(.status = 1), "class", "test-failure");
    assert_member(*state,
                  "a.cpp:4: FAILED:\ndue to unexpected exception with message:\n"
                  "  No device of requested type available.\n\n",
                  TEST(.status = 1), "class", "no-device");
}

static void a_memory_checker_s_frames_are_those_of_the_bad_access(void **state) {
    assert_member(*state,
                  "==7== Invalid read of size 1\n==7==    at 0x10C352: scan (a.c:4)\n"
                  "==7==  Address 0x4a755a7 is 0 bytes after a block of size 7 alloc'd\n"
                  "==7==    at 0x48417B4: malloc (in /lib/preload.so)\n==7== \n"
                  "==7== ERROR SUMMARY: 1 errors from 1 contexts (suppressed: 0 from 0)\n",
                  TEST(.status = 1), "frames", "scan");
    assert_member(*state,
                  "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x606000019ba0\n"
                  "    #0 0x556c6d7134be in scan /a.c:4\n\n"
                  "0x606000019ba0 is located 32 bytes inside of 64-byte region\n"
                  "    #0 0x556c6d701a8d in release /a.c:9\n",
                  TEST(.status = 1), "frames", "scan");
}

static void a_wrapped_line_is_read_whole(void **state) {
    assert_member(*state,
                  "llc: /src/llvm/lib/IR/Value.cpp:90: void llvm::Value::drop(const llvm::Twine &, "
                  "uns\\\nigned int): Assertion `use_empty()' failed.\n",
                  PASTED, "signature", "compiler-crash: assertion use_empty()");
    assert_member(*state,
                  "/a/folder/that/makes/this/line/as/long/as/a/terminal/is/wide/a.c:1:2: error: "
                  "see C:\\\n#error see C:\\\\ \n ^\n",
                  PASTED, "class", "compile-error");
}

static void an_error_that_names_nothing_takes_the_name_at_its_caret(void **state) {
    assert_member(*state,
                  "a.cpp:4:9: error: kernel cannot call a recursive function\n"
                  "    4 |     n = tree::walk(1);\n      |         ^\n",
                  PASTED, "signature",
                  "compile-error: kernel cannot call a recursive function at 'tree::walk'");
    assert_member(*state, "a.cpp:4:9: error: 'walk' is private\n  n = t.walk(1);\n      ^\n",
                  PASTED, "signature", "compile-error: 'walk' is private");
    assert_member(*state, "a.cpp:4:9: error: expected ';'\n  n = 1\n       ^\n", PASTED,
                  "signature", "compile-error: expected ';'");
}

static void a_refused_call_is_its_test_s_failure(void **state) {
    const char *log = SUB_TEST("uuid", REFUSED("clGetDeviceInfo"), "FAILED")
        SUB_TEST("limits", REFUSED("clGetDeviceInfo"), "passed")
            SUB_TEST("versions", REFUSED("clGetPlatformInfo"), "FAILED");
    assert_member(*state, log, TEST(.status = 1), "signature",
                  "test-failure: clGetDeviceInfo failed CL_INVALID_VALUE in case uuid | "
                  "test-failure: clGetPlatformInfo failed CL_INVALID_VALUE in case versions");
    assert_member(*state, "ERROR: clFinish failed! (CL_OUT_OF_RESOURCES from a.cpp:4)\n",
                  TEST(.status = 1), "class", "device-error");
    assert_member(*state, "ERROR: clGetPlatformIDs failed! ((unknown) from a.cpp:4)\n",
                  TEST(.status = 1), "class", "no-device");
}

static void deqp_gives_a_finding_for_each_case_that_did_not_pass(void **state) {
    assert_member(*state,
                  "Test case 'vk.a'..\n  Fail (Image comparison failed)\nTest case 'vk.b'..\n"
                  "  NotSupported (VK_ERROR_FORMAT_NOT_SUPPORTED)\nTest case 'vk.c'..\n"
                  "Segmentation fault\n",
                  PASTED, "signature",
                  "test-failure: Image comparison failed in case vk.a | "
                  "test-crash: SIGSEGV in case vk.c");
    assert_member(*state, "vk.a,Fail\nvk.b,Crash\nvk.c,Timeout\nvk.d,Pass\n", PASTED, "class",
                  "test-failure | test-crash | timeout");
}

static void a_log_that_says_that_tests_failed_is_never_clean(void **state) {
    const char *const failed[] = {"FAILED 1 of 5 tests.\n", "3 of 9 tests failed\n",
                                  "Test FAILED\n", "*** 2 failures are detected in the module\n",
                                  "  Failed:        1/12 (8.3%)\n"};
    for (size_t i = 0; i < COUNT_OF(failed); i++)
        assert_member(*state, failed[i], PASTED, "class", "test-failure");
    assert_member(*state, "0 tests failed\n  Failed:        0/12 (0.0%)\n", PASTED, "class", "");
}

static void words_of_failure_in_a_passing_run_are_none(void **state) {
    const char *const passed[] = {"CUDA error: no error\n",
                                  "Max error: 0.001, expected 0.5, computed 0.5\n",
                                  "Got expected error CL_INVALID_VALUE\n",
                                  "Test      Passed    Failed\n",
                                  "checking for lanes... failed\n",
                                  "1/3 usm / copy   EXPECTEDFAIL   0.1s\n",
                                  "# FAIL:  0\n",
                                  "TIMEOUT: 1500\n",
                                  "Installing a SIGSEGV handler\n"};
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        assert_member(*state, passed[i], PASTED, "class", "");
}

static void standard_error_may_overtake_a_program_s_banner(void **state) {
    const char *log = "t: a.cpp:3: void f(): Assertion `n' failed.\n" BANNER CASE(
        "one") "a.cpp:3: FAILED:\ndue to a fatal error condition:\n  SIGABRT - Abort\n\n";
    assert_member(*state, log, TEST(.signal = SIGABRT), "signature",
                  "test-crash: assertion n in f in case one");
    assert_member(*state, log, PASTED, "cases", "one");
    assert_member(*state, "t: a.cpp:3: void f(): Assertion `n' failed.\n" PASSES, PASTED, "class",
                  "test-crash");
}

static void a_test_s_own_words_come_before_its_verdict_and_the_tally(void **state) {
    assert_member(*state, "FAIL: the barrier broke\n", COMMAND(.status = 1), "signature",
                  "test-failure: FAIL: the barrier broke");
    assert_member(*state, "FAILED: a.cpp:5: no such lane\n", PASTED, "class", "test-failure");
    assert_member(*state, "Failed: 2\n[  FAILED  ] gl.mipmap\n", PASTED, "line", "2");
    assert_member(*state, "1/1 Test #1: wait ....***Failed 0.4 sec\nFAIL: the barrier broke\n",
                  PASTED, "signature", "test-failure: FAIL: the barrier broke in case wait");
    assert_member(*state,
                  "Start 1: a\n1: lanes: error: too few\n1: " BANNER
                  "1/1 Test #1: a ....***Failed 0.4 sec\n",
                  PASTED, "line", "2");
}

static void an_abort_has_the_reason_that_was_given_for_it(void **state) {
    assert_member(*state, "fatal: no lane 7\n", TEST(.signal = SIGABRT), "signature",
                  "test-crash: SIGABRT: fatal: no lane N");
    assert_member(*state, "error: odd\n1\n2\n3\n4\n5\n6\n7\n8\n9\n", TEST(.signal = SIGABRT),
                  "signature", "test-crash: SIGABRT");
    assert_member(*state, "error: odd\n", TEST(.signal = SIGSEGV), "signature",
                  "test-crash: SIGSEGV");
}

static void a_job_gives_a_finding_for_each_failing_program(void **state) {
    const char *log = PROGRAM("atomic", PASSES, 0) PROGRAM("buffer", BANNER, 139)
        PROGRAM("event", BANNER, 124) PROGRAM("image", BANNER, 139)
            PROGRAM("usm", BANNER CASE("a") CHECK("x") "assertions: 124 | 124 failed\n", 124);
    assert_member(*state, log, PASTED, "categories", "buffer | event | image | usm");
    assert_member(*state, log, PASTED, "class", "test-crash | timeout | test-crash | test-failure");
}

static void bare_crashes_of_two_steps_are_two_failures(void **state) {
    assert_member(*state, "FAILED: a.o\nSegmentation fault\nFAILED: b.o\nSegmentation fault\n",
                  PASTED, "signature",
                  "compiler-crash: SIGSEGV in a.o | compiler-crash: SIGSEGV in b.o");
}

static void silent_failures_differ_by_their_exit_status(void **state) {
    const LogKind kinds[] = {LOG_COMMAND, LOG_EDGE, LOG_TEST};
    const char *const logs[] = {"", "starting\n"};
    for (size_t i = 0; i < COUNT_OF(kinds) * COUNT_OF(logs); i++) {
        StrList signatures = {0};
        for (int status = 1; status <= 3; status++) {
            LogContext context = {.kind = kinds[i / COUNT_OF(logs)], .status = status};
            Findings findings = classify_text(*state, logs[i % COUNT_OF(logs)], context);
            strlist_add_once(&signatures, findings.items[0]->signature);
            findings_free(&findings);
        }
        assert_int_equal(signatures.count, 3);
        strlist_free(&signatures);
    }
}

static void a_summary_gives_each_failed_test_that_the_log_has_not_shown(void **state) {
    const char *ctest =
        "3/4 Test #3: io/test_read ...***Failed 0.1 sec\nFAIL: the file was short\n"
        "25% tests passed, 3 tests failed out of 4\nThe following tests FAILED:\n"
        "\t1 - test_usm (Failed)\n\t2 - spin (Timeout)\n\t3 - io/test_read (Failed)\n"
        "Errors while running CTest\n";
    assert_member(*state, ctest, PASTED, "categories", "io/test_read | usm | spin");
    assert_member(*state, ctest, PASTED, "class", "test-failure | test-failure | timeout");
    const char *lit = "Unsupported Tests (1):\n  S :: a.cpp\n\nTimed Out Tests (1):\n  S :: b.cpp\n"
                      "\nExpectedly Failed Tests (1):\n  S :: c.cpp\n\n"
                      "Failed Tests (2):\n  S :: d.cpp\n  S :: x/e.cpp\n";
    assert_member(*state, lit, PASTED, "categories", "b.cpp | d.cpp | x/e.cpp");
    assert_member(*state, lit, PASTED, "class", "timeout | test-failure | test-failure");
}

static void a_tool_s_name_may_stand_before_the_place_of_an_error(void **state) {
    assert_member(*state, "llc: error: llc: k.ll:3:7: error: expected type\n", PASTED, "signature",
                  "compile-error: expected type");
}

static void the_translator_s_reason_may_follow_a_blank_line(void **state) {
    assert_member(*state, "InvalidFunctionCall: Unexpected llvm intrinsic:\n\n llvm.ctpop.i32\n",
                  PASTED, "signature",
                  "device-tool-error: InvalidFunctionCall: Unexpected llvm intrinsic: "
                  "llvm.ctpop.i32");
}

static void a_missing_device_may_be_called_a_gpu(void **state) {
    assert_member(*state, "No OpenCL-capable GPU was found\n", PASTED, "class", "no-device");
    assert_member(*state, "Error: no suitable GPUs available\n", PASTED, "class", "no-device");
    assert_member(*state, "Cannot get OpenCL device IDs: error -1\n", PASTED, "class", "no-device");
}

static void an_error_that_a_terminal_wrapped_keeps_its_signature(void **state) {
    assert_member(*state,
                  "a.cpp:4:9: error:\n      no member named 'get'\n      in 'event'\n"
                  "      e.get();\n        ^\n",
                  PASTED, "signature", "compile-error: no member named 'get' in 'event'");
}

static void a_stack_dump_may_have_lost_its_first_lines(void **state) {
    assert_member(*state,
                  "1.\t<eof> parser at end of file\n2.\tRunning pass 'Combine' on function '@k'\n",
                  PASTED, "signature", "compiler-crash: crashed in pass Combine");
    assert_member(*state, "Stack dump:\n0.\tProgram arguments: \"C:\\My Tools\\llc.exe\" k.ll\n",
                  PASTED, "tool", "llc");
}

static void older_tools_words_are_known(void **state) {
    assert_member(*state, "ld: duplicate symbol f(int) in a.o and b.o for architecture i386\n",
                  PASTED, "signature", "link-duplicate: f(int)");
    assert_member(*state, "ld: in a.o, archive has no table of contents\n", PASTED, "class",
                  "link-error");
    assert_member(*state, "error: 12: Invalid capability operand: 9\n", PASTED, "class",
                  "device-tool-error");
    assert_member(*state, "error: 404: no such page\n", PASTED, "class", "unknown");
}

static void a_run_may_fail_without_a_harness_s_usual_words(void **state) {
    assert_member(*state, "lane_count - failed\n", PASTED, "class", "test-failure");
    assert_member(*state, "[node:71] Signal: Aborted (6)\n", PASTED, "class", "test-crash");
    assert_member(*state, "========= Fatal UVM GPU fault of type invalid pde\n", PASTED, "class",
                  "device-error");
    assert_member(*state, "*** 4) convert_int( float ) FAILED **\n", PASTED, "class",
                  "test-failure");
    assert_member(*state, "Error for size 2 found at 0x40: *0x1p+4 vs 0x1p+5\nTest FAILED\n",
                  PASTED, "message", "Error for size 2 found at 0x40: *0x1p+4 vs 0x1p+5");
    assert_member(*state, "Error 0.001 vs 0.01 allowed\n", PASTED, "class", "");
}

static void a_logger_s_prefix_hides_no_error(void **state) {
    assert_member(*state, "[10:00:00]\tnvcc fatal   : Unknown option 'x'\n", PASTED, "signature",
                  "compile-error: Unknown option 'x'");
    assert_member(*state, "10:00 INFO job stdout: a.cc:1:2: error: 'n' is private\n", PASTED,
                  "signature", "compile-error: 'n' is private");
    assert_member(*state, "wanted: \"see a.cc:1:2: error: 'n' is private\"\n", PASTED, "class", "");
    assert_member(*state, "FAILED: ninja: unknown target 'usm'\n", PASTED, "class",
                  "build-system-error");
}

static void a_kernel_that_does_not_build_is_no_fault_of_the_device(void **state) {
    const char *log = SUB_TEST("add", NOT_BUILT, "FAILED") SUB_TEST("sub", NOT_BUILT, "FAILED");
    assert_member(*state, log, TEST(.status = 1), "signature",
                  "backend-error: clBuildProgram CL_BUILD_PROGRAM_FAILURE in case add | "
                  "backend-error: clBuildProgram CL_BUILD_PROGRAM_FAILURE in case sub");
    assert_member(*state, "Failed to build: : -11 (CL_BUILD_PROGRAM_FAILURE)\n", EDGE(.status = 1),
                  "class", "device-tool-error");
}

static void a_warning_that_was_made_an_error_is_the_source_s(void **state) {
    assert_member(*state,
                  "a.c:1:1: error: stack frame size (9) exceeds limit (8) in 'f' "
                  "[-Werror,-Wframe-larger-than]\n",
                  PASTED, "class", "compile-error");
    assert_member(*state, "a.c:1:1: error: stack frame size (9) exceeds limit (8) in 'f'\n", PASTED,
                  "class", "backend-error");
}

static void frames_say_whose_assertion_failed_and_unknown_ones_say_nothing(void **state) {
    assert_member(*state,
                  "Assertion failed: (N), function f, file A.cpp, line 2.\n"
                  "0  clang 0x000000010c550000 llvm::sys::PrintStackTrace(FILE*) + 46\n",
                  PASTED, "signature", "compiler-crash: assertion (N)");
    assert_member(*state, "Program received signal SIGSEGV\n#0  0x0000000000000000 in ?? ()\n",
                  PASTED, "signature", "test-crash: SIGSEGV");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compile_is_never_a_test_s_failure),
        cmocka_unit_test(a_header_gives_way_to_the_line_that_it_introduces),
        cmocka_unit_test(quoted_output_and_compared_strings_are_no_diagnostics),
        cmocka_unit_test(a_memory_checker_s_frames_are_those_of_the_bad_access),
        cmocka_unit_test(a_wrapped_line_is_read_whole),
        cmocka_unit_test(an_error_that_names_nothing_takes_the_name_at_its_caret),
        cmocka_unit_test(a_refused_call_is_its_test_s_failure),
        cmocka_unit_test(deqp_gives_a_finding_for_each_case_that_did_not_pass),
        cmocka_unit_test(a_log_that_says_that_tests_failed_is_never_clean),
        cmocka_unit_test(words_of_failure_in_a_passing_run_are_none),
        cmocka_unit_test(standard_error_may_overtake_a_program_s_banner),
        cmocka_unit_test(a_test_s_own_words_come_before_its_verdict_and_the_tally),
        cmocka_unit_test(an_abort_has_the_reason_that_was_given_for_it),
        cmocka_unit_test(a_job_gives_a_finding_for_each_failing_program),
        cmocka_unit_test(bare_crashes_of_two_steps_are_two_failures),
        cmocka_unit_test(silent_failures_differ_by_their_exit_status),
        cmocka_unit_test(a_summary_gives_each_failed_test_that_the_log_has_not_shown),
        cmocka_unit_test(a_tool_s_name_may_stand_before_the_place_of_an_error),
        cmocka_unit_test(the_translator_s_reason_may_follow_a_blank_line),
        cmocka_unit_test(a_missing_device_may_be_called_a_gpu),
        cmocka_unit_test(an_error_that_a_terminal_wrapped_keeps_its_signature),
        cmocka_unit_test(a_stack_dump_may_have_lost_its_first_lines),
        cmocka_unit_test(older_tools_words_are_known),
        cmocka_unit_test(a_run_may_fail_without_a_harness_s_usual_words),
        cmocka_unit_test(a_logger_s_prefix_hides_no_error),
        cmocka_unit_test(a_kernel_that_does_not_build_is_no_fault_of_the_device),
        cmocka_unit_test(a_warning_that_was_made_an_error_is_the_source_s),
        cmocka_unit_test(frames_say_whose_assertion_failed_and_unknown_ones_say_nothing),
    };
    return cmocka_run_group_tests(tests, classifying_setup, classifying_teardown);
}
