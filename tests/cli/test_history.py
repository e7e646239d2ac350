"""--history and `history`, on prebuilt programs."""
import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing

from harness import ROOT, Case, needs, wait_for
from test_reports import MEASURE, brightness

FIXTURE = ROOT / "tests/formats/history-1.sql"


class HistoryCase(Case):
    def program(self, name, body=""):
        self.write(f"bin/test_{name}", f"#!/bin/sh\n{body}\n", executable=True)

    def run_once(self, status, *options):
        return self.result("categories", "--binaries", "bin", "--history", "history.db", *options, status=status)

    def history(self):
        return json.loads(self.ctsbisect("history", "--history", "history.db", "--json", "-", status=0).stdout)

    def sql(self, script):
        with closing(sqlite3.connect(self.folder / "history.db")) as database:
            database.executescript(script)


class Recording(HistoryCase):
    def test_it_says_since_when_and_how_often(self):
        self.program("a")
        for fails, options in ((0, ()), (1, ()), (0, ("--only=a",)), (1, ()), (0, ())):
            self.program("b", f"exit {fails}")
            self.run_once(fails, *options)
        [failure] = self.history()["findings"]
        self.assertEqual([failure[key] for key in ("categories", "standing", "recent", "failures", "runs")],
                         [["b"], "mended", ".X-X.", 2, 2])

    def test_jobs_with_other_options_are_kept_apart_and_secrets_stay_out(self):
        self.program("a", 'echo "a.c:1:1: error: $DEVICE refuses $API_TOKEN"; test $DEVICE = cpu')
        self.run_once(0, "--env=DEVICE=cpu", "--env=API_TOKEN=hunter2-hunter2")
        for token in "hunter2-hunter2", "hunter3-hunter3":
            [found] = self.run_once(1, "--env=DEVICE=gpu", f"--env=API_TOKEN={token}")["findings"]
            self.assertNotIn("last_good", found)
        self.assertEqual([re.sub(".*DEVICE=", "", run["configuration"]) for run in self.history()["runs"]],
                         ["cpu", "gpu", "gpu"])
        self.assertNotIn(b"hunter", (self.folder / "history.db").read_bytes())

    def test_the_shards_of_a_night_share_a_column(self):
        self.program("a")
        for fails, shards in (0, (1, 2)), (1, (2, 1)), (1, (2, 1)):
            self.program("b", f"exit {fails}")
            for shard in shards:
                self.start("categories", "--binaries=bin", "--history=history.db", f"--shard={shard}/2").communicate()
        history = self.history()
        self.assertEqual([run["night"] for run in history["runs"]], [1, 1, 2, 2, 3, 3])
        self.assertEqual([(each["standing"], each["recent"]) for each in history["findings"]], [("failing", ".XX")])
        page = self.ctsbisect("history", "--history", "history.db", "--html", "-", status=0).stdout
        self.assertEqual(page.count('<th scope="col"'), 3)

    def test_a_driver_is_known_by_the_library_that_its_icd_file_names(self):
        self.program("a")
        self.write("vendors/a.icd", "gpu-driver\n")
        for version, stray in ("1", "a"), ("1", "b"), ("2", "b"):
            self.write("lib/gpu-driver", version)
            self.write("vendors/README", stray)
            self.run_once(0, f"--env=OCL_ICD_VENDORS={self.folder}/vendors", f"--env=LD_LIBRARY_PATH={self.folder}/lib")
        self.assertEqual([run.get("driver_changed", False) for run in self.history()["runs"]], [False, False, True])

    def test_eight_jobs_at_once_lose_no_run(self):
        self.program("a", "exit 1")
        jobs = [self.start("categories", "--binaries", "bin", "--history", "history.db", "--state", f"state{job}")
                for job in range(8)]
        self.assertEqual([(job.communicate(), job.returncode)[1] for job in jobs], [1] * 8)
        self.assertEqual(self.history()["findings"][0]["recent"], "X" * 8)

    def test_a_kill_during_a_write_loses_no_finished_run(self):
        """A reader keeps the writer from committing, so it is killed with its rollback journal on the disk."""
        self.program("a", "exit 1")
        self.run_once(1)
        self.program("a", "touch ../running; while [ ! -e ../go ]; do sleep 0.05; done; exit 1")
        run = self.start("categories", "--binaries", "bin", "--history", "history.db")
        wait_for((self.folder / "running").exists)
        with closing(sqlite3.connect(self.folder / "history.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM sqlite_master").fetchall()
            self.write("go", "")
            wait_for((self.folder / "history.db-journal").exists)
            run.kill()
            run.communicate()
        self.assertEqual(len(self.history()["runs"]), 1)
        self.run_once(1)
        self.assertEqual(self.history()["findings"][0]["recent"], "XX")

    def test_a_file_that_is_damaged_newer_or_foreign_is_refused_and_left_whole(self):
        self.program("a", f"touch {self.folder}/ran")
        self.sql(FIXTURE.read_text())
        path = self.folder / "history.db"
        sound = path.read_bytes()
        self.sql("PRAGMA user_version = 2")
        newer = path.read_bytes()
        self.sql("PRAGMA application_id = 0")
        for content, message in ((newer, "upgrade"), (path.read_bytes(), "no history"), (b"x", "no history"),
                                 (b"text\n" * 999, "no history"),
                                 (sound[:len(sound) // 2], "damaged"), (sound[:-4096] + b"\xff" * 4096, "damaged")):
            path.write_bytes(content)
            for command in (["history"], ["categories", "--binaries", "bin"]):
                self.assertIn(message, self.refused(*command, "--history", "history.db"))
                self.assertEqual(path.read_bytes(), content)
        self.assertFalse((self.folder / "ran").exists())
        self.assertIn("no history", self.refused("history", "--history", "absent.db"))
        self.assertIn("overwrite", self.refused("history", "--history", "history.db", "--html", "history.db"))

    def test_old_runs_are_thinned_and_a_lasting_failure_keeps_its_dates(self):
        for fails in 0, 0, 1:
            self.program("a", f"exit {fails}")
            self.run_once(fails)
        self.sql("UPDATE runs SET circumstances = json_set(circumstances, '$.run.date', 'night ' || id);"
                 "WITH RECURSIVE n(i) AS (SELECT 4 UNION SELECT i + 1 FROM n WHERE i < 600) "
                 "INSERT INTO runs SELECT i, series, command, "
                 "status, seconds, shard, shard_count, '{}', progress, furthest FROM n, runs WHERE id = 3")
        self.run_once(1)
        history = self.history()
        self.assertEqual([history["findings"][0][key]["date"] for key in ("last_good", "first_seen")],
                         ["night 2", "night 3"])
        self.assertEqual(len(history["runs"]), 502)


class Uses(HistoryCase):
    def test_a_flaky_entry_goes_once_it_has_passed_often_enough(self):
        self.program("a")
        self.program("b")
        entries = self.write("list", "# ctsbisect: test-failure (run, flaky): it lost a race\nb\n")
        kept = []
        for _ in range(3):
            self.ctsbisect("exclude", "list", "--binaries", "bin", "--history", "history.db", "--confidence", "0.85",
                           status=0)
            kept.append("b" in entries.read_text().split())
        self.assertEqual(kept, [True, True, False])

    def test_a_failure_that_keeps_coming_back_has_a_rate(self):
        for fails in 1, 0, 1, 0, 1, 0, 0, 1:
            self.program("a", f"exit {fails}")
            result = self.run_once(fails)
        self.assertEqual(result["findings"][0]["flaky"], {"failures": 4, "runs": 8})
        self.assertEqual(self.history()["findings"][0]["standing"], "flaky")

    def test_costs_order_the_tests_and_balance_the_shards(self):
        for name in "abcd":
            self.program(name, f"echo {name} >> {self.folder}/order")
        self.run_once(0)
        self.sql("UPDATE categories SET test_seconds = iif(name = 'c', 100, 10), "
                 "shard_seconds = iif(name = 'c', 100, 10)")
        shards = [[each["name"] for each in self.run_once(0, f"--shard={index}/2")["categories"]] for index in (1, 2)]
        self.assertEqual(shards, [["c"], ["a", "b", "d"]])
        self.sql("UPDATE categories SET test_seconds = iif(name = 'd', 100, 10)")
        order = self.write("order", "")
        self.run_once(0, "-j1")
        self.assertEqual(order.read_text().split()[0], "d")


class Stored(HistoryCase):
    def setUp(self):
        super().setUp()
        self.sql(FIXTURE.read_text())

    def test_format_1_opens_whole(self):
        history = self.history()
        self.assertEqual([(each["categories"], each["standing"], each["recent"]) for each in history["findings"]],
                         [(["usm"], "failing", "....X"), (["atomic"], "failing", "..XXX"),
                          (["queue"], "flaky", "...F."),
                          (["buffer"], "mended", ".XX..")])
        self.assertEqual([number for number, run in enumerate(history["runs"]) if run.get("compiler_changed")], [2])

    @needs("chromium")
    def test_the_page_in_a_browser(self):
        self.sql("UPDATE failures SET message = '<script>document.body.remove()</script>' WHERE id = 1")
        self.sql("WITH RECURSIVE n(i) AS (SELECT 6 UNION SELECT i + 1 FROM n WHERE i < 50) INSERT INTO runs SELECT i, "
                 "series, command, status, seconds, shard, shard_count, circumstances, progress, furthest "
                 "FROM n, runs WHERE id = 5")
        page = self.ctsbisect("history", "--history", "history.db", "--html", "-", status=0).stdout
        page = re.sub('<meta http-equiv="Content-Security-Policy"[^>]*>', "", page)
        cells = """<script>
        const look = name => getComputedStyle(document.querySelector(`td.${name}`)).backgroundColor;
        const right = name => document.querySelector(name).getBoundingClientRect().right;
        document.title = JSON.stringify({...JSON.parse(document.title), cells: ["s2", "s4", "s5"].map(look),
            latest_in_view: right("tbody td:last-child") <= right(".nights"),
            links: [...document.links].every(link => document.querySelector(link.hash))});
        </script>"""
        for dark, width in ((False, 1200), (True, 500)):
            done = subprocess.run(["chromium", "--headless", *["--no-sandbox"] * (os.geteuid() == 0), "--disable-gpu",
                                   "--disable-background-networking",
                                   f"--user-data-dir={self.folder}/profile", f"--window-size={width},900",
                                   f"--blink-settings=preferredColorScheme={int(not dark)}", "--dump-dom",
                                   self.write("page.html", page + MEASURE + cells).as_uri()], capture_output=True,
                                  text=True, timeout=120)
            seen = json.loads(re.search("<title>(.*)</title>", done.stdout)[1])
            self.assertGreater((brightness(seen["ink"]) - brightness(seen["paper"])) * (1 if dark else -1), 150)
            self.assertEqual((seen["overflow"], len(set(seen["cells"])), seen["links"]), (0, 3, True))
            self.assertTrue(seen["latest_in_view"])
            self.assertRegex(seen["text"], r"compiler changed\s+▼(?s:.*)document.body.remove")
