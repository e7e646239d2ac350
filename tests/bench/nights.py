"""A year of nights in the history, beside a tenth of it."""
import shutil
import subprocess
from pathlib import Path

from harness import PROGRAM
from measure import measure, table

RECORD = Path(PROGRAM).parent / "tests/sim/nights_main"
SUITES = {"100 flakes a night, among 2,000 cases": ("2000", "100", "cases"),
          "1,000 flakes a night, among 80,000 cases": ("80000", "1000", "cases"),
          "as the first, in a lit suite": ("2000", "100", "units")}


def year(folder):
    rows = []
    for number, (name, shape) in enumerate(SUITES.items()):
        tenth, whole = folder / f"{number}-tenth.db", folder / f"{number}-whole.db"
        subprocess.run([RECORD, tenth, "0", "36", *shape], check=True)
        shutil.copy(tenth, whole)
        subprocess.run([RECORD, whole, "36", "365", *shape], check=True)
        rows.append([name, f"{whole.stat().st_size / 1e6:.0f} MB"])
        for form in [], ["--html", "-"], ["--json", "-"]:
            seconds = [min(measure([PROGRAM, "history", "--history", history, *form], folder, 0).own_seconds
                           for _ in range(3)) for history in (tenth, whole)]
            rows[-1].append("{:.2f} s, {:.2f} s".format(*seconds))
    table("The history: CPU time of `history` after 36 nights, and after 365",
          ["100,000 cases", "file", "text", "page", "JSON"], rows)
