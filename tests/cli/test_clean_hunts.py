"""A hunt gives the answer that a clean checkout and build of each commit would give."""
import os
import random
import subprocess

from drawn_history import DrawnHistory
from harness import Case
from sample import Sample, test, undeclared

ERROR = "a.c:1:1: error: use of undeclared identifier 'x'\n"


def culprits(result):
    return [finding["commit"] for finding in result["findings"]]


class Drawn(Case):
    def test_drawn_histories_against_a_clean_build_of_each_commit(self):
        """HISTORIES=200 draws more of them."""
        first = int(os.environ.get("FIRST_HISTORY", 0))
        for seed in range(first, first + int(os.environ.get("HISTORIES", len(DrawnHistory.BREAKAGES)))):
            with self.subTest(seed=seed):
                drawn = DrawnHistory(self.repository(str(seed)), random.Random(seed), seed)
                result = self.result("commits", f"{drawn.ids[0]}..HEAD", "--run", "--state", f"state{seed}",
                                     *drawn.suite_words(self.folder / f"build{seed}"), status=0)
                self.assertEqual(set(culprits(result)), {drawn.first_to_fail(self.folder / "clean")}, drawn.breakage)


class Commands(Case):
    def setUp(self):
        super().setUp()
        self.history = self.repository("repo")

    def line(self, count, guilty, first=None):
        self.history.commit(first)
        return [self.history.commit({"step": str(at), "error": ERROR * (at >= guilty)}) for at in range(count)]

    def hunt(self, good, command, *options, status=0, **how):
        return self.result("commits", f"{good}..HEAD", "--repo", self.history.folder, "--command", command, *options,
                           status=status, **how)

    def test_what_an_earlier_probe_built_does_not_decide(self):
        ids = self.line(16, 11)
        result = self.hunt(ids[0], "test -s made || cp error made; cat made; test ! -s made")
        self.assertEqual(culprits(result), [ids[11]])
        self.assertIn("disagreed", " ".join(result["notes"]))

    def test_good_is_probed_only_if_nothing_else_passes(self):
        ids = self.line(16, 9)
        probes = self.hunt(ids[0], "cat error; test ! -s error")["probes"]
        self.assertNotIn(ids[0], [probe["candidate"] for probe in probes])
        self.assertLessEqual(len(probes), 5)

    def test_a_resumed_hunt_notices_that_an_outside_input_has_changed(self):
        ids = self.line(32, 0)
        limit = self.write("limit", "20")
        command = (f"echo >> {self.folder}/runs; "
                   f"[ $(wc -l < {self.folder}/runs) != 4 ] || kill -TERM $(cat {self.folder}/pid); "
                   f"[ $(cat step) -lt $(cat {limit}) ] || {{ cat error; exit 1; }}")
        run = self.start("commits", f"{ids[0]}..HEAD", "--repo", "repo", "--command", command)
        self.write("pid", str(run.pid))
        run.communicate()
        self.assertEqual(run.returncode, 3)
        limit.write_text("7")
        self.assertEqual(culprits(self.hunt(ids[0], command)), [ids[7]])

    def test_a_script_that_changes_to_its_own_folder_sees_the_commit(self):
        ids = self.line(8, 5)
        self.write("repo/helper.sh", "cat error; test ! -s error\n")
        script = self.write("repo/check.sh", '#!/bin/sh\ncd "$(dirname "$0")" && . ./helper.sh\n', executable=True)
        self.assertEqual(culprits(self.hunt(ids[0], f"'{script}'", "--state", "a state's folder")), [ids[5]])

    def test_filters_and_replaced_commits_are_as_git_has_them(self):
        for key, value in ("clean", "base64"), ("smudge", "base64 -d"):
            self.history.git("config", f"filter.coded.{key}", value)
        old = self.line(3, 9, {".gitattributes": "error filter=coded\n"})
        self.history.git("checkout", "-q", "--orphan", "imported")
        ids = self.line(6, 4)
        self.history.git("replace", "--graft", f"{ids[0]}~1", old[-1])
        result = self.hunt(old[0], "cat error; test ! -s error")
        self.assertEqual((culprits(result), result["findings"][0]["class"]), ([ids[4]], "compile-error"))

    def test_a_submodule_that_is_not_cloned_is_blamed_on_no_commit(self):
        inner = self.repository("inner")
        inner.commit({"x.h": ""})
        good = self.history.commit()
        self.history.git("-c", "protocol.file.allow=always", "submodule", "add", inner.folder, "lib")
        self.history.commit()
        self.history.git("clone", "-q", ".", self.folder / "clone")
        message = self.refused("commits", f"{good}..HEAD", "--repo", "clone",
                               "--command", "! test -d lib || cat lib/x.h")
        self.assertIn("submodule update --init", message)


