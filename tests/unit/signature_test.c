/* One failure has one signature, and different failures have different ones. */
#include "classify/signature.h"

#include "base/str.h"
#include "tests/unit/check.h"
#include "tests/unit/classifying.h"

typedef const char *const Pair[2];

static Pair SAME[] = {
    {"/a/tests/usm/x.cpp:1:9: fatal error: 'CL/cl.h' file not found",
     "../b/y.cpp:7:10: fatal error: CL/cl.h: No such file or directory"},
    {"a.c:1:1: error: \u2018n\u2019 undeclared", "C:\\my src\\b.c(9,2): error: 'n' undeclared"},
    {"a.c:1:1: error: unused 'n' [-Werror,-Wunused]",
     "a.c:1:1: error: unused 'n' [-Werror=unused]"},
    {"a.c:1:1: error: no 'get'; did you mean 'set'?", "a.c:1:1: error: no 'get'"},
    {"a.cpp:1:1: error: cannot call '(lambda at /x/a.cpp:3:4)'",
     "b.cpp:1:1: error: cannot call '(lambda at ../tests/b.cpp:30:1)'"},
    {"a.cpp:1:1: error: static_assert failed due to requirement 'N == 2'",
     "a.cpp:2:1: error: static assertion failed due to requirement 'N == 2'"},
    {"a.cpp:1:1: internal compiler error: in tsubst, at cp/pt.c:100",
     "b.cpp:5:1: internal compiler error: in tsubst, at cp/pt.cc:2000"},
    {"clang-15: /a/Value.cpp:9: void f(): Assertion `V && \"null\"' failed.",
     "clang-19: /b/lib/Value.cpp:90: void llvm::f(int): Assertion `V && \"null\"' failed."},
    {"LLVM ERROR: Cannot select: 0x5581a2f0: i64 = bswap 0x5581a100",
     "fatal error: error in backend: Cannot select: t9: i64 = bswap t2"},
    {"ptxas error   : File uses too much global constant data (0x13880 bytes, 0x10000 max)",
     "ptxas error   : File uses too much global constant data (0x10010 bytes, 0x10000 max)"},
    {"ptxas /tmp/a-1f.s, line 4; error   : Unknown symbol 'n'",
     "ptxas /var/b-2e.s, line 90; error   : Unknown symbol 'n'"},
    {"/usr/bin/ld: a.c:(.text+0x5): undefined reference to `f(int)'",
     "ld.lld-19: error: undefined symbol: f(int)"},
    {"/bin/ld: x/a.o:(.data+0x0): multiple definition of `n'; x/b.o:(.data+0x0): first defined "
     "here",
     "/bin/ld: c.o:(.bss+0x8): multiple definition of `n'; a.o:(.data+0x0): first defined here"},
    {"a.c:(.text+0x7): relocation truncated to fit: R_X86_64_PC32 against symbol `a'",
     "b.c:(.text+0x9): relocation truncated to fit: R_X86_64_32 against `.bss'"},
    {"/bin/ld: bin/test_all section `.text' will not fit in region `rom'",
     "/bin/ld: /s/probe-7/test_all section `.text' will not fit in region `rom'"},
    {"/bin/ld: test_all section `.text' will not fit in region `rom'",
     "/bin/ld: /s/probe-7/program section `.text' will not fit in region `rom'"},
    {"nvlink error   : Size doesn't match for 'n' in 'a/x.o', first specified in 'y.o'",
     "nvlink error   : Size doesn't match for 'n' in '/b/c/z.cu.o', first specified in 'a/x.o'"},
    {"ERROR: sin: 5.2 ulp error at {-0x1.6ap-12, 3}: *inf vs. 1e+05 (0x4010100000000000)",
     "ERROR: sin: -71 ulp error at {0x1.fep+3, -131}: *0.5 vs. -nan (0x5b)"},
    {"at 3fa9c01 on Mon Jan 5 10:02:03 in /tmp/tmp.Xa91/run: odd after 1.5s",
     "at 77b0e2d on Tue Feb 16 09:00:59 in /tmp/tmp.bQzz/run: odd after 12.25s"},
};

