"""Very many cases, some of which fail or crash, beside a plain run without the crashes."""
import json

import planned_cases
from harness import PROGRAM
from measure import measure, table

COUNT = 100_000


def cases(folder):
    program = folder / "bin" / "test_many"
    program.parent.mkdir()
    planned_cases.build("googletest", program)
    deeds = {f"Suite{number // 100}.case{number}": "sleeps" if number % 100 else "fails" for number in range(COUNT)}
    planned_cases.write_plan(program, deeds)
    plain = measure([program], folder, 1)
    deeds.update({name: "crashes" for name in list(deeds)[2501::COUNT // 20]})
    planned_cases.write_plan(program, deeds)
    ours = measure([PROGRAM, "exclude", "filter", "--expectations", "known", "--binaries", "bin", "--json", "-"],
                   folder, 0)
    assert len(json.loads(ours.output)["cases"]) == COUNT // 100 + 20
    table("Many cases", ["cases", "plain run, s", "exclude, s", "ratio", "memory"],
          [[COUNT, plain.seconds, ours.seconds, ours.seconds / plain.seconds, f"{ours.own_megabytes:.0f} MB"]])
