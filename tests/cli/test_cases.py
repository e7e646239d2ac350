"""One bad case costs one case: the frameworks, the expectations file and the gate."""
import subprocess
from xml.etree import ElementTree

import planned_cases
from harness import Case

# Speaks as the OpenCL-CTS's harness does. The sub-test named in $0.bad fails with the argument `big`.
HARNESS = r"""#!/bin/sh
[ "$1" = --list ] && { printf '\tadd\n\tcopy\n\tfill\n'; exit; }
names= failed=0 results=
for word; do case $word in add|copy|fill) names="$names $word";; big) bad=$(cat "$0.bad");; esac; done
for name in ${names:-add copy fill}; do
    echo "$name..."
    if [ "$name" = "$bad" ]; then
        printf 'ERROR: wrong sum\n%s FAILED\n' "$name"; failed=1 results="$results, \"$name\": \"fail\""
    else
        echo "$name passed"; results="$results, \"$name\": \"pass\""
    fi
done
echo "{\"results\": {${results#,}}}" >"${CL_CONFORMANCE_RESULTS_FILENAME:-/dev/null}"
exit $failed
"""


def statuses(result):
    return {case["name"]: case["status"] for case in result["cases"]}


class Listing(Case):
    def run_with_lists(self, command, *words, status):
        return self.result(command, "filter", "--binaries", "bin", "--expectations", "known", *words, status=status)

    def lines(self):
        return [line for line in (self.folder / "known").read_text().splitlines() if line and line[0] != "#"]


class EitherFramework:
    def setUp(self):
        super().setUp()
        self.program = self.write("bin/deep/test_usm", "")
        planned_cases.build(self.framework, self.program)
        (self.folder / "bin/test_queue").hardlink_to(self.program)
        planned_cases.write_plan(self.folder / "bin/test_queue", {"Q.waits": "passes"})

    def plan(self, **deeds):
        planned_cases.write_plan(self.program, {f"U.{name}": deed for name, deed in deeds.items()})
        self.write("bin/deep/test_usm.ran", "")

    def ran(self):
        return (self.folder / "bin/deep/test_usm.ran").read_text().split()

    def test_bad_cases_are_listed_and_only_news_turns_the_gate_red(self):
        deeds = dict(a="crashes", b="passes", c="hangs", d="fails", e="passes", f="skips")
        self.plan(**deeds)
        result = self.run_with_lists("exclude", "--case-timeout", "2s", status=0)
        self.assertEqual(statuses(result), {"U.a": "crash", "U.c": "timeout", "U.d": "fail", "U.f": "skip"})
        self.assertEqual((result["exclude"], self.lines()), ([], ["usm/U.a,Crash", "usm/U.c,Timeout", "usm/U.d,Fail"]))

        self.plan(**deeds)
        subprocess.run(f"{self.program} {result['filters'][0]['arguments']}", shell=True, check=True,
                       capture_output=True)
        self.assertEqual(sorted(self.ran()), ["U.b", "U.e"])

        self.plan(**{**deeds, "d": "passes"})
        self.assertEqual(self.run_with_lists("gate", status=0)["passing_again"], ["usm/U.d"])
        self.assertNotIn("U.c", self.ran())

        self.plan(**{**deeds, "e": "fails"})
        result = self.run_with_lists("gate", "--junit", "out/junit.xml", "--logs", "out/logs", status=1)
        self.assertEqual([finding["cases"] for finding in result["findings"]], [["U.e"]])
        self.assertTrue((self.folder / result["findings"][0]["log"]).is_relative_to(self.folder / "out/logs"))
        cases = {case.get("name"): [child.tag for child in case]
                 for case in ElementTree.parse(self.folder / "out/junit.xml").iter("testcase")}
        self.assertEqual([cases[name] for name in ("U.b", "U.d", "U.e", "Q.waits")], [[], ["skipped"], ["failure"], []])

        self.plan(a="passes", c="passes", d="skips")
        self.run_with_lists("exclude", status=0)
        self.assertEqual(self.lines(), ["usm/U.d,Fail"])

    def test_the_case_that_does_the_damage_is_set_aside(self):
        self.plan(a="passes", b="damages", c="passes", d="minds", e="faults", f="minds")
        result = self.run_with_lists("exclude", status=0)
        self.assertEqual(self.lines(), ["usm/U.b,Fail", "usm/U.e,Fail"])
        self.assertIn("U.d", result["cases"][0]["victims"])
        self.run_with_lists("gate", status=0)


