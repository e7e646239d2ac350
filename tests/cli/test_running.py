"""`categories --run` and `--binaries`."""
import json
import subprocess

import sample
from harness import build_catch2, Case, failing_sets, needs

ILLEGAL = "CUDA error 700: an illegal memory access was encountered"


class Combined(Case):
    def test_a_category_that_poisons_a_later_one_is_paired_with_it(self):
        suite = sample.Sample(self.folder, ["atomic", "buffer", "device", "event", "queue"])
        suite.add("queue", "poison", sample.test("poisoned = 1;"))
        suite.add("buffer", "victim", sample.test(f'if (poisoned) {{ puts("{ILLEGAL}"); return 1; }}'))
        suite.add("event", "abort", sample.test("abort();"))
        result = self.result("categories", *suite.words("--run", "--run-env", "SYCL_X=a b"), status=1)
        self.assertEqual(failing_sets(result), {"event": "test-crash", "buffer+queue": "device-error"})
        self.assertEqual((len(result["exclude"]), result["verified"]), (2, True))
        shown = subprocess.run([self.folder / result["findings"][1]["reproduce"]], cwd="/", capture_output=True, text=True)
        self.assertIn(ILLEGAL, shown.stdout)


class Programs(Case):
    def program(self, name, body=":"):
        self.write(f"bin/test_{name}", f'#!/bin/sh\necho {name} "$@" >> ../runs\n{body}\n', executable=True)

    def runs(self, name):
        return sum(line.split()[0] == name for line in (self.folder / "runs").read_text().splitlines())

    def run_all(self, *options, status):
        return self.result("categories", "--binaries", "bin", *options, status=status)

    def test_an_empty_program_is_refused(self):
        self.write("bin/test_cut", "", executable=True)
        self.assertIn("test_cut is empty", self.refused("categories", "--binaries", "bin"))

    def test_another_configuration_s_failure_is_not_mended(self):
        self.program("a", '[ "$ON" = cpu ]')
        self.write("ctsbisect.json", json.dumps({"configurations": {name: {"run-env": {"ON": name}} for name in ("cpu", "gpu")}}))
        self.write("old.json", json.dumps(self.run_all("--configuration", "gpu", status=1)))
        baseline = self.run_all("--configuration", "cpu", "--baseline", "old.json", status=0)["baseline"]
        self.assertEqual((len(baseline["mended"]), len(baseline["unsettled"])), (0, 1))

    def test_a_failure_is_rerun_once_and_a_pass_never(self):
        self.program("good")
        self.program("bad", "exit 125")
        self.program("all", "exit 1")
        self.assertEqual(self.run_all(status=1)["exclude"], ["bad"])
        self.assertEqual((self.runs("good"), self.runs("bad"), self.runs("all")), (1, 2, 0))

    def test_a_failure_that_was_seen_alone_is_a_finding_however_rare(self):
        self.program("often", '[ $(($(grep -c often ../runs) % 2)) = 0 ]')
        self.program("once", '[ $(grep -c once ../runs) != 1 ]')
        result = self.run_all("-j1", status=1)
        self.assertEqual({f["categories"][0]: f["flaky"] for f in result["findings"]},
                         {"often": {"failures": 3, "runs": 5}, "once": {"failures": 1, "runs": 5}})

    def test_a_failure_that_was_seen_only_beside_another_test_is_a_note(self):
        self.program("holds", "touch ../busy; until [ -e ../disturbed ]; do sleep 0.05; done; rm ../busy")
        self.program("victim", "[ ! -e ../disturbed ] || exit 0; until [ -e ../busy ]; do sleep 0.05; done\n"
                               "touch ../disturbed; exit 1")
        self.assertIn("victim failed once beside other jobs", " ".join(self.run_all("-j2", status=0)["notes"]))

    def test_the_words_of_one_test_do_not_blame_the_machine(self):
        self.program("a", "echo 'write result: No space left on device'; exit 1")
        self.program("b", "echo 'No device of requested type available.'; exit 1")
        self.program("c")
        self.assertEqual(failing_sets(self.run_all(status=1)), {"a": "test-failure", "b": "test-failure"})
        self.assertEqual(failing_sets(self.run_all("--only", "b", status=3)), {"": "no-device"})
        self.program("d", "echo 'No device of requested type available.'; exit 1")
        self.assertEqual(failing_sets(self.run_all(status=3)), {"": "no-device"})

    def test_a_category_outside_only_clears_the_machine(self):
        for name in "abcd":
            self.program(name, "echo 't.cpp:1: error: no member named x'; exit 1")
        self.assertEqual(self.run_all("--only", "a,b,c", status=3)["exclude"], [])
        self.program("e")
        self.assertEqual(self.run_all("--only", "a,b,c", status=1)["exclude"], ["a", "b", "c"])

    def test_flaky_repeats_passes(self):
        self.program("good")
        self.program("rare", '[ $(grep -c rare ../runs) != 4 ]')
        result = self.run_all("--flaky", "-j1", status=1)
        self.assertEqual((result["exclude"], result["confidence"], self.runs("good")), (["rare"], 0.99, 13))

    def test_a_missing_device_is_found_before_any_test_runs(self):
        for name in "ab":
            self.program(name, '[ "$1" != --list-devices ] || { echo "what():  No device of requested type available."; exit 134; }')
        result = self.run_all(status=3)
        self.assertEqual((failing_sets(result), result["exclude"]), ({"": "no-device"}, []))
        self.assertEqual((self.folder / "runs").read_text(), "a --list-devices\n")

    def test_a_device_that_dies_midway_blames_nobody_then_or_on_resume(self):
        for name in "abcd":
            self.program(name, f'[ ! -e ../dead ] || {{ echo {ILLEGAL}; exit 1; }}')
        self.program("b", "[ -e ../mended ] || touch ../dead")
        result = self.run_all("-j", 1, status=3)
        self.assertEqual((failing_sets(result), result["exclude"]), ({"": "device-error"}, []))
        (self.folder / "dead").rename(self.folder / "mended")
        self.run_all("-j", 1, status=0)

    def test_a_device_that_was_down_at_first_blames_nobody(self):
        self.program("a", f'[ $(wc -l < ../runs) -gt 2 ] || {{ echo {ILLEGAL}; exit 1; }}')
        self.program("b")
        self.run_all("-j", 1, status=0)

    def test_test_jobs_limits_those_that_share_the_device(self):
        for name in "abcd":
            self.program(name, 'mkdir ../busy || exit 1; sleep 0.1; rmdir ../busy; [ "$2" = "gpu 1" ]')
        self.run_all("-j", 4, "--test-jobs", 1, "--test-arg=--device", "--test-arg", "gpu 1", status=0)
        self.assertEqual(len((self.folder / "runs").read_text().splitlines()), 4)

    def test_slow_tests_are_excluded_as_such(self):
        self.program("slow", "sleep 60")
        finding, = self.run_all("--max-test-time", "0.3s", status=1)["findings"]
        self.assertEqual((finding["slow"], self.runs("slow")), (True, 1))

    def test_only_known_variables_are_recorded(self):
        self.program("bad", 'echo "$SYCL_CHOICE/$MINE"; exit 1')
        self.env.update(SYCL_CHOICE="it's $(this)", DEPLOY_PASS="hunter2", CUDA_API_TOKEN="hunter2")
        result = self.run_all("--env", "MINE=yes", status=1)
        script = self.folder / result["findings"][0]["reproduce"]
        self.assertNotIn("hunter2", json.dumps(result) + script.read_text())
        self.assertEqual(result["environment"]["variables"]["SYCL_CHOICE"], "it's $(this)")
        self.assertEqual(subprocess.run([script], env={}, capture_output=True, text=True).stdout, "it's $(this)/yes\n")

    def test_programs_that_lost_their_permission_are_refused(self):
        self.write("bin/test_queue", b"\x7fELF")
        self.assertIn("chmod +x", self.refused("categories", "--binaries", "bin"))


