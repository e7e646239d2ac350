"""`triage`, night after night."""
import json
import shutil
import subprocess

from harness import Case
from sample import CRASH, Sample, test, undeclared

NEEDS_NEW = "#ifdef NEW\n" + CRASH + "#endif\n"
LOADS_DRIVER = test('return system("sh ${OCL_ICD_VENDORS%/*}/driver.so") != 0;')


class Nights(Case):
    def setUp(self):
        super().setUp()
        self.sample = Sample(self.folder, ["buffer", "usm"], combined=False)
        self.git = self.repository("suite")
        self.first = self.git.commit()
        self.write("list", "")

    def night(self, status, *options):
        return self.result("triage", "list", *self.sample.words("--history", "history.db", "-j1", *options),
                           status=status)

    def day(self, before, category, text, after):
        """Returns the commit that plants the source."""
        for _ in range(before):
            self.git.commit()
        self.sample.add(category, "planted", text)
        planted = self.git.commit()
        for _ in range(after):
            self.git.commit()
        return planted

    def install(self, name, flags="", version=None):
        self.sample.compiler = self.folder / name / "bin" / "cc"
        self.sample.write_compiler(f'[ "$1" != --version ] || exec echo "cc ({version})"' if version else "", flags)

    def driver(self, name, status):
        library = self.write(f"{name}/driver.so", f"exit {status}\n")
        return f"--run-env=OCL_ICD_VENDORS={self.write(f'{name}/vendors/a.icd', str(library)).parent}"


class Suite(Nights):
    def test_a_failure_is_traced_and_bundled_once(self):
        self.assertIn("first run", " ".join(self.night(0)["notes"]))
        planted = self.day(2, "usm", CRASH, 1)
        broken = self.git.git("rev-parse", "HEAD")
        [found] = self.night(1, "--bundle", "bugs")["findings"]
        self.assertEqual((found["blame"], found["commit"], found["new"]), ("suite", planted, True))
        self.assertTrue((self.folder / found["bundle"] / "ISSUE.md").exists())
        self.git.commit()
        self.sample.take_calls()
        [again] = self.night(1, "--bundle", "bugs")["findings"]
        self.assertEqual(self.sample.take_compiles(), ["usm/planted"])
        self.assertEqual((again["commit"], again["bundle"], again["new"]), (planted, found["bundle"], False))
        self.assertEqual((again["last_good"]["commit"], again["first_seen"]["commit"]), (self.first, broken))
        self.assertIn(planted[:12], self.ctsbisect("history", "--history", "history.db", status=0).stdout)
        self.result("narrow", "--bundle", "again", status=0)
        self.assertIn(planted, (self.folder / "again/ISSUE.md").read_text())

    def test_a_night_on_which_another_failure_hid_it_is_not_good(self):
        self.night(0)
        planted = self.day(0, "usm", test("return 1;"), 0)
        self.sample.add("usm", "hides", undeclared("absent"))
        self.git.commit()
        self.ctsbisect("gate", "list", *self.sample.words("--history", "history.db"), status=1)
        (self.sample.source / "tests/usm/hides.c").unlink()
        self.git.commit()
        [found] = self.night(1)["findings"]
        self.assertEqual((found["last_good"]["commit"], found["commit"]), (self.first, planted))

    def test_a_new_category_is_traced_and_one_that_was_only_left_out_is_not(self):
        self.sample.add("usm", "planted", undeclared("absent"))
        self.git.commit()
        self.night(0, "--only=buffer")
        planted = self.day(1, "queue", CRASH, 1)
        self.sample.write_compiler(flags="-DHARMLESS")
        found = {each["categories"][0]: (each.get("blame"), each["commit"]) for each in self.night(1)["findings"]}
        self.assertEqual(found, {"queue": ("suite", planted), "usm": (None, None)})

    def test_a_shallow_clone_gets_a_note_and_a_hunt_once_it_is_deep(self):
        self.night(0)
        planted = self.day(1, "usm", undeclared("absent"), 1)
        self.sample.source.rename(self.folder / "origin")
        subprocess.run(["git", "clone", "-q", "--depth=1", (self.folder / "origin").as_uri(), self.sample.source],
                       check=True)
        [found] = self.night(1)["findings"]
        self.assertIsNone(found["commit"])
        self.assertIn("fetch --unshallow", " ".join(found["notes"]))
        self.git.git("fetch", "-q", "--unshallow")
        [found] = self.night(1)["findings"]
        self.assertEqual(found["commit"], planted)
        self.assertNotIn("unshallow", " ".join(found.get("notes", [])))

    def test_a_rewritten_branch_is_searched_from_where_it_parts(self):
        self.git.commit(subject="Dropped later")
        self.night(0)
        self.git.git("reset", "-q", "--hard", self.first)
        planted = self.day(1, "usm", undeclared("absent"), 0)
        [found] = self.night(1)["findings"]
        self.assertEqual(found["commit"], planted)
        self.assertIn("rewritten", " ".join(found["notes"]))


