"""commits, on throwaway repositories."""
import os
import shutil
import signal
import subprocess

from harness import Case, wait_for
from sample import CRASH, Sample, undeclared

PROBE = 'echo >> {log}; [ ! -e skip ] || exit 125; [ ! -s error ] || {{ cat error; exit 1; }}'
UNDECLARED = "a.c:1:1: error: use of undeclared identifier '%s'\n"


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}


class Hunt(Case):
    def setUp(self):
        super().setUp()
        self.history = self.repository("repo")
        self.command = PROBE.format(log=self.folder / "probes")

    def line(self, count, changes):
        """Commits `count` times; `changes` maps a position to the files that change there."""
        return [self.history.commit({"step": str(number), **changes.get(number, {})}, f"Step {number}") for number in range(count)]

    def hunt(self, good, *options, status=0, repo="repo"):
        return self.result("commits", f"{good}..HEAD", "--repo", repo, "--command", self.command, *options, status=status)

    def culprits(self, *words, **how):
        return [each["commit"] for each in self.hunt(*words, **how)["findings"]]


class Commands(Hunt):
    def test_another_breakage_in_the_range_is_no_evidence_and_the_repository_is_untouched(self):
        ids = self.line(32, {10: {"error": "ld: cannot find -lz\n"}, 20: {"error": ""}, 26: {"error": UNDECLARED % "x"}})
        self.write("repo/step", "edited")
        before = snapshot(self.folder / "repo")
        self.assertEqual(self.culprits(ids[0], "-j3"), [ids[26]])
        self.assertEqual(snapshot(self.folder / "repo"), before)

    def test_untestable_commits_leave_candidates(self):
        ids = self.line(16, {6: {"skip": ""}, 7: {"error": UNDECLARED % "x"}})
        self.history.git("rm", "-q", "skip")
        ids.append(self.history.commit())
        finding, = self.hunt(ids[0], status=3)["findings"]
        self.assertEqual((finding["commit"], set(finding["candidates"])), (None, set(ids[6:])))

    def test_a_failure_at_good_and_a_pass_at_bad_are_said(self):
        ids = self.line(6, {0: {"error": UNDECLARED % "x"}})
        self.assertTrue(self.hunt(ids[0], status=3)["findings"][0]["already_at_good"])
        fix = self.history.commit({"error": ""})
        self.history.commit()
        self.assertEqual(self.culprits(ids[0], "--find-fix"), [fix])

    def test_reworded_failures_are_followed_back(self):
        ids = self.line(20, {5: {"error": "a.c:1:1: error: old wording\n"}, 14: {"error": "a.c:1:1: error: new wording\n"}})
        finding, = self.hunt(ids[0])["findings"]
        self.assertEqual(finding["commit"], ids[5])
        self.assertRegex(" ".join(finding["notes"]), f"{ids[14][:8]}.*old wording")

    def test_match_and_any_failure(self):
        ids = self.line(12, {3: {"error": "first thing\nld: cannot find -lz\n"}, 8: {"error": "first thing\n" + UNDECLARED % "x"}})
        self.assertEqual(self.culprits(ids[0], "--any-failure"), [ids[3]])
        self.assertEqual(self.culprits(ids[0], "--match", "first th.ng"), [ids[3]])
        self.assertIn("--match", self.refused("commits", f"{ids[0]}..HEAD", "--repo", "repo", "--command", "false", "--match", "("))

    def test_the_merge_and_the_revert(self):
        good = self.history.commit()
        self.history.git("checkout", "-qb", "topic")
        self.history.commit({"one": ""})
        guilty = self.history.commit({"error": UNDECLARED % "x"}, "Add $(touch ran) `x` 'y'")
        self.history.git("checkout", "-q", "main")
        self.history.commit({"two": ""})
        self.history.git("merge", "--no-ff", "-m", "Merge pull request #41 from topic", "topic")
        merge = self.history.git("rev-parse", "HEAD")
        self.history.commit()
        before = snapshot(self.folder / "repo")
        finding, = self.hunt(good, "--verify-revert")["findings"]
        self.assertEqual(snapshot(self.folder / "repo"), before)
        self.assertEqual((finding["commit"], finding["revert"]), (guilty, "confirms"))
        self.assertEqual([finding["culprit"][key] for key in ("merge", "pull_request", "subject")], [merge, 41, "Add $(touch ran) `x` 'y'"])
        self.assertEqual(self.culprits(good, "--first-parent"), [merge])
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_a_failure_that_its_branch_mended_before_the_merge_is_not_the_culprit(self):
        good = self.history.commit()
        self.history.git("checkout", "-qb", "topic")
        self.line(12, {1: {"error": UNDECLARED % "x"}, 11: {"error": ""}})
        self.history.git("checkout", "-q", "main")
        self.history.git("merge", "--no-ff", "-m", "Merge topic", "topic")
        ids = self.line(3, {1: {"error": UNDECLARED % "x"}})
        self.assertEqual(self.culprits(good, "-j1"), [ids[1]])

    def test_a_merge_that_still_holds_the_culprit_s_change_costs_no_probe(self):
        good = self.history.commit()
        self.history.git("checkout", "-qb", "topic")
        ids = [self.history.commit({f"file{number}": "", "error": UNDECLARED % "x" * (number > 0)}) for number in range(12)]
        self.history.git("checkout", "-q", "main")
        self.history.git("merge", "--no-ff", "-m", "Merge topic", "topic")
        self.history.commit()
        result = self.hunt(good, "-j1")
        self.assertEqual(result["findings"][0]["commit"], ids[1])
        self.assertNotIn("check", [probe["stage"] for probe in result["probes"]])

    def test_a_submodule_bump_leads_inside(self):
        inner = self.repository("inner")
        ids = [inner.commit({"error": UNDECLARED % "x" * (number >= 5), "step": str(number)}) for number in range(8)]
        self.history.git("-c", "protocol.file.allow=always", "submodule", "add", inner.folder, "lib")
        self.history.git("-C", "lib", "checkout", "-q", ids[0])
        good = self.history.commit()
        self.history.git("-C", "lib", "checkout", "-q", ids[-1])
        bump = self.history.commit()
        self.history.commit()
        self.command = "cat lib/error; test ! -s lib/error"
        result = self.hunt(good)
        self.assertEqual(result["findings"][0]["commit"], bump)
        inside, = [step["command"] for step in result["next"] if "--inside" in step["command"]]
        self.assertIn(ids[5], subprocess.check_output(inside, shell=True, cwd=self.folder, text=True, stderr=subprocess.DEVNULL))

    def test_shallow_and_partial_clones_get_a_fetch_that_mends_them(self):
        ids = self.line(8, {5: {"error": UNDECLARED % "x"}})
        self.history.git("config", "uploadpack.allowFilter", "true")
        # libgit2 1.5 itself leaks there whenever it opens a repository with extensions; we never call that function.
        self.env["LSAN_OPTIONS"] = f"fast_unwind_on_malloc=0:print_suppressions=0:suppressions={self.write('known', 'leak:git_config_foreach_match')}"
        for name, option in (("shallow", "--depth=2"), ("partial", "--filter=blob:none")):
            self.history.git("clone", "-q", option, f"file://{self.history.folder}", self.folder / name)
            message = self.refused("commits", f"{ids[0]}..HEAD", "--repo", name, "--command", self.command)
            self.assertRegex(message, "git -C .*fetch")
            subprocess.run(message.splitlines()[-1], shell=True, cwd=self.folder, check=True, capture_output=True)
            self.assertEqual(self.culprits(ids[0], repo=name), [ids[5]])

    def test_a_flaky_failure(self):
        ids = self.line(16, {11: {"error": UNDECLARED % "x"}})
        self.command = f'[ $(($(echo >> {self.folder}/runs; wc -l < {self.folder}/runs) % 2)) = 0 ] || exit 0; ' + self.command
        self.assertEqual(self.culprits(ids[0], "--flaky"), [ids[11]])

    def test_a_broken_machine_blames_no_commit(self):
        ids = self.line(16, {4: {"error": "cc: error: No space left on device\n"}, 12: {"error": UNDECLARED % "x"}})
        result = self.hunt(ids[0], status=3)
        self.assertEqual([each.get("commit") for each in result["findings"]], [None] * len(result["findings"]))

    def test_untracked_inputs_are_carried_and_untracked_outputs_made_again(self):
        ids = self.line(7, {0: {"Makefile": "made: error extra\n\tcat error extra > made\n", "error": ""}, 3: {"error": UNDECLARED % "x"}})
        self.write("repo/extra", "")
        self.command = "test -e extra && make -s && cat made && test ! -s made"
        subprocess.run(self.command, shell=True, cwd=self.folder / "repo", capture_output=True)
        result = self.hunt(ids[0])
        self.assertEqual(result["findings"][0]["commit"], ids[3])
        self.assertIn("extra, made", result["notes"][0])

    def test_what_a_killed_probe_left_half_written_is_not_trusted(self):
        ids = self.line(9, {0: {"error": ""}, 2: {"error": UNDECLARED % "x"}})
        hang = f"[ $(cat step) != 4 ] || [ -e {self.folder}/hung ] || {{ : > made; touch {self.folder}/hung; sleep 600; }}"
        self.command = f"{hang}; [ made -nt error ] || cat error > made; cat made; test ! -s made"
        run = self.start("commits", f"{ids[0]}..HEAD", "--repo", "repo", "--command", self.command)
        wait_for((self.folder / "hung").exists)
        os.kill(run.pid, signal.SIGKILL)
        run.communicate()
        self.assertEqual(self.culprits(ids[0]), [ids[2]])

    def test_at_stands_for_head_and_a_missing_script_is_refused(self):
        ids = self.line(4, {2: {"error": UNDECLARED % "x"}})
        self.assertEqual(self.culprits("@~3"), [ids[2]])
        self.assertIn("./chek.sh", self.refused("commits", "@^..@", "--repo", "repo", "--command", "./chek.sh"))

    def test_bad_ranges(self):
        self.line(3, {})
        for words, remedy in ((["HEAD"], r"\.\."), (["nowhere..HEAD"], "nowhere"), (["HEAD..HEAD"], "both ends"), (["HEAD..HEAD~2"], "swap|ancestor|older")):
            self.assertRegex(self.refused("commits", *words, "--repo", "repo", "--command", "true"), remedy)