CATCH2 = """#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <errno.h>
#include <string>
#include <unistd.h>
static bool is(const char *name) { return std::string("test_") + name == program_invocation_short_name; }
TEST_CASE("may fail", "[!mayfail]") { CHECK(1 == 2); }
TEST_CASE("adds up") { CHECK_FALSE(is("asserts")); }
TEST_CASE("waits for <all> & \\"more\\"") { while (is("hangs")) pause(); }
TEST_CASE("dereferences") { if (is("crashes")) _Exit(*(volatile int *)nullptr); }
TEST_CASE("last") { SUCCEED(); }
"""


class Catch2(Case):
    @needs("g++", "gdb")
    def test_the_case_at_fault_is_named(self):
        self.write("bin/cases.cpp", CATCH2)
        build_catch2(self.folder / "bin/cases.cpp", self.folder / "bin/test_passes")
        for name in ("asserts", "hangs", "crashes"):
            (self.folder / "bin" / f"test_{name}").hardlink_to(self.folder / "bin" / "test_passes")
        result = self.result("categories", "--binaries", "bin", "--test-timeout", "3s", status=1)
        self.assertEqual([(f["categories"], f["class"], f["cases"]) for f in result["findings"]],
                         [(["asserts"], "test-failure", ["adds up"]), (["crashes"], "test-crash", ["dereferences"]),
                          (["hangs"], "timeout", ['waits for <all> & "more"'])])
        self.assertRegex((self.folder / result["findings"][2]["log"]).read_text(), r"#0 .*pause")
