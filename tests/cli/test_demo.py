"""examples/story, through ptxas and through the host linker."""
import os
import subprocess
from pathlib import Path

from harness import PROGRAM, ROOT, Case, failing_sets, needs

COMPILES = {"image": "compile-error", "stream": "compile-error", "reduction": "compiler-crash"}


class Demo(Case):
    def demo(self, links):
        done = subprocess.run([ROOT / "examples/story/categories", PROGRAM, self.folder / "demo"], env=self.env,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        result = self.result("report", cwd=self.folder / "demo", status=0)
        self.assertEqual(failing_sets(result), {**COMPILES, **links})
        self.assertEqual((len(result["exclude"]), result["verified"]), (5, True))
        self.assertIn("__spirv_AtomicIAdd(unsigned long long*", done.stdout)
        return done.stdout

    @needs("ptxas")
    def test_with_ptxas(self):
        self.demo({"atomic": "ptxas-unresolved-extern", "accessor+accessor_legacy": "ptxas-resource-limit"})

    def test_two_nights_end_on_the_commit_and_its_bug_report(self):
        done = subprocess.run([ROOT / "examples/story/nights", PROGRAM, self.folder], env=self.env,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        [found] = self.result("report", status=0)["findings"]
        self.assertEqual(found["culprit"]["subject"], "atomic: test 64-bit additions")
        report = (self.folder / found["bundle"] / "ISSUE.md").read_text()
        self.assertIn(found["commit"], report)
        self.assertTrue(done.stdout.endswith(report))

    def test_without_ptxas(self):
        tools = self.folder / "bin"
        tools.mkdir()
        for folder in filter(Path.is_dir, map(Path, self.env["PATH"].split(os.pathsep))):
            for tool in folder.iterdir():
                if tool.name != "ptxas" and not (tools / tool.name).is_symlink():
                    (tools / tool.name).symlink_to(tool.absolute())
        self.env["PATH"] = str(tools)
        said = self.demo({"atomic": "link-undefined", "accessor+accessor_legacy": "link-error"})
        self.assertIn("ptxas is not on PATH", said)
