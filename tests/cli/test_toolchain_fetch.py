"""`toolchains` over nightlies that are fetched when they are probed."""
from harness import Case
from sample import CRASH, Sample

NAMES = [str(day) for day in range(10, 42)]
PROBE = 'test "$(cat {toolchain}/day)" -lt 30 || { echo "a.c:1:1: error: broken"; exit 1; }'


class Fetch(Case):
    def hunt(self, status, *options, before=""):
        """Returns the result, and the names that were fetched."""
        log = self.write("fetched", "")
        self.write("before", before)
        fetch = (f'echo $CTSBISECT_NAME >> {log}; . {self.folder}/before; '
                 'echo $CTSBISECT_NAME > "$CTSBISECT_PREFIX/day"; '
                 'head -c 100000 /dev/zero > "$CTSBISECT_PREFIX/library"')
        result = self.result("toolchains", *NAMES, "--toolchain-fetch", fetch, "--command", PROBE, *options,
                             status=status)
        return result, log.read_text().split()

    def test_only_what_is_probed_is_fetched_and_only_once(self):
        result, fetched = self.hunt(0)
        self.assertEqual(result["findings"][0]["toolchain"], "30")
        self.assertLessEqual(len(fetched), 7)
        result, fetched = self.hunt(0, "--fresh")
        self.assertEqual((result["findings"][0]["toolchain"], fetched), ("30", []))

    def test_the_cache_keeps_under_its_cap(self):
        self.assertEqual(self.hunt(0, "--toolchain-cache=250K")[0]["findings"][0]["toolchain"], "30")
        self.assertLessEqual(len(list(self.folder.glob(".ctsbisect/**/library"))), 2)

    def test_a_missing_nightly_cannot_tell_until_it_is_published(self):
        result, _ = self.hunt(3, before="[ $CTSBISECT_NAME != 29 ] || exit 125")
        self.assertEqual(result["findings"][0]["candidates"], ["29", "30"])
        result, fetched = self.hunt(0)
        self.assertEqual((result["findings"][0]["toolchain"], fetched), ("30", ["29"]))

    def test_a_failed_download_blames_nobody_and_is_not_remembered(self):
        result, _ = self.hunt(3, before='[ $CTSBISECT_NAME != 29 ] || { echo 99 > "$CTSBISECT_PREFIX/day"; exit 7; }')
        self.assertIn("--toolchain-fetch failed for 29", result["reason"])
        self.assertEqual([each for each in result["findings"] if each.get("toolchain")], [])
        self.assertEqual(self.hunt(0)[0]["findings"][0]["toolchain"], "30")

    def test_the_hunt_goes_on_through_the_commits_that_the_nightlies_name(self):
        sample = Sample(self.folder, ["usm"], combined=False)
        sample.add("usm", "planted", "#ifdef NEW\n" + CRASH + "#endif\n")
        compiler = self.repository("compiler")
        script = ('#!/bin/sh\n[ "$1" != --version ] || exec echo "clang version 1.0 (https://example.invalid ID)"\n'
                  '# {}\nexec clang -fno-crash-diagnostics {} "$@"\n')
        ids = [compiler.commit({"cc": script.format(number, "-DNEW" * (number >= 2))}) for number in range(4)]
        install = 'sed s/ID/$id/ | install -D /dev/stdin "$CTSBISECT_PREFIX/bin/cc"'
        fetch = f"cd {compiler.folder}; id=$(git rev-parse $CTSBISECT_NAME); git show $id:cc | {install}"
        for tag, commit in ("monday", ids[0]), ("tuesday", ids[3]):
            compiler.git("tag", tag, commit)
        [found] = self.result("toolchains", "monday", "tuesday", "-S", sample.source, "--repo", "compiler", "-j1",
                              "--toolchain-fetch", fetch,
                              "--toolchain-build", f"id=$(git rev-parse HEAD); <cc {install}",
                              "--", "-DCMAKE_C_COMPILER={toolchain}/bin/cc", status=0)["findings"]
        self.assertEqual((found["toolchain"], found["commit"]), ("tuesday", ids[2]))
