"""Kills, hangs, limits and tools that change: nothing is lost, left running or wrongly blamed."""
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from harness import PROGRAM, Case, failing_sets, needs, wait_for
from sample import Sample, test, undeclared

REJECTS_NEW = "#ifdef NEW\n#error rejected\n#endif\n"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Units(Case):
    def setUp(self):
        super().setUp()
        self.write("units", "".join(f"u{number}\n" for number in range(30)))

    def words(self, before=":"):
        return ["categories", "--units", "units", "--command",
                f'echo >> runs; {before}; ! grep -qx u7 "$CTSBISECT_INCLUDED" || ! grep -qx u21 "$CTSBISECT_INCLUDED"']

    def runs(self):
        return len((self.folder / "runs").read_text())

    def interrupt(self, number):
        """Stops it in its fifth probe, which has a child in a session of its own."""
        words = self.words('[ "$(wc -l < runs)" != 5 ] || { setsid sleep 600 & echo $! > pid.new; mv pid.new pid; wait; }')
        run = self.start(*words)
        wait_for((self.folder / "pid").exists)
        self.assertRegex(self.refused(*words), str(run.pid))
        run.send_signal(number)
        said = run.communicate()[0]
        wait_for(lambda: not is_running((self.folder / "pid").read_text().strip()))
        return words, run.returncode, said

    def test_a_kill_loses_one_probe_and_a_torn_line_nothing(self):
        words, _, _ = self.interrupt(signal.SIGKILL)
        with open(self.folder / ".ctsbisect/journal.jsonl", "a") as journal:
            journal.write('{"sum":"01')
        result = self.result(*words, status=1)
        self.assertEqual((result["findings"][0]["categories"], result.get("notes")), (["u21", "u7"], None))
        self.assertEqual(self.runs(), len(result["probes"]) + 1)

    def test_an_interrupt_says_how_to_go_on_and_damage_is_named(self):
        words, status, said = self.interrupt(signal.SIGINT)
        self.assertEqual(status, 3)
        self.assertIn("Go on from here", said)
        journal = self.folder / ".ctsbisect/journal.jsonl"
        journal.write_text(journal.read_text().replace('"outcome":"fail"', '"outcome":"pass"', 1))
        result = self.result(*words, status=1)
        self.assertEqual(result["findings"][0]["categories"], ["u21", "u7"])
        self.assertIn("damaged", result["notes"][0])

    def test_a_budget_ends_with_an_unverified_answer(self):
        result = self.result(*self.words('[ "$(wc -l < runs)" -lt 4 ] || sleep 600'), "--budget", "2s", status=3)
        self.assertEqual((result["verified"], result["reason"]), (False, "the budget was spent"))

    def test_shards_verify_nothing_between_them(self):
        for shard in (1, 2):
            self.ctsbisect("categories", "--units", "units", "--command", "true", "--shard", f"{shard}/2", "--json", f"{shard}.json", status=0)
        self.assertFalse(self.result("report", "1.json", "2.json", status=0)["verified"])

    def test_a_list_goes_neither_over_the_units_nor_into_a_pipe(self):
        self.assertIn("overwrite", self.refused(*self.words(), "-o", "units"))
        os.mkfifo(self.folder / "pipe")
        self.assertIn("pipe", self.refused("exclude", "pipe", *self.words()[1:]))

    def test_endless_output_keeps_its_head_and_tail(self):
        self.write("bin/test_noisy", "#!/bin/sh\necho first\nexec yes more\n", executable=True)
        finding, = self.result("categories", "--binaries", "bin", "--test-timeout", "0.5s", "--max-log-size", "64K", status=1)["findings"]
        log = (self.folder / finding["log"]).read_text()
        self.assertEqual((finding["class"], log[:6]), ("timeout", "first\n"))
        self.assertLess(len(log), 66 << 10)

    def test_clean_spares_what_it_did_not_make(self):
        self.ctsbisect(*self.words(), status=1)
        self.assertIn("ctsbisect clean", self.refused(*self.words(), "--max-state-size", "1K"))
        self.write(".ctsbisect/mine", "")
        (self.folder / ".ctsbisect/work/link").symlink_to(self.folder)
        self.ctsbisect("clean", status=0)
        self.assertEqual(os.listdir(self.folder / ".ctsbisect"), ["mine"])
        self.assertIn("no state folder", self.refused("clean", "--state", "."))
        self.assertTrue((self.folder / "units").exists())

    def test_names_stay_data(self):
        name = "a b'\"$(touch ran)`touch ran`"
        self.write(f"bin/test_{name}", "#!/bin/sh\nexit 7\n", executable=True)
        finding, = self.result("categories", "--binaries", "bin", status=1)["findings"]
        self.assertEqual((finding["categories"], subprocess.run([self.folder / finding["reproduce"]]).returncode), ([name], 7))
        self.assertEqual(list(self.folder.rglob("ran")), [])


