"""Prints the benchmarks as Markdown, each beside its peer in the same run. Arguments select them by name."""
import sys
import tempfile
from pathlib import Path

import measure  # noqa: F401, puts the tests' helpers on the path
import builds
import cases
import histories
import logs
import nights
import reduction

BENCHMARKS = [histories.bisect, histories.long_history, builds.story, builds.scale, builds.cluster, logs.classify,
              cases.cases, nights.year, reduction.reduce, reduction.ptx]

for benchmark in BENCHMARKS:
    if len(sys.argv) == 1 or benchmark.__name__ in sys.argv:
        with tempfile.TemporaryDirectory(prefix="ctsbisect-bench-") as folder:
            benchmark(Path(folder).resolve())