class Suites(Case):
    def setUp(self):
        super().setUp()
        self.suite = Sample(self.folder, ["event", "image"], combined=False)
        self.history = self.repository("suite")

    def test_a_failing_test_is_followed_through_the_renaming_of_its_category(self):
        ids = [self.history.commit(files) for files in ({}, {}, {"tests/image/basic.c": test("abort();")}, {})]
        self.history.git("mv", "tests/image", "tests/picture")
        self.history.commit()
        self.history.commit()
        self.assertEqual(culprits(self.result("commits", f"{ids[0]}..HEAD", *self.suite.words("--run"), status=0)),
                         [ids[2]])

    def test_the_answer_names_the_users_file_and_not_its_private_copy(self):
        ids = [self.history.commit(files) for files in ({}, {"tests/image/basic.c": "int a = b;\n"})]
        finding, = self.result("commits", f"{ids[0]}..HEAD", *self.suite.words(), status=0)["findings"]
        place = f"{self.history.folder}/tests/image/basic.c:1:9"
        self.assertEqual((finding["location"], finding["message"][:len(place)]), (place, place))

    def test_a_pass_for_one_failure_is_not_shown_as_a_pass_for_both(self):
        changes = [{}, {"tests/event/basic.c": "int a = b;\n"}, {}, {"tests/image/basic.c": "int c = d;\n"}]
        ids = [self.history.commit(files) for files in changes]
        probes = self.result("commits", f"{ids[0]}..HEAD", *self.suite.words("-j1"), status=0)["probes"]
        self.assertEqual({each["note"] for each in probes if (each["candidate"], each["outcome"]) == (ids[2], "pass")},
                         {"tried for 1 of 2 failures"})

    def test_a_failure_that_is_measured_as_flaky_is_searched_as_flaky(self):
        body = (f'FILE *f = fopen("{self.folder}/runs", "a"); long n = ftell(f); fputc(46, f); fclose(f);'
                "if (n % 2 == 0) abort();")
        ids = [self.history.commit({"tests/image/basic.c": test(body * (at > 1)) + f"/* {at} */"}) for at in range(5)]
        result = self.result("commits", f"{ids[0]}..HEAD", *self.suite.words("--run", "-j1"), status=0)
        self.assertEqual(culprits(result), [ids[2]])
        self.assertIn("--flaky", " ".join(result["notes"]))

    def test_a_build_passes_on_what_was_chosen_and_its_outputs_stay_untouched(self):
        top = (self.suite.source / "CMakeLists.txt").read_text().replace("${CMAKE_BINARY_DIR}/bin", "${PROGRAMS}")
        top = top.replace("project(sample C)", 'project(sample C)\noption(FAST "" OFF)\n'
                                               'set(PROGRAMS "" CACHE PATH "")\n'
                                               "add_compile_definitions(FAST_${FAST})")
        ids = [self.history.commit({".gitignore": "made\n", "CMakeLists.txt": top}), self.history.commit(),
               self.history.commit({"tests/image/x.c": f"#ifdef FAST_ON\n{undeclared('x')}#endif\n"}),
               self.history.commit()]
        made = self.suite.source / "made"
        build = self.suite.configure(self.folder / "build", "-DFAST=ON", f"-DPROGRAMS={made}")
        subprocess.run(["ninja", "-C", build, "test_event"], check=True, capture_output=True)
        before = {path: path.stat().st_mtime_ns for path in made.iterdir()}
        self.assertEqual(culprits(self.result("commits", f"{ids[0]}..HEAD", "-B", build, status=0)), [ids[2]])
        self.assertEqual({path: path.stat().st_mtime_ns for path in made.iterdir()}, before)

    def test_an_initial_cache_counts_as_chosen_where_the_project_reads_it(self):
        top = (self.suite.source / "CMakeLists.txt").read_text()
        top = top.replace("project(sample C)", "project(sample C)\nadd_compile_definitions(STRICT_${STRICT})")
        ids = [self.history.commit({"CMakeLists.txt": top}),
               self.history.commit({"tests/image/x.c": f"#ifdef STRICT_ON\n{undeclared('x')}#endif\n"}),
               self.history.commit({"tests/image/x.c": undeclared("x")})]
        initial = self.write("initial.cmake", 'set(STRICT ON CACHE BOOL "")\nset(UNREAD ON CACHE BOOL "")\n')
        build = self.suite.configure(self.folder / "build", "-C", initial)
        self.assertEqual(culprits(self.result("commits", f"{ids[0]}..HEAD", "-B", build, status=0)), [ids[1]])
        caches = "".join(path.read_text() for path in (self.folder / ".ctsbisect").rglob("CMakeCache.txt"))
        self.assertEqual(("STRICT" in caches, "UNREAD" in caches), (True, False))

    def test_an_initial_cache_in_the_repository_is_each_commits_own(self):
        self.suite.add("image", "x", "#if LEVEL > 1\n#error too high\n#endif\n")
        ids = [self.history.commit({"ci.cmake": f'set(CMAKE_C_FLAGS -DLEVEL={day} CACHE STRING "")\n'})
               for day in range(4)]
        result = self.result("commits", f"{ids[0]}..HEAD", *self.suite.words(), "-C", "suite/ci.cmake", status=0)
        self.assertEqual(culprits(result), [ids[2]])

    def test_a_path_that_enters_the_repository_through_a_link_is_moved_too(self):
        self.suite.add("image", "x", "#include <limit.h>\n")
        ids = [self.history.commit({"lib/include/limit.h": "#error too low\n" * (day > 1)}) for day in range(4)]
        (self.folder / "link").symlink_to(self.suite.source / "lib")
        build = self.suite.configure(self.folder / "build", f"-DCMAKE_C_FLAGS=-O1 -I{self.folder}/link/include")
        self.assertEqual(culprits(self.result("commits", f"{ids[0]}..HEAD", "-B", build, status=0)), [ids[2]])

    def test_a_file_that_the_assembler_embeds_is_each_commits_own(self):
        self.suite.add("image", "basic", '__asm__(".data\\nblob: .incbin \\"blob\\"\\n.text"); extern char blob[];\n'
                                         + test("return *blob != 'y';"))
        self.suite.put("tests/image/CMakeLists.txt", "include_directories(.)\ncategory()\n")
        ids = [self.history.commit({"tests/image/blob": "y" if day < 2 else "n"}) for day in range(4)]
        result = self.result("commits", f"{ids[0]}..HEAD", *self.suite.words("--run"), status=0)
        self.assertEqual(culprits(result), [ids[2]])

    def test_a_build_passes_on_the_words_of_its_compiler(self):
        ids = [self.history.commit(), self.history.commit({"tests/image/x.c": undeclared("x")}), self.history.commit()]
        self.env["CC"] = "ccache cc"
        subprocess.run(["cmake", "-GNinja", "-S", self.suite.source, "-B", self.folder / "build",
                        "-DCMAKE_C_COMPILER_WORKS=1"], check=True, capture_output=True, env=self.env)
        self.assertEqual(culprits(self.result("commits", f"{ids[0]}..HEAD", "-B", "build", status=0)), [ids[1]])