class GoogleTest(EitherFramework, Listing):
    framework = "googletest"

    def test_the_file_reads_alike_however_it_was_saved(self):
        self.plan(a="fails", b="fails", c="passes")
        self.write("filter", "")
        for text in ("usm/U.a,Fail\nusm/U.b,Fail\n", "\ufeffusm/U.a,FAIL\r\n\r\n usm/U.b , fail ",
                     "usm/U.*,Fail # why, oh why\n", '"usm/U.a","Fail"\n"usm/U.b",Fail,,\n'):
            path = self.write("known", text)
            self.run_with_lists("gate", status=0)
            self.run_with_lists("exclude", "--check", status=0)
            self.assertEqual(path.read_bytes(), text.encode())
        self.write("known", "usm/U.a,Fial\n")
        self.assertIn("known:1", self.refused("gate", "filter", "--binaries", "bin", "--expectations", "known"))

    def test_people_s_lines_hold(self):
        self.plan(a="passes", b="passes", c="hangs", d="passes")
        self.write("known", "# Flaky on Tuesdays\nusm/U.a,Fail\n\nusm/U.b,Flake\n"
                            "# ctsbisect: keep\nusm/U.c,Fail\n\nusm/U.d,Fail\n")
        self.run_with_lists("exclude", status=0)
        self.assertEqual(self.lines(), ["usm/U.a,Fail", "usm/U.b,Flake", "usm/U.c,Fail"])

    def test_a_worse_status_is_news_and_a_gate_that_ran_nothing_cannot_tell(self):
        self.plan(a="crashes")
        self.write("filter", "")
        self.write("known", "usm/U.a,Fail\n")
        self.run_with_lists("gate", status=1)
        self.plan(a="skips")
        self.write("filter", "queue\n")
        self.run_with_lists("gate", status=3)

    def test_the_user_s_filter_is_honoured(self):
        self.plan(a="crashes", b="fails", c="passes")
        result = self.result("categories", "--binaries", "bin", "--test-arg=--gtest_filter=-U.b", status=1)
        self.assertEqual((statuses(result), set(self.ran())), ({"U.a": "crash"}, {"U.a", "U.c"}))


class Catch2(EitherFramework, Listing):
    framework = "catch2"

    def test_names_with_the_characters_of_a_filter_are_told_apart(self):
        names = ["a, b", "a*", "ab", "[x] ~y", 'say "z"', "back\\slash"]
        for failing in (names[::2], names[1::2]):
            planned_cases.write_plan(self.program, {name: "crashes" if name in failing else "passes" for name in names})
            self.run_with_lists("exclude", status=0)
            self.assertEqual(self.lines(), sorted(f"usm/{name},Crash" for name in failing))
            self.run_with_lists("gate", status=0)


class TestList(Listing):
    def test_the_arguments_of_a_run_are_part_of_its_cases_names(self):
        for name in ("basic", "images"):
            self.write(f"bin/{name}/test_{name}", HARNESS, executable=True)
        self.write("bin/images/test_images.bad", "copy")
        self.write("list.csv", "\ufeff# Runs\r\nBasic,basic/test_basic\r\nImages,images/test_images\r\n"
                               "Big,images/test_images big,,\r\n")
        self.run_with_lists("exclude", "--test-list", "list.csv", status=0)
        self.assertEqual(self.lines(), ["images/big/copy,Fail"])
        self.run_with_lists("gate", "--test-list", "list.csv", status=0)
        self.write("bin/images/test_images.bad", "fill")
        self.run_with_lists("gate", "--test-list", "list.csv", status=1)