class Tools(Nights):
    def test_a_compiler_that_was_replaced_in_place_is_blamed_on_no_commit(self):
        self.day(0, "usm", NEEDS_NEW, 0)
        self.night(0)
        self.git.commit()
        self.sample.write_compiler(flags="-DNEW")
        [found] = self.night(1)["findings"]
        self.assertEqual((found["blame"], found["commit"]), ("compiler", None))

    def test_a_compiler_is_not_blamed_for_a_new_option_of_the_build(self):
        self.day(0, "usm", NEEDS_NEW, 0)
        words = ("triage", "list", "-B", self.sample.configure(self.folder / "build"), "--history", "history.db")
        self.result(*words, status=0)
        self.sample.write_compiler(flags="-DHARMLESS")
        subprocess.run(["cmake", "-DCMAKE_C_FLAGS=-DNEW", self.folder / "build"], check=True, capture_output=True)
        [found] = self.result(*words, status=1)["findings"]
        self.assertEqual(found["blame"], "unknown")
        self.assertIn("The CMake option CMAKE_C_FLAGS changed.", found["evidence"])

    def test_the_old_compiler_or_driver_is_tried_when_both_moved(self):
        self.sample.add("usm", "planted", LOADS_DRIVER)
        self.sample.add("buffer", "planted", test("\n#ifdef NEW\nabort();\n#endif"))
        self.git.commit()
        self.install("monday")
        self.night(0, self.driver("old", 0))
        shutil.copy(self.folder / "history.db", self.folder / "monday.db")
        self.install("tuesday", "-DNEW")

        def blames():
            findings = self.night(1, self.driver("new", 1))["findings"]
            shutil.copy(self.folder / "monday.db", self.folder / "history.db")
            return {each["categories"][0]: each["blame"] for each in findings}

        self.assertEqual(blames(), {"buffer": "compiler", "usm": "driver"})
        shutil.rmtree(self.folder / "monday")
        self.assertEqual(blames(), {"buffer": "compiler", "usm": "driver"})
        shutil.rmtree(self.folder / "old")
        self.assertEqual(blames(), {"buffer": "unknown", "usm": "unknown"})

    def test_the_hunt_goes_on_through_the_compilers_commits(self):
        compiler = self.repository("compiler")
        script = '#!/bin/sh\n# {}\nexec clang -fno-crash-diagnostics {} "$@"\n'
        ids = [compiler.commit({"cc": script.format(number, "-DNEW" * (number >= 2))}) for number in range(4)]
        self.day(0, "usm", NEEDS_NEW, 0)
        options = ("--repo", "compiler", "--toolchain-build", 'install -D cc "$CTSBISECT_PREFIX/bin/cc"')
        self.install("nightly", version=ids[0])
        self.night(0, *options)
        self.install("nightly", "-DNEW", ids[3])
        [found] = self.night(1, *options)["findings"]
        self.assertEqual((found["blame"], found["commit"]), ("compiler", ids[2]))


class Budget(Case):
    def test_the_gate_is_reported_first_and_a_cut_hunt_goes_on_without_its_state(self):
        """The command stops ctsbisect at its fourth start, as a spent budget would."""
        git = self.repository("suite")
        script = (f'echo >> {self.folder}/starts; cp {self.folder}/report.json {self.folder}/early.json; '
                  f'if [ "$(wc -l < {self.folder}/starts)" = "$(cat {self.folder}/stop)" ]; '
                  f'then kill $(cat {self.folder}/pid); sleep 60; fi; '
                  'test "$(cat number)" -lt 23 || { echo "a.c:1:1: error: broken"; exit 1; }')
        words = ("triage", self.write("list", ""), "--history", self.folder / "history.db", "--state",
                 self.folder / "state",
                 "--json", self.folder / "report.json", "--command", script)

        def night(stop):
            self.write("starts", "")
            self.write("stop", str(stop))
            (self.folder / "report.json").unlink(missing_ok=True)
            shutil.rmtree(self.folder / "state", ignore_errors=True)
            child = self.start(*words, cwd=git.folder)
            self.write("pid", str(child.pid))
            child.communicate()
            return json.loads((self.folder / "report.json").read_text()), len((self.folder / "starts").read_text())

        ids = [git.commit({"number": "0"})]
        self.assertEqual(night(0)[0]["status"], "clean")
        ids += [git.commit({"number": str(number)}) for number in range(1, 64)]
        cut, _ = night(7)
        early = json.loads((self.folder / "early.json").read_text())
        self.assertEqual((early["status"], early["findings"][0]["last_good"]["commit"]), (cut["status"], ids[0]))
        left = cut["findings"][0]["candidates"]
        self.assertTrue(ids[23] in left and len(left) <= 16, left)
        done, starts = night(0)
        self.assertEqual(done["findings"][0]["commit"], ids[23])
        self.assertEqual([probe for probe in done.get("probes", []) if probe.get("candidate") == ids[63]], [])
        self.assertLessEqual(starts, 9)
        self.assertEqual(night(0)[1], 1)