class Suites(Case):
    def setUp(self):
        super().setUp()
        self.suite = Sample(self.folder, ["event", "image", "queue"])
        self.history = self.repository("suite")

    def test_each_failure_is_traced_by_building_only_what_fails(self):
        changes = {3: ("late", "crash", CRASH), 6: ("image", "bad", undeclared("x")), 8: ("event", "twin", "int twin = 1;"),
                   10: ("queue", "twin", "int twin = 2;")}
        ids = []
        for number in range(13):
            if number in changes:
                self.suite.add(*changes[number])
            self.suite.put("notes", str(number))
            ids.append(self.history.commit())
        result = self.result("commits", f"{ids[0]}..HEAD", *self.suite.words("-j2"), status=0)
        self.assertEqual({each["class"]: each["commit"] for each in result["findings"]},
                         {"compiler-crash": ids[3], "compile-error": ids[6], "link-duplicate": ids[10]})
        self.assertLessEqual(self.suite.take_compiles().count("image/basic"), 1)
        for finding in result["findings"]:
            self.assertNotEqual(subprocess.run([self.folder / finding["reproduce"]], capture_output=True).returncode, 0)

    def test_a_failure_is_followed_through_the_renaming_of_its_source(self):
        ids = [self.history.commit(), self.history.commit(), self.history.commit({"tests/image/old.c": undeclared("x")}), self.history.commit()]
        self.history.git("mv", "tests/image/old.c", "tests/image/new.c")
        self.history.commit()
        self.history.commit()
        result = self.result("commits", f"{ids[0]}..HEAD", *self.suite.words(), status=0)
        self.assertEqual([each["commit"] for each in result["findings"]], [ids[2]])

    def culprits(self, good, *options):
        return [each["commit"] for each in self.result("commits", f"{good}..HEAD", *self.suite.words(*options), status=0)["findings"]]

    def test_a_crash_is_followed_to_another_category_and_a_move_is_no_fix(self):
        ids = [self.history.commit(), self.history.commit({"tests/image/old.c": CRASH}), self.history.commit()]
        self.history.git("mv", "tests/image/old.c", "tests/queue/new.c")
        self.history.commit()
        self.assertEqual(self.culprits(ids[0]), [ids[1]])
        fix = self.history.commit({"tests/queue/new.c": ""})
        self.assertEqual(self.culprits(ids[1], "--find-fix"), [fix])

    def test_an_early_probe_of_a_compile_configures_no_other_category(self):
        self.suite.put("tests/queue/CMakeLists.txt", f'category()\nif(TARGET test_queue)\n  file(APPEND {self.folder}/configured x)\nendif()\n')
        ids = [self.history.commit({"tests/image/x.c": f"int a{number};" + undeclared("q") * (number > 40)}) for number in range(64)]
        result = self.result("commits", f"{ids[0]}..HEAD", *self.suite.words("-j1"), status=0)
        self.assertEqual(result["findings"][0]["commit"], ids[41])
        whole = len((self.folder / "configured").read_text())
        self.assertGreaterEqual(whole, 3, "the bad end, the culprit and its parent are configured whole")
        self.assertLess(whole, len(result["probes"]))

    def test_a_new_user_of_a_broken_header_is_innocent(self):
        good = self.history.commit({"tests/image/old.c": '#include "shared.h"\n', "tests/image/shared.h": ""})
        guilty = self.history.commit({"tests/image/shared.h": undeclared("x")})
        self.history.commit({"tests/image/a_new.c": '#include "shared.h"\n'})
        self.assertEqual(self.culprits(good, "-j1"), [guilty])

    def test_all_errors_traces_each_source_of_a_category(self):
        ids = [self.history.commit(files) for files in ({}, {"tests/image/y.c": undeclared("y")}, {}, {"tests/image/x.c": undeclared("x")})]
        self.assertCountEqual(self.culprits(ids[0], "--all-errors"), [ids[1], ids[3]])

    def test_crossed_probes_say_which_side_moved(self):
        self.suite.add("queue", "new", "#ifdef NEW\n#error new compiler\n#endif\n")
        good = self.history.commit()
        self.suite.add("image", "bad", undeclared("x"))
        self.history.commit()
        for name, flags in (("old", ""), ("new", "-DNEW")):
            self.suite.write_compiler(flags=flags, path=self.folder / name / "bin/cc")
        result = self.result("commits", f"{good}..HEAD", "-S", "suite", "--crossed", "old,new", "--",
                             "-DCMAKE_C_COMPILER={toolchain}/bin/cc", status=0)
        self.assertEqual({each["categories"][0]: each["blame"] for each in result["findings"]}, {"image": "suite", "queue": "compiler"})
        self.assertIn("The compiler brought it", self.ctsbisect("report", status=0).stdout)