class Builds(Case):
    def setUp(self):
        super().setUp()
        self.suite = Sample(self.folder, ["event", "image", "queue"])

    def failures(self, *options, status=1, more=()):
        return failing_sets(self.result("categories", *self.suite.words(*options), *more, status=status))

    def test_a_hung_compile_in_the_users_build_costs_one_category(self):
        self.suite.write_compiler(before='case "$*" in *-c*image/*) trap "" TERM; sleep 600;; esac')
        result = self.result("categories", "-B", self.suite.configure(self.folder / "build"), "--step-timeout", "3s", status=1)
        self.assertEqual(failing_sets(result), {"image": "timeout"})

    def test_a_half_written_program_is_not_trusted_by_us_or_ninja(self):
        build = self.suite.configure(self.folder / "build")
        self.suite.write_compiler(before=f'case "$*" in *bin/test_image) [ -e {self.folder}/torn ] || '
                                         f'{{ echo torn > bin/test_image; touch {self.folder}/torn; sleep 600; }};; esac')
        run = self.start("categories", "-B", build)
        wait_for((self.folder / "torn").exists)
        self.assertIn(str(run.pid), self.refused("categories", "-B", build, "--state", "other"))
        run.kill()
        run.communicate()
        self.assertIn("test_image", subprocess.check_output(["ninja", "-C", build, "-n", "test_image"], text=True))
        self.assertEqual(self.result("categories", "-B", build, "--run", status=0)["findings"], [])
        self.assertIn("no work to do", subprocess.check_output(["ninja", "-C", build, "-n", "test_image", "test_event"], text=True))

    def test_a_real_memory_cap(self):
        self.suite.add("image", "large", "#define A(x) x x x x x x x x\nconst char *large = A(A(A(A(A(A(A(\"0123456789abcdef0123456789abcdef\")))))));")
        self.suite.write_compiler(before=f'case "$*" in *-c*large.c) [ -e {self.folder}/roomy ] || ulimit -d 60000; '
                                         f'[ ! -e {self.folder}/once ] || touch {self.folder}/roomy;; esac')
        self.assertEqual(self.failures(), {"image": "out-of-memory"})
        self.assertEqual(self.suite.take_compiles().count("image/large"), 2)
        self.write("once", "")
        self.assertEqual(self.failures(status=0), {})

    def test_learned_peaks_keep_large_compiles_apart(self):
        self.suite.write_compiler(before=f'case "$*" in *-c*/basic.c) mkdir {self.folder}/busy || touch {self.folder}/overlap; '
                                         f'head -c 150M /dev/zero | tail -c 150M > /dev/null; rmdir {self.folder}/busy;; esac')
        self.failures("-j1", status=0)
        for name in ("event", "image", "queue"):
            self.suite.add(name, "basic", test("return 0;"))
        self.failures("-j3", "--memory", "200M", status=0)
        self.assertFalse((self.folder / "overlap").exists())

    def test_a_disk_that_is_really_full(self):
        if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
            self.skipTest("needs a mount namespace")
        self.suite.add("image", "large", "char large[8 << 20] = {1};")
        script = 'mkdir small; mount -t tmpfs -o size=4m none small; "$@"; mount -o remount,size=64m small; "$@"'
        done = subprocess.run(["unshare", "-rm", "sh", "-c", script, "sh", PROGRAM, "categories", *self.suite.words("--state", "small/state")],
                              cwd=self.folder, capture_output=True, text=True)
        self.assertRegex(done.stdout, "(?s)^Inconclusive.*(disk is full|No space left).*\nNothing fails")

    def test_a_vanished_compiler_blames_nobody(self):
        self.suite.write_compiler(before='case "$*" in *-c*event/*) rm "$0";; esac')
        result = self.result("categories", *self.suite.words("-j1"), status=3)
        self.assertEqual(result["exclude"], [])

    def replace_compiler(self, flags):
        self.suite.write_compiler(flags=flags)
        os.utime(self.suite.compiler, (1e9, 1e9))

    def check_replacement(self, *more):
        self.suite.add("image", "new", REJECTS_NEW)
        for flags, wanted in (("-DOLD", {}), ("-DNEW", {"image": "compile-error"})):
            self.replace_compiler(flags)
            self.assertEqual(self.failures(status=len(wanted), more=more), wanted)

    def test_a_compiler_replaced_in_place(self):
        self.check_replacement()

    @needs("ccache")
    def test_a_compiler_replaced_behind_ccache(self):
        self.env["CCACHE_DIR"] = str(self.folder / "cache")
        self.check_replacement("-DCMAKE_C_COMPILER_LAUNCHER=ccache")
        self.assertTrue(list(self.folder.glob("cache/*/*/*")))

    def test_a_dead_launcher_blames_nobody(self):
        launcher = self.write("sccache", '#!/bin/sh\ncase "$*" in *image/*) echo "sccache: error: Server startup failed: cache storage '
                                         'failed to read"; exit 2;; esac\nexec "$@"\n', executable=True)
        self.assertEqual(self.failures(status=3, more=[f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}"]), {"": "infrastructure"})

    def test_each_change_rebuilds_what_depends_on_it(self):
        self.suite.put("tests/image/own.h", "int own;\n")
        self.suite.add("image", "user", '#include "own.h"\n')
        self.failures(status=0)
        self.suite.take_calls()
        header = self.suite.source / "tests/image/own.h"
        header.write_text(undeclared("x"))
        os.utime(header, (1e9, 1e9))
        self.assertEqual(self.failures("--run-env", "SYCL_DEVICE_FILTER=cpu"), {"image": "compile-error"})
        self.assertEqual(self.suite.take_compiles(), ["image/user"])
        self.write("rules.json", json.dumps([{"name": "mine", "class": "backend-error", "pattern": "undeclared"}]))
        self.assertEqual(self.failures("--rules", "rules.json"), {"image": "backend-error"})
        self.suite.take_calls()
        self.failures("--env", f"CPATH={self.folder}")
        self.assertIn("event/basic", self.suite.take_compiles())

    @needs("ptxas")
    def test_a_changed_ptxas(self):
        self.env["PATH"] = f"{self.folder}/cuda:{self.env['PATH']}"
        self.suite.write_compiler(before='case "$*" in *-o\\ bin/test_image) ptxas --version || exit;; esac')
        self.write("cuda/ptxas", f'#!/bin/sh\nexec {shutil.which("ptxas")} "$@"\n', executable=True)
        self.failures(status=0)
        self.write("cuda/ptxas", f'#!/bin/sh\nexec {shutil.which("ptxas")} -arch=sm_10 none.ptx\n', executable=True)
        self.assertEqual(self.failures(), {"image": "ptxas-error"})
