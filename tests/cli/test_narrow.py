"""narrow: from a finding to its objects, cases or flags, and to a bug report."""
import json
import shutil
import subprocess

from harness import PROGRAM, ROOT, Case, build_catch2, needs
from sample import Sample, test, undeclared

CRASH_IF_BOTH = '#include "shared.h"\n#if defined(ONE) && defined(__OPTIMIZE__)\n#pragma clang __debug crash\n#endif\n'


class Narrowing(Case):
    def narrow(self, *words, status=0, **how):
        return self.result("narrow", *words, status=status, **how)["findings"]

    def run_elsewhere(self, script):
        """Returns the output of a failing script from a moved bundle."""
        moved = shutil.move(script.parent, self.folder / "moved")
        done = subprocess.run([moved / script.name], cwd="/", capture_output=True, text=True)
        self.assertNotEqual(done.returncode, 0)
        return done.stdout + done.stderr


class Builds(Narrowing):
    def setUp(self):
        super().setUp()
        self.suite = Sample(self.folder, ["event", "image", "queue", "usm"])

    def categories(self, *options, flags=()):
        self.ctsbisect("categories", *self.suite.words(*options), *flags, status=1)

    def test_objects_whose_neighbours_define_what_they_use(self):
        for category in ("event", "queue"):
            for number in range(6):
                self.suite.add(category, f"part{number}", f"int {category}{number}(void) {{ return 0; }}")
        self.suite.add("event", "twin", "int twin = 1; int event0(void); int f(void) { return event0(); }")
        self.suite.add("queue", "twin", "int twin = 2; int queue5(void); int g(void) { return queue5(); }")
        self.suite.add("usm", "a_user", "int helper(void); int h(void) { return helper(); }")
        self.suite.add("usm", "helper", "int helper(void) { return 0; }")
        self.suite.add("usm", "wants", "int helper(void), absent(void); int k(void) { return helper() + absent(); }")
        self.categories()
        self.suite.take_calls()
        self.assertEqual([each["sources"] for each in self.narrow()],
                         [["tests/usm/wants.c"], ["tests/event/twin.c", "tests/queue/twin.c"]])
        self.assertEqual(self.suite.take_compiles(), [])
        finding, = self.narrow("queue", "--bundle", "bug")
        self.assertTrue(finding["standalone"])
        shutil.rmtree(self.suite.source)
        self.assertIn("multiple definition of `twin'", self.run_elsewhere(self.folder / "bug/reproduce.sh"))

    def test_a_program_without_cases_is_relinked_and_run(self):
        for number in range(8):
            self.suite.add("usm", f"part{number}", test({2: "if (poisoned) abort();", 6: "poisoned = 1;"}.get(number, "")))
        self.categories("--run")
        finding, = self.narrow("--bundle", "bug")
        self.assertEqual((finding["sources"], finding["standalone"]), (["tests/usm/part2.c", "tests/usm/part6.c"], True))
        shutil.rmtree(self.suite.source)
        shutil.rmtree(self.folder / ".ctsbisect")
        done = subprocess.run([self.folder / "bug/reproduce.sh"], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr.splitlines()[-1]), (1, "The exit status was 134."))

    def test_a_crash_keeps_the_flags_that_it_needs(self):
        self.suite.put("tests/image/shared.h", "int shared(void);\n")
        self.suite.add("image", "it's", CRASH_IF_BOTH)
        self.categories(flags=["-DCMAKE_C_FLAGS=-Wall -DONE -D TWO -Xclang -fno-builtin -O2 -g -fPIC"])
        finding, = self.narrow("--bundle", "bug")
        self.assertEqual((finding["flags"], finding["sources"]), (["-DONE", "-O2"], ["tests/image/it's.c"]))
        issue = (self.folder / "bug/ISSUE.md").read_text()
        self.assertRegex(issue, "(?s)## Describe the bug.*Stack dump.*## To reproduce.*## Environment.*clang version")
        shutil.rmtree(self.suite.source)
        self.assertIn("Stack dump", self.run_elsewhere(self.folder / "bug/reproduce.sh"))

    def test_it_goes_on_from_another_folder_and_says_what_is_mended(self):
        self.suite.add("image", "bad", undeclared("x"))
        self.suite.add("usm", "bad", undeclared("y"))
        self.write("ctsbisect.json", json.dumps({"source": "suite", "arguments": [f"-DCMAKE_C_COMPILER={self.suite.compiler}"]}))
        self.ctsbisect("categories", status=1)
        self.suite.add("usm", "bad", "")
        image, usm = self.narrow("--state", "../.ctsbisect", cwd=self.suite.source, status=3)
        self.assertEqual((image["narrowed"], image["sources"], usm["narrowed"]), (True, ["tests/image/bad.c"], False))
        self.assertIn("does not show any more", usm["notes"][0])
        self.assertIn("image, usm", self.refused("narrow", "queue"))
        self.assertIn("there already", self.refused("narrow", "--bundle", "suite"))

    def test_a_hunt_gives_the_bundle_its_commit(self):
        history = self.repository("suite")
        good = history.commit()
        guilty = history.commit({"tests/usm/bad.c": undeclared("x")}, "Use x")
        history.commit()
        self.ctsbisect("commits", f"{good}..HEAD", *self.suite.words(), status=0)
        history.git("checkout", "-q", good)
        self.assertEqual(self.narrow("--bundle", "bug")[0]["commit"], guilty)
        self.assertRegex((self.folder / "bug/ISSUE.md").read_text(), f"(?s){guilty}.*Use x")

    def test_without_a_result_or_a_failure(self):
        self.assertIn("categories", self.refused("narrow"))
        self.ctsbisect("categories", *self.suite.words(), status=0)
        self.assertEqual(self.narrow(), [])

    @needs("cvise")
    def test_reduce_keeps_the_signature(self):
        self.suite.add("image", "crash", "int before;\n#pragma clang __debug parser_crash\nint after;\n")
        self.categories("--env", "LLVM_DISABLE_SYMBOLIZATION=1")
        finding, = self.narrow("--reduce", "--bundle", "bug")
        self.assertEqual((self.folder / finding["reduced"]).read_text().split(), "#pragma clang __debug parser_crash".split())


