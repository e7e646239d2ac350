"""narrow inside the toolchain: tools, kernels and passes, and bundles that stand alone."""
import os
import shutil
import subprocess
import unittest

from harness import Case, needs, wait_for

TOP = """cmake_minimum_required(VERSION 3.20)
project(s %s)
include_directories(util)
enable_testing()
add_subdirectory(tests/bug)
add_subdirectory(tests/sound)
"""
OLD, NEW = "/usr/lib/llvm-14", "/usr/lib/llvm-16"
OLD_CLANG = f"-DCMAKE_C_COMPILER={OLD}/bin/clang"
# LLVM 14 has no instruction for this on NVPTX, and LLVM 16 has.
ROUNDING = ({"bug.c": 'double intrinsic(double) __asm__("llvm.roundeven.f64");\n'
                      "int before(int x) { return x * 3; }\n"
                      "double nearest(double x) { return intrinsic(x); }\n"}, "--target=nvptx64 -S -O1")
needs_two_clangs = needs(f"{OLD}/bin/clang", f"{NEW}/bin/clang")


class Inside(Case):
    def suite(self, files, options="", more="", languages="C"):
        """The category `bug` is made of the sources among `files` that lie in no folder."""
        self.write("suite/CMakeLists.txt", TOP % languages)
        self.write("suite/tests/sound/CMakeLists.txt", "add_executable(test_sound sound.c)\n")
        self.write("suite/tests/sound/sound.c", "int main(void) { return 0; }\n")
        sources = [name for name in files if "/" not in name]
        self.write("suite/tests/bug/CMakeLists.txt", f"add_executable(test_bug {' '.join(sources)})\n"
                                                     f"target_compile_options(test_bug PRIVATE {options})\n{more}\n")
        for name, text in files.items():
            self.write(f"suite/{name}" if "/" in name else f"suite/tests/bug/{name}", text)

    def find(self, *words):
        self.ctsbisect("categories", "-S", "suite", *words, status=1)

    def bundle(self, *words, status=0):
        """Returns the finding, after deleting all but its bundle."""
        self.narrowed = self.result("narrow", "--bundle", "a bug", *words, status=status)
        for name in ("suite", ".ctsbisect"):
            shutil.rmtree(self.folder / name)
        finding, = self.narrowed["findings"]
        self.issue = (self.folder / "a bug/ISSUE.md").read_text()
        return finding

    def script(self, name, *words):
        return subprocess.run([self.folder / "a bug" / name, *words], cwd="/", env=self.env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def assert_shows(self, text, scripts=("reproduce.sh", "from-source.sh")):
        for name in scripts:
            done = self.script(name)
            self.assertIn(done.returncode, range(1, 125), done.stdout)  # what git bisect run takes for bad
            self.assertIn(text, done.stdout)

    def assert_mended(self, prefix, scripts=("reproduce.sh", "from-source.sh")):
        for name in scripts:
            done = self.script(name, prefix)
            self.assertEqual(done.returncode, 0, f"{name}: {done.stdout}")

    def reduced(self, finding):
        return (self.folder / finding["reduced"]).read_text()


@needs_two_clangs
class BackEnd(Inside):
    def test_each_script_passes_once_the_bug_is_mended(self):
        self.suite(*ROUNDING)
        self.find("--", OLD_CLANG)
        finding = self.bundle("--reduce")
        self.assertEqual(finding["function"], "nearest")
        self.assertIn("Instruction Selection", finding["pass"])
        self.assertNotIn("before", self.reduced(finding))
        self.assertRegex(self.issue, r"(?s)^# [^\n]*`nearest`.*llvm.roundeven.*\n    llc [^\n]*reduced.ll")
        scripts = ("reproduce.sh", "reduced.sh", "from-source.sh")
        self.assert_shows("Undefined external symbol", scripts)
        self.assert_mended(NEW, scripts)
        self.assertEqual(self.script("from-source.sh", self.folder).returncode, 125)

    def toolchain_with_reducer(self, reducer):
        """A copy of clang, beside which stands only this script as llvm-reduce."""
        clang = self.write("llvm/bin/clang", b"")
        shutil.copy(f"{OLD}/bin/clang", clang)
        (self.folder / "llvm/lib").symlink_to(f"{OLD}/lib")
        if reducer:
            self.write("llvm/bin/llvm-reduce", reducer, executable=True)
        tools = self.folder / "path"
        tools.mkdir()
        for name in os.listdir("/usr/bin"):
            if not name.startswith("llvm-reduce"):
                (tools / name).symlink_to(f"/usr/bin/{name}")
        self.env["PATH"] = str(tools)
        self.suite(*ROUNDING)
        self.find("--", f"-DCMAKE_C_COMPILER={clang}")

    def test_a_missing_reducer_is_named(self):
        self.toolchain_with_reducer(None)
        finding = self.bundle("--reduce", status=3)
        self.assertIn("llvm-14", self.narrowed["reason"])
        self.assertNotIn("reduced", finding)
        self.assert_shows("Undefined external symbol")

    def test_a_stopped_reduction_keeps_the_best_so_far(self):
        self.toolchain_with_reducer("#!/bin/sh\nsed '/^define.*@before/,/^}/d' input.ll >smaller.ll\n"
                                    f"./test smaller.ll && touch '{self.folder}/tried'\nexec sleep 300\n")
        child = self.start("narrow", "--bundle", "a bug", "--reduce", "--json", "r.json")
        wait_for((self.folder / "tried").exists)
        child.terminate()
        child.communicate()
        self.assertNotIn("@before", (self.folder / "a bug/reduced.ll").read_text())
        self.assertIn("as far as it got", (self.folder / "a bug/ISSUE.md").read_text())
        self.assert_shows("Undefined external symbol", ["reduced.sh"])

    def test_the_report_compares_with_the_last_good_toolchain(self):
        self.suite({"bug.c": "_BitInt(256) wide;\nint main(void) { return 0; }\n"})
        self.ctsbisect("toolchains", NEW, OLD, "-S", "suite", "--", "-DCMAKE_C_COMPILER={toolchain}/bin/clang",
                       status=0)
        self.bundle()
        self.assertRegex(self.issue, f"(?s)last good toolchain:\\s+{NEW}.*{OLD}.*"
                                     r"\n    \+suite/tests/bug/bug.c:1:1: error")


class Running(Inside):
    @needs_two_clangs
    def test_libraries_data_and_headers_that_only_another_compiler_takes(self):
        self.suite({"main.c": '#include "config.h"\n#include <stdio.h>\nint first(void), second(void);\n'
                              'int main(void) { FILE *data = fopen(DATA "/answer", "r"); if (!data) return 7;\n'
                              '  if (first() + second() != fgetc(data)) { puts("wrong sum"); return 1; } }\n',
                    "util/first.c": '#define NAME "named.h"\n#include NAME\nint first(void) { return FIRST; }\n',
                    "util/named.h": "#define FIRST '0'\n",
                    "util/second.c": '#if __clang_major__ == 14\nint second(void) { return 1; }\n'
                                     '#else\n#include "later.h"\n#endif\n',
                    "util/later.h": "int second(void) { return 2; }\n",
                    "util/unused.h": "",
                    "tests/bug/config.h.in": '#define DATA "@CMAKE_CURRENT_SOURCE_DIR@/data"\n',
                    "tests/bug/data/answer": "2"},
                   more="configure_file(config.h.in config.h)\n"
                        "add_library(first STATIC ../../util/first.c)\nadd_library(second SHARED ../../util/second.c)\n"
                        "set_target_properties(second PROPERTIES VERSION 1.2 SOVERSION 1)\n"
                        "target_include_directories(test_bug PRIVATE ${CMAKE_CURRENT_BINARY_DIR})\n"
                        "target_link_libraries(test_bug first second)")
        self.find("--run", "--", OLD_CLANG)
        self.assertTrue(self.bundle()["standalone"])
        self.assertEqual(list(self.folder.glob("a bug/**/stdio.h")), [])
        self.assert_shows("wrong sum")
        self.assert_mended(NEW)

    @needs_two_clangs
    def test_the_failing_one_of_two_tests_runs_and_is_judged_as_in_ctest(self):
        self.suite({"main.c": '#include <stdio.h>\n#include <stdlib.h>\nint main(int count, char **words) {\n'
                              '  int bad = *words[1] == 50 && getenv("MODE") && fopen(words[2], "r");\n'
                              '  puts(bad && __clang_major__ == 14 ? "sum is {7}" : "sum is {8}"); }\n',
                    "tests/bug/data/in": ""},
                   more="add_test(NAME one COMMAND test_bug 1)\n"
                        "add_test(NAME two COMMAND test_bug 2 in WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/data)\n"
                        'set_tests_properties(two PROPERTIES ENVIRONMENT MODE=1 PASS_REGULAR_EXPRESSION "is {8}")')
        self.find("--run", "--", OLD_CLANG)
        self.assertTrue(self.bundle()["standalone"])
        self.assert_shows("Required regular expression not found")
        self.assert_mended(NEW)

    def test_a_hang(self):
        self.suite({"main.c": "#include <unistd.h>\nint main(void) { pause(); }\n"})
        self.find("--run", "--test-timeout", "1s")
        self.assertTrue(self.bundle()["standalone"])
        self.assertRegex(self.issue, "^# `test_bug` hangs")
        self.assertEqual(self.script("reproduce.sh").returncode, 124)

    def test_a_failure_that_comes_every_third_time(self):
        self.suite({"main.c": '#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n'
                              '  FILE *count = fopen(getenv("COUNT"), "a"); fputc(0, count); fflush(count);\n'
                              '  if (ftell(count) % 3 == 0) abort(); }\n'})
        self.env["COUNT"] = str(self.folder / "count")
        self.find("--run", "--flaky")
        finding = self.bundle()
        self.assertAlmostEqual(finding["flaky"]["failures"] / finding["flaky"]["runs"], 1 / 3, delta=0.08)
        self.assertRegex(self.issue, r"showed in \d+ of \d+ runs")
        self.env["RAW_STATUS"] = "1"
        self.assertEqual([self.script("reproduce.sh").returncode for _ in range(3)], [134] * 3)

    def test_wrong_code_has_a_source_and_a_pass(self):
        files = {f"part{at}.c": f"int part{at}(int x) {{ return x * {at}; }}\n" for at in range(3)}
        files["part1.c"] = ("static inline int known(int x) { return __builtin_constant_p(x); }\n"
                            "int part1(int x) { int three = 3; return known(three); }\n")
        files["main.c"] = "int part0(int), part1(int);\nint main(void) { return part0(1) + part1(1); }\n"
        self.suite(files, "-O2")
        self.find("--run", "--", "-DCMAKE_C_COMPILER=clang")
        finding = self.bundle()
        self.assertEqual((finding["optimised_source"], finding["pass"]), ("tests/bug/part1.c", "IPSCCPPass"))
        self.assertIn("Undefined behaviour", self.issue)

    def wrong_code_in_library(self, kind):
        """The faulty library is reached through another, and the test names the build's own to the loader."""
        self.suite({"main.c": "int outer(int);\nint main(void) { return outer(1); }\n",
                    "util/outer.c": "int inner(int), zero(int);\nint outer(int x) { return inner(x) + zero(x); }\n",
                    "util/zero.c": "int zero(int x) { return x - 1; }\n",
                    "util/inner.c": "static inline int known(int x) { return __builtin_constant_p(x); }\n"
                                    "int inner(int x) { int three = 3; return known(three); }\n"}, "-O2",
                   f"add_library(inner {kind} ../../util/zero.c ../../util/inner.c)\n"
                   f"add_library(outer {kind} ../../util/outer.c)\n"
                   "set_target_properties(inner PROPERTIES VERSION 1.2 SOVERSION 1 COMPILE_OPTIONS -O2)\n"
                   "target_link_libraries(outer PUBLIC inner)\ntarget_link_libraries(test_bug outer)\n"
                   "add_test(NAME bug COMMAND test_bug)\n"
                   "set_tests_properties(bug PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR})")
        self.find("--run", "--", "-DCMAKE_C_COMPILER=clang")
        finding = self.bundle()
        self.assertEqual((finding["optimised_source"], finding["pass"]), ("util/inner.c", "IPSCCPPass"))

    def test_wrong_code_in_a_static_library(self):
        self.wrong_code_in_library("STATIC")

    def test_wrong_code_in_a_shared_library(self):
        self.wrong_code_in_library("SHARED")

    def test_a_script_that_drives_the_program_brings_the_files_beside_it(self):
        self.suite({"main.c": "int main(void) { return 3; }\n",
                    "driver/run.sh": '. "$(dirname "$0")/check.sh"\ncheck "$1"\n',
                    "driver/check.sh": 'check() { "$1" || { echo "error: wrong sum"; exit 1; }; }\n'}, "",
                   "add_test(NAME bug COMMAND sh ${CMAKE_SOURCE_DIR}/driver/run.sh $<TARGET_FILE:test_bug>)")
        self.find("--run")
        self.assertTrue(self.bundle()["standalone"])
        self.assert_shows("wrong sum")

    def test_a_crash_ends_the_script_with_a_status_that_git_bisect_takes(self):
        self.suite({"main.c": "#include <signal.h>\nint main(void) { return raise(SIGSEGV); }\n"})
        self.find("--run")
        self.assertTrue(self.bundle()["standalone"])
        self.assert_shows("Segmentation fault")

    def test_tests_that_share_a_failing_link_get_one_bundle(self):
        self.write("suite/CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(s C)\nenable_testing()\n"
                                           "add_executable(sum sum.c)\n"
                                           "add_test(NAME small COMMAND sum 1)\nadd_test(NAME large COMMAND sum 9)\n")
        self.write("suite/sum.c", "int lost(void);\nint main(void) { return lost(); }\n")
        self.find()
        findings = self.result("narrow", "--bundle", "bugs", status=0)["findings"]
        self.assertEqual(sorted(finding["categories"] for finding in findings), [["large"], ["small"]])
        self.assertEqual([finding["bundle"] for finding in findings], ["bugs/1-link-undefined"] * 2)
        self.assertEqual(os.listdir(self.folder / "bugs"), ["1-link-undefined"])

    def test_no_file_holds_a_secret(self):
        self.suite({"main.c": '#include <stdio.h>\n#include <stdlib.h>\n#include "config.h"\n'
                              'int main(void) { puts(getenv("API_TOKEN")); puts(MIRROR); abort(); }\n',
                    "tests/bug/config.h.in": '#define MIRROR "@MIRROR@"\n'},
                   "-DUPLOAD_TOKEN=hunter3x -I${CMAKE_CURRENT_BINARY_DIR}", "configure_file(config.h.in config.h)")
        self.find("--run", "--env", "API_TOKEN=hunter1x", "--", "-DMIRROR=https://ci:hunter2x@mirror.invalid/")
        self.assertTrue(self.bundle()["standalone"])
        holding = [path for path in self.folder.glob("a bug/**/*") if path.is_file() and b"hunter" in path.read_bytes()]
        self.assertEqual(holding, [])


@needs("nvcc", "ptxas")
class Kernels(Inside):
    def cuda(self, text):
        self.suite({"bug.cu": text + "int main() {}\n"}, languages="C CUDA")
        self.find("--", "-DCMAKE_CUDA_ARCHITECTURES=86-real")
        return self.bundle("--reduce")

    def test_an_unresolved_extern_has_its_kernels_and_call_chain(self):
        finding = self.cuda('extern "C" { __device__ float lost(float);\n'
                            "__device__ __noinline__ float middle(float x) { return 2 * lost(x); }\n"
                            "__global__ void sound(float *p) { *p = 1; }\n"
                            "__global__ void far(float *p) { *p = middle(*p); } }\n")
        self.assertEqual((finding["kernels"], finding["call_chain"]), (["far"], ["far", "middle", "lost"]))
        self.assertLessEqual(len(self.reduced(finding).splitlines()), 25)
        self.assertRegex(self.issue, r"(?s)^# `ptxas` fails in the kernel `far`.*ptxas -arch=sm_86")
        self.assert_shows("Unresolved extern function 'lost'", ["reproduce.sh", "reduced.sh", "from-source.sh"])

    def test_the_title_keeps_the_sizes_of_a_limit(self):
        finding = self.cuda('extern "C" __global__ void big(int *p) { __shared__ int t[64000];\n'
                            "  t[p[0]] = 1; __syncthreads(); p[1] = t[p[2]]; }\n")
        self.assertEqual(finding["kernels"], ["big"])
        self.assertIn("0x3e800 bytes", self.issue.splitlines()[0])

    def test_a_message_that_names_nobody(self):
        finding = self.cuda('extern "C" { __global__ void sound(int *p) { *p = 1; }\n'
                            '__global__ void odd(int *p) { *p = 2;\n'
                            '  asm volatile("wgmma.fence.sync.aligned;"); p[1] = 3; } }\n')
        self.assertEqual(finding["kernels"], ["odd"])
        self.assertEqual([line.strip() for line in self.reduced(finding).splitlines()[3:]],
                         [".visible .entry odd()", "{", "wgmma.fence.sync.aligned;", "}"])


@needs("icpx")
@unittest.skipUnless(os.environ.get("DPCPP_CUDA_PATH"), "needs a CUDA 12 folder in DPCPP_CUDA_PATH")
class DpcppForNvidia(Inside):
    def test_a_link_with_a_script_of_the_driver_s_own_is_opened_up(self):
        flags = f"-fsycl -fsycl-targets=nvptx64-nvidia-cuda --cuda-path={os.environ['DPCPP_CUDA_PATH']}"
        self.suite({"bug.cpp": "#include <sycl/sycl.hpp>\nSYCL_EXTERNAL void nowhere();\nstruct kernel;\n"
                               "int main() { sycl::queue().single_task<kernel>([] { nowhere(); }); }\n"},
                   flags, f"target_link_options(test_bug PRIVATE {flags} -flink-huge-device-code)", "C CXX")
        self.find("--", "-DCMAKE_CXX_COMPILER=icpx")
        self.assertEqual(self.bundle("--reduce")["call_chain"], ["_ZTS6kernel", "_Z7nowherev"])
        self.assert_shows("Unresolved extern function '_Z7nowherev'")
