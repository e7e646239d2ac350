"""The GitHub action's step, run as the runner would run it."""
import re
import shutil
import signal
import subprocess
from pathlib import Path

from harness import PROGRAM, ROOT, Case, needs, wait_for
from sample import Sample, test

ACTION = (ROOT / "action.yml").read_text()


class Action(Case):
    def step(self, status, meanwhile=lambda step: None, **inputs):
        """Returns the log and the outputs."""
        defaults = dict(re.findall(r'^  (\w+):\n    description: .*\n    default: "(.*)"$', ACTION, re.M))
        given = {**defaults, "program": PROGRAM, **inputs}
        env = {variable: given[name] for variable, name in re.findall(r"(\w+): \$\{\{ inputs\.(\w+) \}\}", ACTION)}
        outputs = self.write("runner/outputs", "")
        env.update(GITHUB_ACTION_PATH=str(ROOT), RUNNER_TEMP=str(outputs.parent), GITHUB_OUTPUT=str(outputs),
                   GITHUB_STEP_SUMMARY=str(self.write("runner/summary", "")))
        [script] = re.findall(r"^      run: (.*)$", ACTION, re.M)
        self.assertNotIn("${{", script)
        with subprocess.Popen(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder, env={**self.env, **env},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as step:
            meanwhile(step)
            log = step.communicate()[0]
        self.assertEqual(step.returncode, status, log)
        return log, dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    def test_it_updates_the_file_and_reports(self):
        sample = Sample(self.folder, ["buffer", "usm"])
        sample.add("usm", "bad", "#error ::warning::planted\n")
        inputs = {"file": "a $(touch planted) b", "build": str(sample.configure(self.folder / "build")),
                  "budget": "5m", "arguments": " --only=buffer,usm \r\n\n-j1\n"}
        self.assertEqual(self.step(1, check="True", **inputs)[1]["changed"], "true")
        log, outputs = self.step(0, **inputs)
        self.assertEqual((outputs["status"], outputs["changed"]), ("isolated", "true"))
        self.assertTrue((self.folder / inputs["file"]).read_text().endswith("\nusm\n"))
        self.assertFalse((self.folder / "planted").exists())
        self.assertIn("usm", (self.folder / "runner/summary").read_text())
        self.assertTrue(Path(outputs["reports"], "report.html").exists())
        obeyed = re.sub(r"::stop-commands::(\w+)\n.*?\n::\1::\n", "", log, flags=re.S).splitlines()
        self.assertRegex(obeyed[0], r"^::(error|warning) .*file=.*bad\.c")
        self.assertEqual(self.step(0, **inputs)[1]["changed"], "false")

    def test_the_workflow_stages_every_file_that_changed(self):
        repository = self.repository(".")
        sample = Sample(self.folder, ["buffer", "usm", "queue"], combined=False)
        sample.add("usm", "bad", "#error planted\n")
        sample.add("queue", "basic", test("return 1;"))
        outputs = self.step(0, file='run "[a]"', build=str(sample.configure(self.folder / "build")), run="true",
                            arguments="--compile-exclude=compile.filter")[1]
        [add] = re.findall(r"git .* add .*", (ROOT / "examples/nightly.yml").read_text())
        subprocess.run(add, shell=True, cwd=self.folder, env={**self.env, "REPORTS": outputs["reports"]}, check=True)
        self.assertEqual(repository.git("ls-files", "-z").split("\0"), ["compile.filter", 'run "[a]"', ""])

    def test_gate_and_triage(self):
        self.write("list", "")
        self.write("bin/test_a", "#!/bin/sh\n", executable=True)
        inputs = {"file": "list", "arguments": "--binaries=bin"}
        self.assertEqual(self.step(0, mode="triage", **inputs)[1]["status"], "clean")
        self.write("bin/test_a", "#!/bin/sh\nexit 1\n")
        self.assertEqual(self.step(1, mode="gate", **inputs)[1]["changed"], "false")
        reports = Path(self.step(1, mode="triage", **inputs)[1]["reports"])
        self.assertIn("1 failing", (reports / "history.html").read_text())
        self.assertIn("last_good", (reports / "result.json").read_text())
        self.assertTrue((self.folder / "runner/ctsbisect-history/ctsbisect/history.db").exists())

    def test_a_cancelled_step_ends_with_its_summary(self):
        def cancel(step):
            wait_for((self.folder / "started").exists)
            step.send_signal(signal.SIGINT)

        self.write("bin/test_slow", f"#!/bin/sh\ntouch {self.folder}/started; exec sleep 100\n", executable=True)
        self.assertEqual(self.step(3, cancel, file="list", arguments="--binaries=bin")[1]["status"], "inconclusive")
        self.assertIn("interrupted", (self.folder / "runner/summary").read_text())

    def test_bad_inputs_fail_the_step(self):
        self.assertIn("must be true or false", self.step(2, file="filter", run="yes")[0])
        self.assertIn("exclude, gate or triage", self.step(2, file="filter", mode="clean")[0])
        log, outputs = self.step(2, file="filter", build="absent")
        self.assertRegex(log, r"absent(.|\n)*\n::error::")
        self.assertEqual(outputs, {})

    @needs("actionlint")
    def test_the_example_workflow_passes_actionlint(self):
        subprocess.run(["git", "init", "-q", self.folder], check=True)
        shutil.copy(ROOT / "examples/nightly.yml", self.write(".github/workflows/nightly.yml", ""))
        self.write("tools/ctsbisect/action.yml", ACTION)
        done = subprocess.run(["actionlint"], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
