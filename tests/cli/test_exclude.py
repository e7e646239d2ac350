"""`exclude` on real builds."""
import json
import shlex
import subprocess

from harness import Case
from sample import CRASH, Sample, test, undeclared


class Exclude(Case):
    def setUp(self):
        super().setUp()
        self.sample = Sample(self.folder, ["buffer", "image", "queue", "usm"])
        self.path = self.folder / "filter"

    def exclude(self, *options, status=0):
        return self.result("exclude", "filter", *self.sample.words(*options), status=status)

    def entries(self, name="filter"):
        return [line for line in (self.folder / name).read_text().splitlines() if not line.startswith("#")]

    def test_the_file_ends_with_what_fails_and_then_stays(self):
        self.sample.add("usm", "bad", undeclared("x"))
        self.sample.add("queue", "bad", CRASH)
        self.write("filter", "buffer\n# ctsbisect: keep\nQueue \ngone\n")
        checked = self.exclude("--check", status=1)
        self.assertEqual(self.entries(), ["buffer", "Queue ", "gone"])
        self.assertFalse([name for name in self.sample.take_compiles() if name.startswith("queue")])
        subprocess.run(checked["next"][-1]["command"], shell=True, check=True, cwd=self.folder, capture_output=True)
        self.assertEqual((self.entries(), self.sample.take_calls()), (["queue", "gone", "usm"], []))
        written = self.path.read_bytes()
        record = self.exclude()["files"][0]
        self.assertEqual((record["changed"], record["pinned"], record["not_tried"]), (False, ["queue"], ["gone"]))
        self.assertEqual(self.path.read_bytes(), written)
        self.assertEqual([name for name in self.sample.take_compiles() if not name.startswith("usm")], [])
        build = self.sample.configure(self.folder / "build", f"-DSYCL_CTS_EXCLUDE_TEST_CATEGORIES={self.path}")
        subprocess.run(["ninja", "-C", build], check=True, capture_output=True)

    def test_a_build_filtered_by_the_file_is_retried_and_left_as_found(self):
        self.write("filter", "# ctsbisect: compile-error (compile): error: old\nusm\nqueue\n")
        build = self.sample.configure(self.folder / "build", f"-DSYCL_CTS_EXCLUDE_TEST_CATEGORIES={self.path}")
        cache = (build / "CMakeCache.txt").read_text()
        record = self.result("exclude", "filter", "-B", build, "--only", "usm", status=0)["files"][0]
        self.assertEqual((record["removed"], record["not_tried"]), (["usm"], ["queue"]))
        self.assertEqual((build / "CMakeCache.txt").read_text(), cache)

    def test_an_entry_without_a_reason_may_fail_beside_one_outside_only(self):
        self.write("filter", "usm\n")
        self.assertEqual(self.exclude("--only", "usm")["files"][0]["not_tried"], ["usm"])
        self.assertEqual(self.exclude()["files"][0]["removed"], ["usm"])

    def test_the_present_entry_wins_a_tie(self):
        for name in ("buffer", "usm"):
            self.sample.add(name, "twin", "int twin = 1;\n")
        for name in ("buffer", "usm"):
            self.write("filter", f"{name}\n")
            self.exclude("--check")

    def test_run_time_entries_need_a_run(self):
        self.sample.add("usm", "basic", test("abort();"))
        self.write("filter", "usm\n")
        self.exclude("--run")
        self.sample.add("usm", "basic", test())
        self.sample.take_calls()
        self.assertEqual(self.exclude()["files"][0]["not_tried"], ["usm"])
        self.assertEqual(self.sample.take_compiles(), [])
        self.exclude("--run")
        self.assertEqual(self.path.read_text(), "")

    def test_a_broken_toolchain_or_a_bad_file_changes_nothing(self):
        self.write("filter", "# no ‘usm’\n")
        self.assertIn("filter:1", self.refused("exclude", "filter", *self.sample.words()))
        self.assertEqual(self.sample.take_compiles(), [])
        self.write("filter", "usm\n")
        for broken in ("tests/common/main.c", "tests/usm/CMakeLists.txt"):
            self.sample.put(broken, "broken(\n")
            self.exclude(status=3)
            self.assertEqual(self.path.read_text(), "usm\n")

    def test_edits_made_during_the_run_survive(self):
        self.write("filter", "usm\nbuffer\n")
        edited = self.write("edited", "# ctsbisect: keep\nusm\nbuffer\nqueue\n")
        copy = shlex.join(["cp", str(edited), str(self.path)])
        self.sample.write_compiler(before=f'case "$*" in *image/basic.c) {copy};; esac')
        self.assertIn("edited during the run", " ".join(self.exclude()["notes"]))
        self.assertEqual(self.entries(), ["usm", "queue"])

    def test_a_matrix_shares_a_build_and_a_compile_file(self):
        self.sample.add("image", "bad", undeclared("x"))
        self.sample.add("usm", "basic", test('if (*getenv("DEVICE") == 103) abort();'))
        self.write("ctsbisect.json", json.dumps({
            "source": "suite", "arguments": [f"-DCMAKE_C_COMPILER={self.sample.compiler}"], "run": True,
            "compile-exclude": "ci/compile",
            "configurations": {name: {"run-env": {"DEVICE": name}, "exclude-file": f"ci/{name}"}
                               for name in ("cpu", "gpu")}}))
        self.ctsbisect("exclude", "--matrix", status=0)
        self.assertEqual([self.entries(f"ci/{name}") for name in ("compile", "cpu", "gpu")], [["image"], [], ["usm"]])
        self.assertIn("(compile, in bad.c, on cpu + gpu)", (self.folder / "ci/compile").read_text())
        self.assertEqual(self.sample.take_compiles().count("buffer/basic"), 1)
        self.ctsbisect("exclude", "--matrix", "--check", status=0)
        self.write("filter", "queue\n")
        self.ctsbisect("exclude", "filter", "--matrix", status=0)
        self.assertEqual(self.entries(), ["usm"])
        self.ctsbisect("exclude", "filter", "--configuration", "cpu", "--check", status=0)

    def test_shards_results_stand_in_for_a_run(self):
        self.sample = Sample(self.folder, ["buffer", "image", "queue", "usm"], combined=False)
        self.sample.add("usm", "bad", undeclared("x"))
        for index in (1, 2):
            self.start("categories", *self.sample.words("--shard", f"{index}/2", "--json", f"{index}.json")).communicate()
        self.write("filter", "buffer\nimage\n")
        self.assertIn("shard", self.refused("exclude", "filter", "--from", "1.json"))
        self.ctsbisect("exclude", "filter", "--from", "1.json", "--from", "2.json", status=0)
        self.assertEqual(self.entries(), ["usm"])

    def test_a_commands_units_may_be_named_anyhow(self):
        self.write("units", "a/b.cpp\nodd [name\nplain\n")
        self.write("filter", "a/b.cpp\n")
        words = ["--units", "units", "--command", '! grep -q ^odd "$CTSBISECT_INCLUDED"']
        self.ctsbisect("exclude", "filter", *words, status=0)
        self.assertEqual(self.entries(), ["odd [name"])
        self.ctsbisect("exclude", "filter", "--check", *words, status=0)

    def test_categories_writes_a_list_but_spares_comments_and_its_own_filter(self):
        self.sample.add("usm", "bad", undeclared("x"))
        self.write("filter", "# mine\nqueue\n")
        self.assertIn("ctsbisect exclude", self.refused("categories", *self.sample.words("-o", "filter")))
        self.assertEqual(self.sample.take_calls(), [])
        self.write("filter", "queue\ngone\n")
        build = self.sample.configure(self.folder / "build", f"-DSYCL_CTS_EXCLUDE_TEST_CATEGORIES={self.path}")
        self.ctsbisect("categories", "-B", build, "-o", "filter", status=1)
        self.assertRegex(self.path.read_text(), r"\Aqueue\n# ctsbisect: compile-error \(compile, in bad.c\): .*'x'\nusm\n\Z")
