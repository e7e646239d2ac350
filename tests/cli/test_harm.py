"""What a run must not do to its user: leak, hide files from backups, or fill the disk."""
import subprocess

from harness import PROGRAM, Case


class Harm(Case):
    def test_secrets_stay_in_the_state_folder_for_its_owner(self):
        self.env["ONEAPI_MIRROR"] = "https://ci:hunter2@mirror.invalid/"
        self.write("bin/test_a", '#!/bin/sh\necho "a.c:1:1: error: refused $CI_TOKEN"; exit 1\n', executable=True)
        self.write("bin/test_b", "#!/bin/sh\n", executable=True)
        reports = [f"--{name}=out/{name}" for name in ("json", "junit", "markdown", "html", "github")]
        done = self.ctsbisect("exclude", "out/list", "--binaries", "bin", "--env", "CI_TOKEN=hunter1", *reports,
                              status=0)
        shared = done.stdout + done.stderr + "".join(path.read_text() for path in (self.folder / "out").iterdir())
        self.assertIn("refused ***", shared)
        self.assertNotIn("hunter", shared)
        saved = self.folder / ".ctsbisect/results/exclude.json"
        self.assertIn("CI_TOKEN=hunter1", saved.read_text())
        for path in saved, self.folder / ".ctsbisect/logs", self.folder / ".ctsbisect/journal.jsonl":
            self.assertEqual(path.stat().st_mode & 0o077, 0, path)

    def test_secrets_of_a_build_and_of_its_tests_leave_no_part_behind(self):
        self.write("s/CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
            project(p NONE)
            enable_testing()
            add_test(NAME variable COMMAND sh -c "echo error: variable $API_TOKEN; exit 1")
            set_tests_properties(variable PROPERTIES ENVIRONMENT API_TOKEN=hunterA111)
            add_test(NAME argument COMMAND sh -c "echo error: argument $1; exit 1" --password hunterB222)
            add_test(NAME cached COMMAND sh -c "head -c1 /dev/zero; echo; echo error: cached ${CI_KEY}; exit 1")""")
        subprocess.run(["cmake", "-GNinja", "-Ss", "-Bb", "-DCI_KEY=hunterC333"],
                       cwd=self.folder, check=True, capture_output=True)
        self.ctsbisect("exclude", "out/list", "-B", "b", "--run", "--json", "out/json",
                       "--history", "out/history", status=0)
        self.ctsbisect("report", "--html", "out/html", "--logs", "out/logs", status=0)
        subprocess.run("ctest --test-dir b --output-on-failure > job.log",
                       shell=True, cwd=self.folder, capture_output=True)
        self.ctsbisect("exclude", "out/from-log", "-B", "b", "--from", "job.log",
                       "--json", "out/from-log.json", status=0)
        self.assertEqual((self.folder / "out/from-log").read_text().count("***"), 3)
        shared = b"".join(path.read_bytes() for path in (self.folder / "out").rglob("*") if path.is_file())
        self.assertEqual(len(list((self.folder / "out/logs").iterdir())), 3)
        for name in (b"variable", b"argument", b"cached"):
            self.assertIn(name + b" ***", shared)
        self.assertNotIn(b"hunter", shared)

    def test_a_secret_is_masked_wherever_it_lies_in_a_long_log(self):
        self.env["CI_TOKEN"] = secret = "hunter" + "9" * 1000
        self.write("job.log", f"{secret}\n" * 3000 + f"a.c:1:1: error: refused {secret}\n")
        finding, = self.result("classify", "job.log", status=1)["findings"]
        self.assertEqual((finding["message"], finding["line"]), ("a.c:1:1: error: refused ***", 3001))
        self.assertNotIn("hunter", str(finding))

    def test_only_a_folder_that_is_all_ours_is_hidden_from_backups(self):
        self.ctsbisect("categories", "--command", "true", "--state", "state", status=0)
        self.assertTrue((self.folder / "state/CACHEDIR.TAG").exists())
        self.write("state/thesis.tex", "three years")
        self.ctsbisect("categories", "--command", "true", "--state", "state", status=0)
        self.assertFalse((self.folder / "state/CACHEDIR.TAG").exists())
        self.ctsbisect("clean", "--state", "state", status=0)
        self.assertEqual([path.name for path in (self.folder / "state").iterdir()], ["thesis.tex"])

    def test_a_probe_that_outgrows_the_state_limit_is_stopped(self):
        history = self.repository("repo")
        good = history.commit()
        history.commit()
        result = self.result("commits", f"{good}..HEAD", "--repo", "repo", "--max-state-size", "1M",
                             "--command", "head -c 3000000 /dev/zero > big; sleep 600", status=3)
        self.assertIn("--max-state-size", result["reason"])

    def test_closed_streams_are_not_reused(self):
        command = '"$0" categories --command true --json r.json <&- >&- 2>&-'
        done = subprocess.run(["sh", "-c", command, PROGRAM], cwd=self.folder)
        self.assertIn(done.returncode, range(4))
        self.assertIn('"clean"', (self.folder / "r.json").read_text())

    def test_a_name_in_an_error_stays_text(self):
        self.assertNotRegex(self.refused("list", "--binaries", "x\n::error::forged \033[2J"), "(?m)^::|\033")
