"""--lit, with the real lit of LLVM 14 and of LLVM 19."""
import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from harness import Case, failing_sets, wait_for

CONFIG = """import lit.formats
config.name = "demo suite"
config.test_format = lit.formats.ShTest(lit_config.params.get("shell") == "external")
config.suffixes = [".c"]
config.test_exec_root = %r
config.available_features.update(lit_config.params.get("features", "").split())
config.substitutions += [("%%cc", lit_config.params.get("cc", "clang")), ("%%device", lit_config.params.get("device", "none"))]
"""
TESTS = {
    "pass.c": "// RUN: true\n",
    "Pass.c": "// RUN: true\n",
    "known.c": "// XFAIL: *\n// RUN: false\n",
    "stale.c": "// XFAIL: *\n// RUN: true\n",
    "absent.c": "// REQUIRES: quantum\n// RUN: false\n",
    "sub/crash+1.c": "// RUN: true\n// RUN: %cc -fno-crash-diagnostics -fsyntax-only %s\n// RUN: true\n#pragma clang __debug crash\n",
    "sub/hang.c": "// RUN: sleep 600\n",
}
FAILURES = {"stale.c": "test-failure", "sub/crash+1.c": "compiler-crash", "sub/hang.c": "timeout"}


class Lit19(Case):
    version = 19

    def setUp(self):
        super().setUp()
        self.script = Path(f"/usr/lib/llvm-{self.version}/build/utils/lit/lit.py")
        if not self.script.exists():
            raise unittest.SkipTest(f"needs Debian's llvm-{self.version}-tools")
        self.use_python("/usr/bin/python3")
        self.env["PATH"] = f"{self.folder / 'bin'}{os.pathsep}{self.env['PATH']}"
        self.write("suite/lit.cfg.py", CONFIG % str(self.folder / "output"))

    def use_python(self, command):
        self.write("bin/llvm-lit", f'#!/bin/sh\necho >> {self.folder}/starts\nexec {command} {self.script} "$@"\n', executable=True)

    def add(self, tests):
        for name, text in tests.items():
            self.write(f"suite/{name}", text)

    def check_every_outcome(self, *arguments):
        self.add(TESTS)
        result = self.result("categories", "--lit", "suite", "--test-timeout", "3s", "--lit-env", "lit.env", *arguments, status=1)
        self.assertEqual(failing_sets(result), FAILURES)
        self.assertEqual({each["name"]: each["mark"] for each in result["categories"] if "mark" in each},
                         {"known.c": "xfail", "stale.c": "xfail", "absent.c": "unsupported"})
        stale, crash, hang = result["findings"]
        self.assertEqual([each["lit"] for each in (stale, crash, hang)], ["XPASS", "FAIL", "TIMEOUT"])
        self.assertIn("stale", stale["advice"])
        for command in (["sh", "-c", crash["run_line"]], [self.folder / crash["reproduce"]]):
            done = subprocess.run(command, cwd="/", capture_output=True, text=True)
            self.assertIn("Stack dump", done.stdout + done.stderr)
        self.assertEqual(result["lit"]["LIT_XFAIL"], "sub/crash+1.c")
        done = subprocess.run(". ./lit.env; llvm-lit suite", shell=True, cwd=self.folder, env=self.env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, r"Excluded +: 2")

    def test_every_outcome(self):
        self.check_every_outcome()

    def test_every_outcome_with_an_external_shell_and_no_psutil(self):
        self.use_python(f"{sys.executable} -S")
        self.check_every_outcome("--", "-Dshell=external")

    def test_tests_share_a_lit(self):
        self.add({f"{number}.c": f"// RUN: test {number} != 7\n" for number in range(60)})
        self.assertEqual(self.result("categories", "--lit", "suite", "-j1", status=1)["exclude"], ["7.c"])
        self.assertLess(len((self.folder / "starts").read_text()), 10)

    def configure(self, lines):
        self.write("suite/lit.cfg.py", CONFIG % str(self.folder / "output") + lines)

    def test_the_suite_keeps_its_time_limit_and_parallelism_groups(self):
        self.configure('lit_config.maxIndividualTestTime = 3\nlit_config.parallelism_groups["gpu"] = 1\nconfig.parallelism_group = "gpu"\n')
        self.add({f"{name}.c": f"// RUN: flock -n {self.folder}/device sleep 0.3 || touch {self.folder}/clash\n" for name in "abc"})
        self.add({"slow.c": "// RUN: sleep 60\n"})
        self.assertEqual(failing_sets(self.result("categories", "--lit", "suite", "-j4", status=1)), {"slow.c": "timeout"})
        self.assertFalse((self.folder / "clash").exists())

    def test_shards_divide_the_tests_once_and_the_listing_keeps_their_times(self):
        self.add({name: "// RUN: false\n" for name in ("a.c", "ab.c", "é.c", "è.c")})
        times = self.write("output/.lit_test_times.txt", "9.0 ab.c\n1.0 a.c\n")
        self.env["LIT_OPTS"] = "-q --num-shards=2 --run-shard=1"
        listed = [each["name"] for each in self.result("list", "--lit", "suite", status=0)["categories"]]
        self.assertEqual((listed, times.read_text()), (["ab.c", "è.c"], "9.0 ab.c\n1.0 a.c\n"))
        self.assertEqual(self.result("categories", "--lit", "suite", status=1)["exclude"], listed)

    def test_huge_and_binary_output_is_cut(self):
        self.write("suite/nul.txt", b"device\0name\xff\n")
        self.add({"pass.c": "// RUN: true\n", "noisy.c": TESTS["sub/crash+1.c"].replace("true", "cat %S/nul.txt; seq 100000", 1)})
        finding, = self.result("categories", "--lit", "suite", "--max-log-size", "64K", "--", "-Dshell=external", status=1)["findings"]
        self.assertEqual(finding["categories"], ["noisy.c"])
        self.assertLess((self.folder / finding["log"]).stat().st_size, 70000)
        self.assertIn("Stack dump", (self.folder / finding["log"]).read_text(errors="replace"))

    def test_a_killed_run_keeps_its_passes(self):
        self.add({"a.c": f"// RUN: echo >> {self.folder}/runs\n", "b.c": f"// RUN: test -e {self.folder}/go || sleep 600\n"})
        words = ("--lit", "suite", "-j1", "--", "-s", "--order=lexical")
        child, journal = self.start("categories", *words), self.folder / ".ctsbisect" / "journal.jsonl"
        wait_for(lambda: journal.exists() and "a.c" in journal.read_text())
        child.kill()
        child.communicate()
        self.write("go", "")
        self.assertTrue(self.result("categories", *words, status=0)["verified"])
        self.assertEqual((self.folder / "runs").read_text(), "\n")

    def test_exclude_retries_what_the_variables_hide_and_keeps_pins(self):
        self.add({"mended.c": "// RUN: true\n", "bad.c": "// RUN: false\n", "pinned.c": "// RUN: false\n"})
        self.write("list", "mended.c\n# ctsbisect: keep\npinned.c\n")
        self.env.update(LIT_XFAIL="mended.c", LIT_FILTER_OUT="bad")
        self.assertEqual([each["name"] for each in self.result("list", "--lit", "suite", status=0)["categories"]], ["mended.c", "pinned.c"])
        result = self.result("exclude", "list", "--lit", "suite", status=0)
        self.assertEqual((result["files"][0]["added"], result["files"][0]["removed"]), (["bad.c"], ["mended.c"]))
        subprocess.run(["llvm-lit", self.folder / "suite"], env={**self.env, **result["lit"]}, check=True, capture_output=True)

    def test_an_unsupported_test_is_no_pass(self):
        self.add({"absent.c": TESTS["absent.c"], "pass.c": TESTS["pass.c"]})
        entries = self.write("list", "absent.c\n")
        result = self.result("exclude", "list", "--lit", "suite", status=0)
        self.assertEqual(([each["status"] for each in result["categories"]], entries.read_text()), (["skipped", "passed"], "absent.c\n"))
        self.write("list", "pass.c\n")
        self.assertIn("no test ran", self.result("gate", "list", "--lit", "suite", status=3)["reason"])

    def test_a_matrix_suggests_marks(self):
        self.add({"fine.c": "// RUN: true\n", "also.c": "// RUN: true\n", "all.c": "// RUN: false\n",
                  "cuda.c": "// RUN: test %device != cuda\n", "gpus.c": "// RUN: test %device = cpu\n",
                  "fp64.c": "// RUN: test %device != gen9 || sleep 600\n"})
        features = {"cuda": "gpu cuda aspect-fp64", "gen9": "gpu", "cpu": "cpu aspect-fp64"}
        configurations = {name: {"arguments": [f"-Ddevice={name}", f"-Dfeatures={words}"]} for name, words in features.items()}
        configurations["gen9"]["features"] = ["gpu-intel-gen9"]
        self.write("ctsbisect.json", json.dumps({"lit": "suite", "test-timeout": "2s", "configurations": configurations}))
        result = self.result("categories", "--matrix", "--lit-env", "lit.env", status=1)
        self.assertEqual({mark["test"]: mark["line"] for mark in result["marks"]},
                         {"cuda.c": "XFAIL: cuda", "gpus.c": "XFAIL: gpu", "fp64.c": "UNSUPPORTED: gpu-intel-gen9"})
        said = subprocess.check_output("CTSBISECT_CONFIGURATION=cpu; . ./lit.env; echo $LIT_XFAIL", shell=True, cwd=self.folder, text=True)
        self.assertEqual(said, "all.c\n")

    def test_toolchains_and_commits(self):
        self.add({"a.c": "// RUN: %cc\n", "b.c": "// RUN: true\n"})
        days = [self.write(f"day{day}/cc", f"#!/bin/sh\nexit {int(day >= 3)}\n", executable=True).parent.name for day in range(5)]
        result = self.result("toolchains", *days, "--lit", "suite", "--", "-Dcc={toolchain}/cc", status=0)
        self.assertEqual([(each["categories"], each["toolchain"]) for each in result["findings"]], [(["a.c"], "day3")])
        history = self.repository("suite")
        ids = [history.commit({"a.c": f"// RUN: test {number} -lt 4\n"}) for number in range(7)]
        result = self.result("commits", f"{ids[0]}..HEAD", "--lit", "suite", status=0)
        self.assertEqual([each["commit"] for each in result["findings"]], [ids[4]])

    def test_a_broken_configuration_blames_no_test(self):
        self.write("suite/lit.cfg.py", "raise KeyError('no_such_tool')")
        result = self.result("categories", "--lit", "suite", status=3)
        self.assertEqual(failing_sets(result), {"": "configure-error"})

    def test_googletest_programs(self):
        source = self.write("queue.cpp", '#include <gtest/gtest.h>\nTEST(Queue, Good) {}\nTEST(Queue, Fine) {}\nTEST(Queue, Bad) { EXPECT_FALSE(getenv("BROKEN")); }\n')
        program = self.write("suite/queue/QueueTests", "")
        if subprocess.run(["g++", source, "-lgtest", "-lgtest_main", "-pthread", "-o", program], capture_output=True).returncode:
            raise unittest.SkipTest("needs libgtest-dev")
        shutil.copy(program, program.with_name("OtherTests"))
        self.configure('config.suffixes = []\nconfig.test_format = lit.formats.GoogleTest(".", "Tests")\n')
        self.assertTrue(self.result("categories", "--lit", "suite", status=0)["verified"])
        program.with_name("OtherTests").write_text("#!/bin/sh\nBROKEN=1 exec ${0%/*}/QueueTests \"$@\"\n")
        result = self.result("categories", "--lit", "suite", status=1)
        self.assertRegex(" ".join(result["exclude"]), r"^queue/(\./)?OtherTests(/Queue.Bad)?$")
        self.assertRegex(" ".join(result["findings"][0]["cases"]), r"^[^,]*Queue.Bad$")
        subprocess.run(["llvm-lit", self.folder / "suite"], env={**self.env, **result["lit"]}, check=True, capture_output=True)


class Lit14(Lit19):
    version = 14
    # These do not depend on the version.
    test_a_killed_run_keeps_its_passes = test_huge_and_binary_output_is_cut = test_googletest_programs = None
