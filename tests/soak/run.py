"""Kills categories, exclude and commits at random moments, and holds the resumed answers to undisturbed ones.

Before some resumes, a header outside the suite changes, and the answer must be that of a fresh run with the new one.
Before some, the build folder is deleted.

Usage: run.py [KILLS [SEED]], on the program in $CTSBISECT.
"""
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from harness import PROGRAM, wait_for
from history import History
from sample import Sample, test, undeclared

OLD_LIST = "# Bug 7\nbuffer\n"
LEVEL = '#include "%s"\n#if %d >= LIMIT\n#error over the limit\n#endif\n'
# With these, each of two commits is guilty in turn, and then neither.
LIMITS = (1, 2, 3)


def write_suite(folder):
    suite = Sample(folder, ["atomic", "buffer", "event", "image", "queue", "usm"])
    history = History(suite.source)
    good = history.commit()
    for change in (("image", "bad", undeclared("x")), ("event", "twin", "int twin = 1;"), ("atomic", "more", ""),
                   ("queue", "twin", "int twin = 2;"), ("buffer", "more", ""), ("usm", "basic", test("abort();")),
                   *(("atomic", "level", LEVEL % (folder / "outside.h", level)) for level in (1, 2))):
        suite.add(*change)
        history.commit()
    return {"categories": ["categories", *suite.words("--run")], "exclude": ["exclude", "list", *suite.words("--run")],
            "commits": ["commits", f"{good}..HEAD", *suite.words()]}


class Soak:
    def __init__(self, folder):
        self.folder, self.list = folder, folder / "list"
        self.mark = f"SOAK={folder}".encode()

    def reset(self):
        shutil.rmtree(self.folder / ".ctsbisect", ignore_errors=True)
        self.list.write_text(OLD_LIST)

    def set_limit(self, limit):
        (self.folder / "outside.h").write_text(f"#define LIMIT {limit}\n")
        return limit

    def start(self, words):
        return subprocess.Popen([PROGRAM, words[0], "--json", "-", "-j2", *words[1:]], cwd=self.folder, text=True, start_new_session=True,
                                env={**os.environ, "SOAK": str(self.folder)}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def finish(self, run):
        result = json.loads(run.communicate()[0])
        findings = sorted((each["signature"], each["categories"], each.get("commit")) for each in result["findings"])
        return run.returncode, result.get("reason"), result["exclude"], result["verified"], findings, self.list.read_text()

    def strays(self):
        def is_ours(path):
            try:
                return self.mark in path.read_bytes()
            except OSError:
                return False
        return [path for path in Path("/proc").glob("[0-9]*/environ") if is_ours(path)]

    def soak(self, words, kills, chance):
        wanted = {}
        for limit in LIMITS:
            self.reset()
            self.set_limit(limit)
            began = time.monotonic()
            wanted[limit], seconds = self.finish(self.start(words)), time.monotonic() - began
            assert wanted[limit][0] != 3, wanted[limit]
        assert wanted[LIMITS[0]] != wanted[LIMITS[-1]]
        rounds = 0
        while kills > 0:
            self.reset()
            for _ in range(chance.randint(1, 4)):
                run = self.start(words)
                time.sleep(chance.uniform(0, seconds * chance.choice((0.3, 1))))
                if run.poll() is None:
                    chance.choice((os.kill, os.killpg))(run.pid, chance.choice((signal.SIGKILL,) * 3 + (signal.SIGINT, signal.SIGTERM)))
                    kills -= 1
                run.communicate()
                wait_for(lambda: not self.strays(), 10)
                assert self.list.read_text() in (OLD_LIST, wanted[limit][-1])
                if chance.random() < 0.3:
                    limit = self.set_limit(chance.choice(LIMITS))
                    self.list.write_text(OLD_LIST)
                if chance.random() < 0.1:
                    shutil.rmtree(self.folder / ".ctsbisect/work", ignore_errors=True)
            answer = self.finish(self.start(words))
            assert answer == wanted[limit], f"\n{answer}\n{wanted[limit]}\nin {self.folder}"
            rounds += 1
        return rounds, kills


def main(kills=1000, seed=1):
    folder = Path(tempfile.mkdtemp(prefix="ctsbisect-soak-")).resolve()
    for name, words in write_suite(folder).items():
        share = -(-kills // 3)
        rounds, left = Soak(folder).soak(words, share, random.Random(seed))
        print(f"{name}: {share - left} kills, and the same answer in all {rounds} resumed searches", flush=True)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
