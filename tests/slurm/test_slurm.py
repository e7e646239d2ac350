"""--slurm on a real cluster gives the answers of a local run, whatever happens to its jobs."""
import json
import signal
import subprocess

from cluster import Cluster
from harness import PROGRAM, Case, failing_sets, wait_for
from sample import CRASH, Sample, test, undeclared

NOTE_NODE = 'echo "$SLURMD_NODENAME" >> {folder}/nodes'


def answer(result):
    return (result["status"], result["exclude"], result["verified"],
            [(each["signature"], each["categories"], each.get("commit")) for each in result["findings"]])


class OnACluster(Case):
    def setUp(self):
        super().setUp()
        self.cluster = Cluster(self.folder / "cluster")
        self.addCleanup(self.cluster.stop)
        self.cluster.start()
        self.env = self.cluster.env
        self.note_node = NOTE_NODE.format(folder=self.folder)

    def nodes(self):
        path = self.folder / "nodes"
        return path.read_text().split() if path.exists() else []

    def broken_suite(self):
        suite = Sample(self.folder, ["atomic", "buffer", "event", "image", "queue", "usm"])
        suite.write_compiler(before=f'case "$*" in *tests/*) {self.note_node}; sleep 0.2;; esac')
        suite.add("image", "bad", undeclared("x"))
        suite.add("atomic", "crash", CRASH)
        suite.add("event", "twin", "int twin = 1;")
        suite.add("queue", "twin", "int twin = 2;")
        suite.add("usm", "basic", test("abort();"))
        return ["categories", *suite.words("--run")]

    def broken_history(self):
        history = self.repository("repo")
        ids = [history.commit({"value": str(number)}) for number in range(200)]
        command = f'{self.note_node}; sleep 1; test "$(cat value)" -lt 77 || {{ echo "error: too large"; exit 1; }}'
        return ["commits", f"{ids[0]}..HEAD", "--repo", "repo", "--command", command]

    def compare(self, words, status, disturb=None):
        local = self.result(words[0], "--state", "local", "-j4", *words[1:], status=status)
        self.assertEqual(self.nodes(), [])
        run = self.start(words[0], "--slurm", "--workers", 4, "--json", "-", *words[1:])
        if disturb:
            wait_for(lambda: self.nodes().count("n1") >= 2 and len(self.nodes()) >= 4)
            disturb()
        out, err = run.communicate(timeout=300)
        self.assertEqual(run.returncode, status, out + err)
        self.assertEqual(answer(json.loads(out)), answer(local))
        self.assertEqual(set(self.nodes()), {"n1", "n2"})
        self.assertEqual(self.cluster.jobs("PENDING"), [])
        return json.loads(out)

    def test_categories(self):
        result = self.compare(self.broken_suite(), 1)
        self.assertEqual(failing_sets(result), {"atomic": "compiler-crash", "image": "compile-error",
                                                "event+queue": "link-duplicate", "usm": "test-crash"})

    def test_categories_with_a_node_lost(self):
        self.compare(self.broken_suite(), 1, lambda: self.cluster.kill("n1"))

    def test_commits(self):
        self.compare(self.broken_history(), 0)

    def test_commits_with_a_node_lost(self):
        self.compare(self.broken_history(), 0, lambda: self.cluster.kill("n1"))

    def test_cancelled_jobs_are_no_verdicts(self):
        result = self.compare(self.broken_history(), 0, lambda: self.cluster.ask("scancel", *self.cluster.jobs()))
        self.assertRegex(" ".join(result["notes"]), "Slurm lost")

    def test_tests_get_arguments_of_their_own(self):
        for name in "abcd":
            self.write(f"bin/test_{name}", f"#!/bin/sh\n{self.note_node}\n", executable=True)
        self.result("categories", "--binaries", "bin", "--slurm=-p build", "--slurm-test", "-p gpu", status=0)
        self.assertEqual(self.nodes(), ["n2"] * 4)
        self.assertIn("--slurm", self.refused("categories", "--binaries", "bin", "--slurm=-p nowhere"))

    def test_steps_inside_an_allocation_share_its_nodes(self):
        """No test ends before all four have started, and the one that fails is then run alone."""
        for name in "abcd":
            self.write(f"bin/test_{name}", f'#!/bin/sh\n{self.note_node}\necho "$SLURM_JOB_ID" >> ../jobs\n'
                       f'while [ $(wc -l < ../nodes) -lt 4 ]; do sleep 0.1; done\n[ {name} != c ]\n', executable=True)
        done = subprocess.run(["salloc", "-N2", "-n4", PROGRAM, "categories", "--binaries", "bin", "--slurm",
                               "--workers", "4", "--test-timeout", "30s", "--json", "-"], cwd=self.folder, env=self.env,
                              text=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertEqual(failing_sets(json.loads(done.stdout)), {"c": "test-failure"})
        self.assertEqual((sorted(self.nodes()[:4]), len(self.nodes())), (["n1", "n1", "n2", "n2"], 5))
        self.assertEqual(len(set((self.folder / "jobs").read_text().split())), 1)

    def test_no_job_outlives_the_controller(self):
        for name in "abcdef":
            self.write(f"bin/test_{name}", f"#!/bin/sh\n{self.note_node}\nsleep 600\n", executable=True)
        for number in (signal.SIGINT, signal.SIGKILL):
            before = len(self.nodes())
            run = self.start("categories", "--binaries", "bin", "--slurm", "--workers", 6)
            wait_for(lambda: len(self.nodes()) == before + 4 and len(self.cluster.jobs()) == 6)
            run.send_signal(number)
            run.communicate()
            wait_for(lambda: not self.cluster.jobs("RUNNING,PENDING,COMPLETING"))