class Compilers(Hunt):
    def test_toolchains_are_built_once(self):
        ids = self.line(12, {0: {"cc": "#!/bin/sh\n"}, 7: {"cc": f"#!/bin/sh\necho \"{UNDECLARED % 'x'}\"; exit 1\n"}})
        self.command = "{toolchain}/cc"
        recipe = f'echo >> {self.folder}/builds; install cc "$CTSBISECT_PREFIX"'
        self.assertEqual(self.culprits(ids[0], "--toolchain-build", recipe), [ids[7]])
        builds = (self.folder / "builds").read_text()
        self.assertLessEqual(len(builds), 6)
        self.assertEqual(self.culprits(ids[0], "--toolchain-build", recipe), [ids[7]])
        self.assertEqual((self.folder / "builds").read_text(), builds)

    def test_a_recipe_that_was_killed_is_no_verdict_and_an_edited_one_is_run_again(self):
        ids = self.line(6, {0: {"error": ""}, 2: {"error": UNDECLARED % "x"}})
        self.command = "cat {toolchain}/error; test ! -s {toolchain}/error"
        install = 'cp error "$CTSBISECT_PREFIX"'
        script = self.write("build.sh", f"#!/bin/sh\n[ $(cat step) != 2 ] || ! rm {self.write('short', '')} || kill -9 $$\n{install}\n", executable=True)
        self.assertIn("machine", self.hunt(ids[0], "--toolchain-build", f"nice {script}", status=3)["reason"])
        self.assertEqual(self.culprits(ids[0], "--toolchain-build", f"nice {script}"), [ids[2]])
        script.write_text(f"#!/bin/sh\n[ $(cat step) != 2 ] || : > error\n{install}\n")
        self.assertEqual(self.culprits(ids[0], "--toolchain-build", f"nice {script}"), [ids[3]])

    def test_a_compile_that_was_killed_for_memory_is_retried(self):
        ids = self.line(4, {0: {"error": ""}, 2: {"error": UNDECLARED % "x"}})
        self.command = "cat {toolchain}/error; test ! -s {toolchain}/error"
        recipe = (f'if mkdir {self.folder}/once; then echo "g++: fatal error: Killed signal terminated program cc1plus"; exit 2; fi; '
                  'cp error "$CTSBISECT_PREFIX"')
        self.assertEqual(self.culprits(ids[0], "--toolchain-build", recipe), [ids[2]])

    def test_nightlies_with_probes_cancelled_on_the_way(self):
        suite = Sample(self.folder, ["event", "image"])
        suite.add("image", "crash", f"#ifdef NEW\n{CRASH}#endif\n")
        days = [f"night {day}" for day in range(10)]
        for number, day in enumerate(days):
            suite.write_compiler(flags="-DNEW" * (number >= 6), path=self.folder / day / "bin/cc")
        result = self.result("toolchains", *days, "-S", "suite", "-j3", "--", "-DCMAKE_C_COMPILER={toolchain}/bin/cc", status=0)
        self.assertEqual([each["toolchain"] for each in result["findings"]], ["night 6"])

    def test_real_releases_of_clang(self):
        if not shutil.which("/usr/lib/llvm-15/bin/clang++"):
            self.skipTest("needs Debian's clang-15")
        source = self.write("slot.cpp", "struct slot { consteval slot(int) {} }; consteval int doubled(int n) { return 2 * n; }\n"
                                        "slot left(doubled(1)); slot right(doubled(2));\n")
        result = self.result("toolchains", "/usr/lib/llvm-14", "/usr/lib/llvm-15", "--command",
                             f"{{toolchain}}/bin/clang++ -std=c++20 -fno-crash-diagnostics -c {source} -o /dev/null", status=0)
        self.assertEqual([(each["class"], each["toolchain"]) for each in result["findings"]], [("compiler-crash", "/usr/lib/llvm-15")])