class Story(Narrowing):
    @needs("ptxas")
    def test_a_ptxas_pair_comes_out_as_two_sources_and_ptx(self):
        subprocess.run([ROOT / "examples/story/categories", PROGRAM, self.folder], check=True, capture_output=True)
        finding, = self.narrow("accessor", "--bundle", "bug")
        self.assertEqual(finding["sources"], ["tests/accessor/accessor.cpp", "tests/accessor_legacy/accessor_legacy.cpp"])
        self.assertEqual(len(list(self.folder.glob("bug/suite/**/*accessor*.cpp"))), 2)
        done = subprocess.run(["ptxas", "-arch=sm_75", "bug/device.ptx"], cwd=self.folder, capture_output=True, text=True)
        self.assertIn("too much global constant data", done.stderr)
        self.assertIn("too much global constant data", self.run_elsewhere(self.folder / "bug/reproduce.sh"))


CASES = r"""#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <unistd.h>
static bool poisoned;
TEST_CASE("first") { SUCCEED(); }
TEST_CASE("poisons, with [brackets]", "[tag]") { poisoned = true; }
TEST_CASE("second") { SUCCEED(); }
TEST_CASE("~suffers \\ \"much\"") { CHECK_FALSE(poisoned); }
TEST_CASE("waits for <all> & more") { pause(); }
TEST_CASE("third") { SUCCEED(); }
TEST_CASE("aborts behind the hang") { abort(); }
TEST_CASE("hidden", "[.]") { FAIL(); }
"""


class Catch2(Narrowing):
    def test_a_star_in_a_name_is_no_wildcard(self):
        program = self.folder / "bin/test_event"
        build_catch2(self.write("bin/cases.cpp", '#include <catch2/catch_test_macros.hpp>\nTEST_CASE("operator*") { FAIL(); }\n'
                                'TEST_CASE("operator+") { SUCCEED(); }\n'), program)
        self.ctsbisect("categories", "--binaries", "bin", status=1)
        self.assertIn("All tests passed", subprocess.check_output([program, self.narrow()[0]["filter"]], text=True))

    def test_cases_in_order_and_behind_a_hang(self):
        program = self.folder / "bin/test_event"
        build_catch2(self.write("bin/cases.cpp", CASES), program)
        self.ctsbisect("categories", "--binaries", "bin", "--test-timeout", "1s", "--test-arg=--order=decl", status=1)
        findings = self.narrow()
        self.assertEqual([(each["class"], each["cases"]) for each in findings],
                         [("test-failure", ["poisons, with [brackets]", '~suffers \\ "much"']),
                          ("timeout", ["waits for <all> & more"]),
                          ("test-crash", ["aborts behind the hang"])])
        self.assertRegex(subprocess.check_output([program, findings[0]["filter"]], text=True), "All tests passed .* 3 test cases")
