"""Signatures of what real tools print: a fault keeps its own wherever it stands, and shares it with no other.

Each fault is planted under two names, and each of those twice, with the folder, the file, the line and the measured
values drawn anew. SEED and ROUNDS in the environment choose the draws.
"""
import os
import random
import shlex
import string
import subprocess
from collections import defaultdict

from harness import Case, build_catch2, needs

SEED, ROUNDS = int(os.environ.get("SEED", 0)), int(os.environ.get("ROUNDS", 1))
WORDS = ["lane", "tile", "fence", "error", "timeout", "stride", "abort", "scatter", "failed", "width"]
FOLDERS = ["src", "tests/usm", "my build", "ci-7/w.2", "a+b@2", "тест", "x/y/z/deep", "Program Files (x86)"]

# In a fault, NAME is what makes it one fault or another, and VALUE is a measure that may vary.
CXX_FAULTS = [
    "int f() { return NAME; }",
    "void NAME(int, int); void f() { NAME(VALUE); }",
    "struct NAME {}; int n = NAME{} + VALUE;",
    "template <class T> void f() { typename T::NAME k; } struct S {}; void g() { f<S>(); }",
    'struct S { char bytes[VALUE]; }; static_assert(sizeof(S) == 1, "NAME");',
    '#include "NAME.h"',
    "#error NAME is missing",
    "struct NAME {}; NAME s = [] {};",
    "struct NAME {} s; struct { int n; } t; NAME *p = &t;",
    "void f(int NAME) { switch (VALUE) { case NAME:; } }",
]
CLANG_CRASHES = ["#pragma clang __debug crash", "#pragma clang __debug parser_crash",
                 "#pragma clang __debug llvm_fatal_error"]
CUDA_FAULTS = [
    "__global__ void k() { NAME(VALUE); }",
    "void NAME(); __global__ void k() { NAME(); }",
]
PTX = ".version 7.0\n.target sm_75\n.address_size 64\n"
PTX_FAULTS = [
    ".extern .func NAME(); .visible .entry k() { call NAME; ret; }",
    ".visible .entry k() { .reg .b64 %r; mov.u64 %r, NAME; ret; }",
    ".visible .entry k() { NAME.u32 VALUE; ret; }",
    ".visible .entry NAME() { .shared .b8 s[VALUE000]; st.volatile.shared.u8 [s], 1; ret; }",
    ".visible .entry NAME(.param .b8 p[VALUE000]) { ret; }",
]
# The source is linked with a copy of itself.
LINK_FAULTS = [
    "int NAME(); static char pad[VALUE]; inline int f() { return NAME() + *pad; } static int n = f();",
    "template <int> int NAME(); static int n = NAME<3>() + VALUE;",
    "int NAME[VALUE] = {1};",
]
# measured() and address() differ from run to run.
GTEST_FAULTS = [
    "EXPECT_EQ(NAME(), 0);",
    "EXPECT_EQ(0, NAME());",
    "ASSERT_LT(NAME(), 0);",
    "EXPECT_NEAR(NAME() / 7.0, 0, 0.001);",
    "EXPECT_FLOAT_EQ(NAME() / 7.0f, 0);",
    "EXPECT_TRUE(NAME() < 0) << measured();",
    "EXPECT_EQ(address(NAME), nullptr);",
    'EXPECT_EQ(std::to_string(NAME()) + "\\nerror: out of memory", "");',
    'FAIL() << "NAME is " << measured() << " at " << address(NAME);',
    'throw std::runtime_error("NAME is " + std::to_string(measured()));',
    "EXPECT_THROW(NAME(), int);",
    'EXPECT_DEATH((fprintf(stderr, "%d: Segmentation fault", NAME()), abort()), "other");',
    "assert(NAME() < 0);",
]
CATCH2_FAULTS = [
    "CHECK(NAME() == 0);",
    "INFO(measured()); REQUIRE(NAME() / 7.0 < 0);",
    "CHECK(address(NAME) == nullptr);",
    'CHECK(std::to_string(NAME()) + "\\nerror: out of memory" == "");',
    'FAIL("NAME is " << measured() / 7.0 << " at " << address(NAME));',
    'throw std::runtime_error("NAME is " + std::to_string(measured()));',
    "CHECK_THROWS(NAME());",
    "assert(NAME() < 0);",
]
PROGRAM_HEAD = """#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
static int measured() { return atoi(getenv("MEASURED")); }
static void *address(int (*)()) { return malloc(measured()); }
"""


