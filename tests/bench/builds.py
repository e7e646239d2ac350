"""categories on generated suites. A compile sleeps for what a real one would cost, scaled down."""
import heapq
import json
import random
import shutil

from harness import PROGRAM
from measure import measure, table
from sample import CRASH, Sample, test, undeclared

# Sources in each category of the SYCL-CTS, July 2026.
REAL_SIZES = [
    320, 102, 50, 48, 48, 44, 42, 40, 37, 32, 29, 29, 23, 22, 16, 15, 14, 14, 14, 13, 12, 11, 10, 10, 10, 10,
    9, 8, 8, 8, 8, 7, 7, 7, 7, 6, 6, 5, 5, 4, 4, 4, 4, 4, 4, 4, 3, 3, 3, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
SLOTS = 8


def real_seconds(chance):
    """A model of one compile of the SYCL-CTS: log-normal, with a median of 18 seconds and at most 150."""
    return min(150, chance.lognormvariate(2.9, 0.7))


def write_story(folder):
    """Half of the real suite's small and middling categories, at a tenth of the real costs. Returns it, and
    what an engineer excludes after each round."""
    chance = random.Random(1)
    sizes = {f"c{number:02}": size for number, size in enumerate([size for size in REAL_SIZES if size < 30][::2])}
    suite = Sample(folder, [])
    for name, size in sizes.items():
        for number in range(size):
            suite.add(name, f"s{number}.{real_seconds(chance) / 10:.2f}", test())
    *errors, crash, extern, first, second, third, fourth, aborts = chance.sample(sorted(sizes), 15)
    plants = {**{name: undeclared(name) for name in errors}, crash: CRASH, extern: "int absent(void); int f(void) { return absent(); }",
              first: "int one = 1;", second: "int one = 2;", third: "int two = 1;", fourth: "int two = 2;", aborts: test("abort();")}
    for name, text in plants.items():
        path = chance.choice(sorted(suite.source.glob(f"tests/{name}/*.c")))
        path.write_text(text)
    # A program's link costs about one compile, and test_all's grows with its objects.
    suite.write_compiler(before='for last; do :; done; case "$*" in *-c*/tests/c[0-9]*) last=${last##*/}; last=${last#*.}; sleep ${last%.c};; '
                                '*test_all) sleep $(($# / 30 + 1));; *bin/test_*) sleep 1;; esac')
    return suite, [[*errors, crash], [extern], [first], [third], [aborts], []]


def clean_build(folder, suite, excluded):
    shutil.rmtree(folder / "build", ignore_errors=True)
    (folder / "filter").write_text("".join(name + "\n" for name in excluded))
    return measure(["sh", "-c", f"cmake -GNinja -S suite -B build -DCMAKE_C_COMPILER={suite.compiler} "
                    f"-DSYCL_CTS_EXCLUDE_TEST_CATEGORIES={folder}/filter && ninja -C build -k0 -j{SLOTS}"], folder).seconds


def story(folder):
    suite, rounds = write_story(folder)
    ours = measure([PROGRAM, "categories", *suite.words("--run", "-j", SLOTS, "--json", "-")], folder, 1)
    assert len(json.loads(ours.output)["exclude"]) == sum(map(len, rounds))
    manual = [clean_build(folder, suite, sum(rounds[:done], [])) for done in range(len(rounds))]
    table("The story", ["method", "seconds", "x one clean build"],
          [[name, round(seconds), seconds / manual[0]] for name, seconds in (
              ("one clean keep-going build", manual[0]), ("ctsbisect categories --run", ours.seconds),
              (f"a clean rebuild for each of {len(rounds)} rounds, with no wrong guess", sum(manual)))])


def scale(folder):
    rows = []
    for count in (100, 1000):
        suite = Sample(folder / str(count), [])
        for number in range(count * 12):
            suite.add(f"c{number // 12:04}", f"s{number}", "")
        # Only ctsbisect's own work is measured, so the compiler just makes its outputs.
        suite.write_compiler(before='case "$*" in *tests/*|*.rsp*) while [ $# -gt 0 ]; do case $1 in -o) out=$2; : > "$2";; -MF) deps=$2;; esac; shift; done; '
                                    '[ -z "$deps" ] || echo "$out: /usr/include/stdio.h" > "$deps"; exit;; esac')
        cold, warm = (measure(["prlimit", "--nofile=1024", PROGRAM, "categories", *suite.words()], suite.source.parent, 0) for _ in range(2))
        rows.append([count, count * 12, cold.own_seconds, warm.own_seconds, f"{max(cold.own_megabytes, warm.own_megabytes):.0f} MB",
                     f"{max(cold.tree_megabytes, warm.tree_megabytes):.0f} MB"])
    table("Scale", ["categories", "objects", "own CPU seconds, cold", "warm", "own memory", "with ninja and the helpers"], rows)


def simulated_seconds(workers, chance, overhead):
    """Each job goes to the first free worker: a compile of each category first, then the largest categories."""
    categories = [[real_seconds(chance) for _ in range(size)] for size in REAL_SIZES]
    order = [(number, jobs[0]) for number, jobs in enumerate(categories)]
    order += [(number, job) for number, jobs in enumerate(categories) for job in jobs[1:]]
    free, left, ready, links = [0.0] * workers, list(REAL_SIZES), [0.0] * len(categories), []
    while order or links:
        start = heapq.heappop(free)
        if links and (links[0][0] <= start or not order):
            due, seconds = heapq.heappop(links)
            heapq.heappush(free, max(start, due) + overhead + seconds)
            continue
        number, seconds = order.pop(0)
        heapq.heappush(free, start + overhead + seconds)
        ready[number], left[number] = max(ready[number], start + overhead + seconds), left[number] - 1
        if not left[number]:
            heapq.heappush(links, (ready[number], 10 + REAL_SIZES[number]))
    return max(free)


def cluster(_):
    jobs = sum(REAL_SIZES) + len(REAL_SIZES)
    alone = simulated_seconds(1, random.Random(1), 0)
    table("Simulated workers on the real suite's sizes, with a second of Slurm's for each job", ["workers", "rounds of jobs", "minutes", "speed-up"],
          [[workers, -(-jobs // workers), round(seconds / 60), f"{alone / seconds:.1f}"]
           for workers in (1, 4, 16, 64) for seconds in [simulated_seconds(workers, random.Random(1), 1)]])
