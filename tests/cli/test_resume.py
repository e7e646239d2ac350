"""A run is stopped, an input changes, and the same command gives the answer of a fresh run."""
import hashlib
import re
import shutil

from harness import Case, failing_sets, wait_for


def with_checksum(members):
    """A line of the journal. Its checksum chains git's hashes of blobs."""
    def blob(data):
        return hashlib.sha1(b"blob %d\0%s" % (len(data), data))
    return f'{{"sum":"{blob(bytes(20) + blob(members.encode() + bytes(1)).digest()).hexdigest()[:12]}",{members}\n'


class Stopped(Case):
    def pause(self):
        """Shell code that waits to be killed, in the first run only."""
        return f"[ -e {self.folder}/paused ] || {{ touch {self.folder}/paused; sleep 600; }}"

    def kill_at_pause(self, *words, judged=(), hours=1):
        """Afterwards the journal says that each test took so many hours, since quick ones are run again anyway."""
        run = self.start(*words)
        wait_for((self.folder / "paused").exists)
        journal = self.folder / ".ctsbisect/journal.jsonl"
        wait_for(lambda: all(f'"question":"{name}"' in journal.read_text() for name in judged))
        run.kill()
        run.communicate()
        heading, *lines, _ = journal.read_text().split("\n")
        entries = [re.sub(r'"test_seconds":[^,}]+', f'"test_seconds":{hours * 3600}', line.partition(",")[2])
                   for line in lines]
        journal.write_text(heading + "\n" + "".join(map(with_checksum, entries)))


class Programs(Stopped):
    WORDS = ("categories", "--binaries", "bin", "-j1", "--test-timeout", "1s")

    def programs(self, **bodies):
        for name, body in bodies.items():
            self.write(f"bin/test_{name}", f"#!/bin/sh\necho {name} >> ../runs\n{body}\n", executable=True)

    def runs(self, name):
        return (self.folder / "runs").read_text().split().count(name)

    def test_failures_and_hangs_are_seen_again_and_passes_are_kept(self):
        self.programs(a="test -e ../mended", b="test -e ../mended || sleep 600", c=":", z=self.pause())
        self.kill_at_pause(*self.WORDS, judged="abc")
        self.write("mended", "")
        self.assertEqual((self.result(*self.WORDS, status=0)["exclude"], self.runs("c")), ([], 1))

    def test_quick_passes_are_repeated(self):
        self.programs(a="test ! -e ../broken", b=":", z=self.pause())
        self.kill_at_pause(*self.WORDS, judged="ab", hours=1e-5)
        self.write("broken", "")
        self.assertEqual(self.result(*self.WORDS, status=1)["exclude"], ["a"])

    def test_after_a_spent_budget_only_a_hang_stands(self):
        self.programs(a="test -e ../mended", b="sleep 600",
                      **{f"z{n}": "test -e ../mended || sleep 600" for n in range(9)})
        self.assertEqual(self.result(*self.WORDS, "--budget", "5s", status=3)["exclude"][:2], ["a", "b"])
        self.write("mended", "")
        hangs = self.runs("b")
        self.assertEqual((self.result(*self.WORDS, status=1)["exclude"][0], self.runs("b")), ("b", hangs))

    def test_old_passes_do_not_vouch_for_a_device_that_has_died_since(self):
        uses_device = "[ ! -e ../dead ] || kill -SEGV $$"
        self.programs(a=uses_device, b=uses_device, z=f"{self.pause()}; {uses_device}")
        self.kill_at_pause(*self.WORDS, judged="ab")
        self.write("dead", "")
        self.assertEqual(self.result(*self.WORDS, status=3)["exclude"], [])

    def test_one_old_pass_is_repeated_to_clear_the_machine(self):
        self.programs(a=":", b=":", z=f"{self.pause()}; echo 'No device of requested type available.'; exit 1")
        self.kill_at_pause(*self.WORDS, judged="ab")
        self.assertEqual(failing_sets(self.result(*self.WORDS, status=1)), {"z": "test-failure"})
        self.assertEqual(min(self.runs("a"), self.runs("b")), 1)

    def test_an_entry_does_not_leave_the_exclude_file_on_an_old_pass(self):
        self.programs(a="test ! -e ../broken", z=self.pause())
        words = ("exclude", self.write("list", "a\n"), *self.WORDS[1:])
        self.kill_at_pause(*words, judged="a")
        self.write("broken", "")
        self.assertEqual(self.result(*words, status=0)["exclude"], ["a"])

    def test_a_set_search_confirms_what_its_answer_rests_on(self):
        self.write("units", "".join(f"u{number}\n" for number in range(30)))
        words = ("categories", "--units", "units", "--command",
                 f'echo >> runs; [ "$(wc -l < runs)" != 5 ] || {{ {self.pause()}; }}; '
                 '[ -e mended ] || ! grep -qx u7 "$CTSBISECT_INCLUDED"')
        self.kill_at_pause(*words)
        self.write("mended", "")
        self.assertEqual(self.result(*words, status=0)["exclude"], [])


class Builds(Stopped):
    WORDS = ("categories", "-S", "s", "-B", "b", "--run", "-j2")

    def setUp(self):
        super().setUp()
        self.write("s/CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.20)
            project(p C)
            enable_testing()
            include_directories({self.folder}/sdk)
            add_executable(a a.c)
            add_executable(z z.c)
            add_test(NAME a COMMAND a {self.folder}/data)
            add_test(NAME z COMMAND z)""")
        self.write("s/a.c", "#include <stdio.h>\n#include <sub/api.h>\n"
                            "int main(int count, char **words) { return getc(fopen(words[1], \"r\")) != 'y'; }\n")
        self.write("s/z.c", f'#include <stdlib.h>\nint main(void) {{ return system("{self.pause()}"); }}\n')
        self.header = self.write("sdk/sub/api.h", "")
        self.write("data", "y")

    def test_a_deleted_build_folder_does_not_hide_a_changed_header(self):
        self.kill_at_pause(*self.WORDS, judged="a")
        shutil.rmtree(self.folder / "b")
        self.header.write_text("#error changed\n")
        self.assertEqual(failing_sets(self.result(*self.WORDS, status=1)), {"a": "compile-error"})

    def test_a_missing_header_has_been_installed(self):
        self.header.unlink()
        self.kill_at_pause(*self.WORDS, judged="a")
        self.header.write_text("")
        self.result(*self.WORDS, status=0)

    def test_a_file_that_a_passed_test_names_has_changed(self):
        self.kill_at_pause(*self.WORDS, judged="a")
        self.write("data", "n")
        self.assertEqual(self.result(*self.WORDS, status=1)["exclude"], ["a"])

    def test_with_nothing_changed_a_pass_is_kept(self):
        self.kill_at_pause(*self.WORDS, judged="a")
        self.assertIn("1 of 2 are judged already", self.ctsbisect(*self.WORDS, status=0).stderr)

    def test_a_hunt_sees_that_the_bad_end_has_been_mended(self):
        history = self.repository("s")
        good = history.commit()
        self.write("s/a.c", "#include <sub/api.h>\nint main(void) { return 0; }\n")
        history.commit()
        self.header.write_text("#error broken\n")
        words = ("commits", f"{good}..HEAD", "-S", "s", "--run", "-j2")
        self.kill_at_pause(*words, judged="a")
        self.header.write_text("")
        self.assertIn("Nothing fails", self.result(*words, status=3)["reason"])