static Pair DIFFERENT[] = {
    {"ptxas fatal   : Unresolved extern function '_Z1fDv2_i'",
     "ptxas fatal   : Unresolved extern function '_Z1fDv4_i'"},
    {"ld.lld: error: undefined symbol: f(vec<int, 2>)",
     "ld.lld: error: undefined symbol: f(vec<int, 4>)"},
    {"ld.lld: error: undefined symbol: f", "ld.lld: error: duplicate symbol: f"},
    {"/bin/ld: cannot find -lsycl", "/bin/ld: cannot find -lOpenCL"},
    {"a.c:1:1: fatal error: 'CL/cl.h' file not found",
     "a.c:1:1: fatal error: 'cuda.h' file not found"},
    {"a.c:1:1: error: no member 'x' in 'vec<int, 2>'",
     "a.c:1:1: error: no member 'x' in 'vec<int, 3>'"},
    {"llc: a.cpp:9: void f(): Assertion `N == 1' failed.",
     "llc: a.cpp:9: void f(): Assertion `N == 2' failed."},
    {"a.cpp:4: FAILED:\n  CHECK( a/b == 1 )", "a.cpp:4: FAILED:\n  CHECK( a/b == 2 )"},
    {"[ RUN      ] A.One\nSegmentation fault", "[ RUN      ] A.Two\nSegmentation fault"},
    {"Segmentation fault", "Aborted"},
    {"Stack dump:\n#0 0x01 clang::Sema::One() (/l.so+0x1)",
     "Stack dump:\n#0 0x01 clang::Sema::Two() (/l.so+0x1)"},
    {"Name: CUDA_ERROR_ILLEGAL_ADDRESS", "Name: CUDA_ERROR_MISALIGNED_ADDRESS"},
    {"CMake Error at a.cmake:1 (include):\n  include could not find requested file:\n\n    One",
     "CMake Error at a.cmake:1 (include):\n  include could not find requested file:\n\n    Two"},
    {"Native API failed. Native API returns: -999", "Native API failed. Native API returns: -997"},
    {"error: the launch gave code 3", "error: the launch gave code 4"},
    {"the lanes are odd", "the rows are odd"},
};

static char *signature_of(Rules *rules, const char *log) {
    LogContext failed = {.kind = LOG_COMMAND, .status = 1};
    return findings_show(classify_text(rules, log, failed), "signature");
}

static size_t count_wrong(Rules *rules, Pair *pairs, size_t count, bool same) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        char *left = signature_of(rules, pairs[i][0]), *right = signature_of(rules, pairs[i][1]);
        if (str_equal(left, right) != same) {
            print_error("%s\n%s\n", left, right);
            wrong++;
        }
        free(left);
        free(right);
    }
    return wrong;
}

static void one_failure_has_one_signature(void **state) {
    assert_int_equal(count_wrong(*state, SAME, COUNT_OF(SAME), true), 0);
}

static void different_failures_differ(void **state) {
    assert_int_equal(count_wrong(*state, DIFFERENT, COUNT_OF(DIFFERENT), false), 0);
}

static void long_symbols_are_cut_without_aliasing(void **state) {
    char *signatures[2];
    for (int i = 0; i < 2; i++) {
        char *log = str_format("ld.lld: error: undefined symbol: _Z%04000d", i);
        signatures[i] = signature_of(*state, log);
        assert_true(str_starts(signatures[i], "link-undefined: _Z0000"));
        assert_int_equal(strlen(signatures[i]), LONGEST_SIGNATURE);
        free(log);
    }
    assert_string_not_equal(signatures[0], signatures[1]);
    free(signatures[0]);
    free(signatures[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_failure_has_one_signature),
        cmocka_unit_test(different_failures_differ),
        cmocka_unit_test(long_symbols_are_cut_without_aliasing),
    };
    return cmocka_run_group_tests(tests, classifying_setup, classifying_teardown);
}
