"""What the benchmarks share."""
import collections
import os
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

# own_* leave the process's children out.
Cost = collections.namedtuple("Cost", "seconds own_seconds own_megabytes output tree_megabytes")


def tree_kilobytes(pid):
    """The proportional set sizes of a process and its descendants, but for CMake, which the suite's size decides."""
    try:
        if Path(f"/proc/{pid}/comm").read_text() == "cmake\n":
            return 0
        own = sum(int(line.split()[1]) for line in open(f"/proc/{pid}/smaps_rollup") if line.startswith("Pss:"))
        return own + sum(map(tree_kilobytes, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    except OSError:
        return 0


def measure(words, folder, status=None, env=None):
    with open(folder / "output", "w+") as output:
        began = time.monotonic()
        child = subprocess.Popen(list(map(str, words)), cwd=folder, env=env, stdout=output, stderr=subprocess.DEVNULL)
        peak = tree = polls = 0
        while not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
            peak = max([peak, *(int(line.split()[1]) for line in open(f"/proc/{child.pid}/status") if line.startswith("VmHWM"))])
            polls += 1
            tree = max(tree, tree_kilobytes(child.pid) if polls % 50 == 0 else 0)
            time.sleep(0.005)
        seconds = time.monotonic() - began
        ticks = Path(f"/proc/{child.pid}/stat").read_text().rpartition(") ")[2].split()[11:13]
        assert status in (None, child.wait()), f"{words} exited {child.returncode}"
        output.seek(0)
        return Cost(seconds, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), peak / 1024, output.read(), tree / 1024)


def table(title, head, rows):
    print(f"\n## {title}\n")
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |", flush=True)
