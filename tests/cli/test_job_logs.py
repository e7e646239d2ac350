"""Starting from the log of a whole CI job, and comparing with what an earlier version made of one."""
import shutil
import subprocess

from harness import ROOT, Case

LOOP = """for program in bin/test_*; do
  echo "##[group]logs/${program#bin/}.log"; "$program" 2>&1; echo "exit code: $?"; echo "##[endgroup]"
done"""
PASSES, CRASHES = "exit 0", "kill -SEGV $$"
FAILS = "echo 'copy...'; echo 'ERROR: wrong size'; echo 'copy FAILED'; exit 1"
NO_DEVICE = "echo 'what(): No device of requested type available.'; exit 1"


class ExcludeFromLog(Case):
    def job(self, **programs):
        for name, script in programs.items():
            self.write(f"bin/test_{name}", f"#!/bin/sh\n{script}\n", executable=True)
        said = subprocess.run(["sh", "-c", LOOP], cwd=self.folder, capture_output=True, text=True).stdout
        shutil.rmtree(self.folder / "bin")
        return self.write("job.log", "".join(f"2026-03-04T05:03:00.1234567Z {line}\r\n" for line in said.splitlines()))

    def entries(self):
        return [line for line in (self.folder / "filter").read_text().splitlines() if not line.startswith("#")]

    def test_failures_are_added_and_nothing_is_removed(self):
        log = self.job(atomic=PASSES, buffer=CRASHES, event="exit 124", stream=PASSES, usm=FAILS)
        self.write("filter", "stream\n")
        self.ctsbisect("exclude", "filter", "--from", log, "--check", status=1)
        self.ctsbisect("exclude", "filter", "--from", "-", input=log.read_text(), status=0)
        self.assertEqual(self.entries(), ["stream", "buffer", "event", "usm"])
        self.ctsbisect("exclude", "filter", "--from", log, "--check", status=0)

    def test_a_broken_machine_excludes_nothing(self):
        self.write("filter", "stream\n")
        for programs in (dict(atomic=PASSES, buffer=CRASHES, usm=NO_DEVICE), dict(a=FAILS, b=FAILS, c=FAILS)):
            self.ctsbisect("exclude", "filter", "--from", self.job(**programs), status=3)
            self.assertEqual(self.entries(), ["stream"])

    def test_a_log_and_a_result_are_not_mixed(self):
        self.ctsbisect("classify", self.job(usm=FAILS), "--json", "result.json", status=1)
        self.assertIn("own", self.refused("exclude", "filter", "--from", "job.log", "--from", "result.json"))


class OlderBaseline(Case):
    """The baseline is what 0.1.0 made of the log. Its signatures and categories are not today's."""
    LOG = (ROOT / "tests/formats/result-1-classify.txt").read_text()

    def news(self, log):
        self.write("today.log", log)
        result = self.result("classify", "today.log", "--baseline", ROOT / "tests/formats/result-1-classify.json",
                             status=1)
        return [finding["categories"] for finding in result["findings"] if finding.get("new")]

    def assert_only_news_is_new(self):
        self.assertEqual(self.news(self.LOG), [])
        self.assertEqual(self.news(self.LOG.replace("clGetDeviceInfo", "clGetPlatformInfo")), [["info/uuid.cpp"]])

    def test_without_its_log(self):
        self.assert_only_news_is_new()

    def test_with_its_log(self):
        self.write("old.log", self.LOG)
        self.assert_only_news_is_new()