class Signatures(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(f"{SEED} {self.id()}")
        self.env["LC_ALL"] = self.random.choice(["C", "C.UTF-8"])
        self.seen = defaultdict(set)

    def letters(self, count):
        return "".join(self.random.choices(string.ascii_lowercase + string.digits, k=count))

    def path(self, extension):
        return f"{self.random.choice(FOLDERS)}/u{self.letters(5)}.{extension}"

    def plantings(self, faults):
        """Yields what tells the fault from others, and its text, twice for each."""
        for fault in faults:
            words = self.random.sample(WORDS, 1 + ROUNDS) if "NAME" in fault else [""]
            for word in words:
                named = fault.replace("NAME", f"{word}_{self.random.randrange(10)}")
                for _ in range(2):
                    yield named, named.replace("VALUE", str(self.random.randrange(50, 900)))

    def source(self, text, extension, head=""):
        """Writes it at some line of some file, and returns a path to that, absolute or not."""
        path = self.path(extension)
        whole = self.write(path, head + "\n" * self.random.randrange(1200) + text + "\n")
        return str(self.random.choice([path, whole, f"./{path}"]))

    def observe(self, fault, command, **variables):
        done = subprocess.run(command, cwd=self.folder, env={**self.env, **variables}, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT)
        self.assertNotEqual(done.returncode, 0, shlex.join(command))
        self.write("log", done.stdout)
        finding = self.result("classify", "log", status=1)["findings"][0]
        self.seen[fault].add(finding["signature"])
        return finding

    def assert_one_to_one(self, classes):
        faults = defaultdict(set)
        for fault, signatures in self.seen.items():
            for signature in signatures:
                faults[signature].add(fault)
        shared = [f"{one}: {many}" for one, many in [*self.seen.items(), *faults.items()] if len(many) > 1]
        self.assertFalse(shared, "\n" + "\n".join(shared))
        self.assertEqual({signature.split(":")[0] for signature in faults}, classes)

    def compile_each(self, faults, extension, *command, head=""):
        for fault, text in self.plantings(faults):
            self.observe(fault, [*command, self.source(text, extension, head), "-o", "output"])

    def test_clang(self):
        self.compile_each(CXX_FAULTS + CLANG_CRASHES, "cpp", "clang++", "-fno-crash-diagnostics", "-c")
        self.assert_one_to_one({"compile-error", "compiler-crash", "backend-error"})

    def test_gcc(self):
        self.compile_each(CXX_FAULTS, "cpp", "g++", "-c")
        self.assert_one_to_one({"compile-error"})

    @needs("nvcc")
    def test_nvcc(self):
        self.compile_each(CUDA_FAULTS, "cu", "nvcc", "-ptx")
        self.assert_one_to_one({"compile-error"})

    @needs("ptxas")
    def test_ptxas(self):
        self.compile_each(PTX_FAULTS, "ptx", "ptxas", "-arch=sm_75", head=PTX)
        self.assert_one_to_one({"ptxas-unresolved-extern", "ptxas-error", "ptxas-resource-limit"})

    def test_linkers(self):
        """A fault also keeps its signature from one linker to another."""
        for fault, text in self.plantings(LINK_FAULTS):
            source = self.source(text, "cpp")
            subprocess.run(["g++", self.random.choice(["-g", "-O1"]), "-c", source, "-o", source + ".o"],
                           cwd=self.folder, check=True)
            twin = str(self.write(self.path("o"), (self.folder / (source + ".o")).read_bytes()))
            for linker in ("bfd", "gold", "lld"):
                self.observe(fault, [f"ld.{linker}", source + ".o", twin, "-o", "output"])
        self.assert_one_to_one({"link-undefined", "link-duplicate"})

    def run_each(self, faults, include, case, build):
        """One program holds every planting in its two cases, since it takes seconds to compile."""
        planted = list(self.plantings(faults))
        names = "".join(f"int {word}_{digit}() {{ return measured(); }}\n" for word in WORDS for digit in range(10))
        body = "".join(f'case {index}: {{\n#line {self.random.randrange(1, 9000)} "{self.path("cpp")}"\n'
                       f'{text}\n}} break;\n' for index, (_, text) in enumerate(planted))
        self.write("faults.cpp", f'#include <{include}>\n{PROGRAM_HEAD}{names}static void fault() {{\n'
                   f'switch (atoi(getenv("FAULT"))) {{\n{body}}}\n}}\n'
                   + "".join(f'{case % name} {{ if (getenv("{name}")) fault(); }}\n' for name in ("One", "Two")))
        build(self.folder / "faults.cpp", self.folder / "faults")
        for index, (fault, _) in enumerate(planted):
            for name in ("One", "Two"):
                self.observe((fault, name), ["./faults"], FAULT=str(index), **{name: "1"},
                             MEASURED=str(self.random.randrange(1, 10 ** self.random.randrange(1, 7))))
        self.assert_one_to_one({"test-failure", "test-crash"})

    def test_googletest(self):
        def build(source, program):
            subprocess.run(["g++", source, "-o", program, "-lgtest_main", "-lgtest", "-pthread"], check=True)
        self.run_each(GTEST_FAULTS, "gtest/gtest.h", "TEST(Lanes, %s)", build)

    def test_catch2(self):
        self.run_each(CATCH2_FAULTS, "catch2/catch_test_macros.hpp", 'TEST_CASE("%s")', build_catch2)
