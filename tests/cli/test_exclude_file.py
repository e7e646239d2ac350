"""What `exclude` makes of a file and a result, and `--lint`, judged by real CMake and a real shell."""
import json
import os
import random
import subprocess

from harness import Case
from sample import Sample

NAMES = ["atomic", "buffer", "event", "image", "queue", "stream", "usm"]
READER = """cmake_minimum_required(VERSION 3.15)
file(STRINGS "${FILE}" excluded)
foreach(name IN LISTS NAMES)
  if(name IN_LIST excluded)
    message(${name})
  endif()
endforeach()
"""
# Without -r and through eval: the least careful loop that anyone would write.
SHELL_LOOP = 'while read line; do case $line in "#"*|"") ;; *) eval "echo $line";; esac; done <"$1"'


def finding(*categories, stage="compile", message="error: broken", **more):
    return {"class": "test-crash" if stage == "run" else "compile-error", "stage": stage,
            "message": message, "signature": message, "categories": list(categories), **more}


def result_of(findings, names=NAMES, untried=(), **more):
    """Excludes the first category of each finding."""
    statuses = {name: "failed" if len(each["categories"]) == 1 else "conflicts"
                for each in findings for name in each["categories"]}
    statuses.update({name: "untried" for name in untried})
    return {"format": 1, "command": "categories", "status": "isolated" if findings else "clean",
            "verified": True, "suite": {"kind": "cmake"}, "findings": findings,
            "exclude": sorted({each["categories"][0] for each in findings}),
            "categories": [{"name": name, "status": statuses.get(name, "passed")} for name in names],
            **more}


class FileCase(Case):
    def cmake_excludes(self, path, names=NAMES):
        script = self.write("read.cmake", READER)
        words = ["cmake", f"-DFILE={path}", f"-DNAMES={';'.join(names)}", "-P", script]
        return sorted(subprocess.run(words, check=True, capture_output=True, text=True).stderr.split())

    def edit(self, before, result, *options, status=0):
        """Returns the file's new text, and keeps its record and the notes."""
        path = self.folder / "filter" if before is None else self.write("filter", before)
        self.write("result.json", json.dumps(result))
        outcome = self.result("exclude", "filter", "--from", "result.json", *options, status=status)
        self.record, self.notes = outcome.get("files", [{}])[0], " ".join(outcome.get("notes", []))
        return path.read_bytes().decode()


class Editing(FileCase):
    def test_hostile_messages_stay_comments(self):
        pieces = ["[", "]", "[[", "\\", ";", "\\;", "\n", "\r", "\t", "\x1b[2J", "\x7f", "‘", "’", "é",
                  "\u2028", "$(touch planted)", "`touch planted`", "${X}", '"', "'", "#", " ", "*",
                  "# ctsbisect: keep", "): ", "x" * 150, "innocent"]
        generator = random.Random(5)
        failing = [f"unit{number:03}" for number in range(400)]
        findings = [finding(name, message="".join(generator.choices(pieces, k=generator.randint(0, 9))))
                    for name in failing]
        result = result_of(findings, [*failing, "innocent"])
        text = self.edit(None, result)
        self.assertEqual(self.cmake_excludes(self.folder / "filter", [*failing, "innocent"]), failing)
        looped = subprocess.run(["sh", "-c", SHELL_LOOP, "sh", "filter"], cwd=self.folder, check=True,
                                capture_output=True, text=True)
        self.assertEqual(looped.stdout.split("\n"), [*failing, ""])
        self.assertNotRegex(text, r"[^ -~\n]|[][\\$`;]")
        self.assertEqual(self.edit(text, result, "--check"), text)
        self.assertEqual(self.edit(text, result_of([], failing)), "")

    def test_whatever_people_wrote_cmake_reads_what_we_say(self):
        generator = random.Random(7)
        slips = ["{}", "{}", " {}", "{}\t", "{} # why [", "extension/{}", "test_{}", "{}\u00a0"]
        comments = ["# a [", "# ]] b", "# [c]", "# C:\\", "# José", "", "  # d; e", "stale[", "# ‘x’\\"]
        for _ in range(20):
            lines = generator.choices(comments, k=6) + [
                generator.choice(slips).format(generator.choice([name, name.upper()]))
                for name in generator.choices(NAMES, k=5)]
            generator.shuffle(lines)
            before = generator.choice(["", "\ufeff"]) + generator.choice(["\n", "\r\n"]).join(lines)
            failing = sorted(generator.sample(NAMES, 3))
            result = result_of([finding(name) for name in failing])
            after = self.edit(before, result, "--no-run")
            self.assertEqual(self.cmake_excludes(self.folder / "filter"), failing, (before, after))
            theirs = [line for line in lines if line in comments and line]
            left = [line for line in after.lstrip("\ufeff").splitlines() if line in theirs]
            in_order = iter(theirs)
            self.assertTrue(all(line in in_order for line in left), (before, after))
            self.assertEqual([line for line in theirs if line not in left and line not in self.notes], [])
            self.assertEqual(self.edit(after, result), after)

    def test_lines_ends_and_order_are_kept(self):
        before = "\ufeff# Head\r\n\r\nusm\r\n# bug 12\r\nimage\r\nBuffer # slow\r\n# ctsbisect: keep\r\n\r\nevent"
        after = self.edit(before, result_of([finding("usm"), finding("buffer"), finding("atomic")], ran=True))
        self.assertEqual(after, "\ufeff# Head\r\n\r\nusm\r\n# slow\r\nbuffer\r\n# ctsbisect: keep\r\n"
                                "\r\nevent\r\n# ctsbisect: compile-error (compile): error: broken\r\natomic\r\n")
        self.assertEqual([self.record[key] for key in ("added", "removed", "pinned", "written")],
                         [["atomic"], ["image"], ["event"], True])
        self.assertIn("# bug 12", self.notes)

    def test_a_current_file_is_left_alone_however_it_was_saved(self):
        for text in ("usm\n", "usm", "\ufeffusm\r\n", "\n\nusm\n\n", "usm\nusm\n"):
            self.assertEqual(self.edit(text, result_of([finding("usm")]), "--check"), text)

    def test_check_prints_the_diff(self):
        self.assertEqual(self.edit("usm\nimage\n", result_of([finding("usm")]), "--check", status=1),
                         "usm\nimage\n")
        printed = self.ctsbisect("exclude", "filter", "--from", "result.json", "--check", status=1).stdout
        self.assertRegex(printed, r"@@ -1,2 \+1 @@\n *usm\n *-image\n")

    def test_a_reason_follows_its_cause(self):
        first = self.edit(None, result_of([finding("usm", message="/a/usm.cpp:3:1: error: one")]))
        moved = finding("usm", message="/b/usm.cpp:9:2: error: one")
        self.assertEqual(self.edit(first, result_of([finding("usm", message="another"), moved])), first)
        self.assertEqual(self.edit(first, result_of([finding("usm", message="error: two")])),
                         "# ctsbisect: compile-error (compile): error: two\nusm\n")

    def test_a_race_between_failing_sources_changes_nothing(self):
        def failing_in(source, message):
            result = result_of([finding("usm", message=message, sources=[f"tests/usm/{source}"])])
            result["categories"][-1]["sources"] = 2
            return result
        first = self.edit(None, failing_in("a.cpp", "one"))
        self.assertEqual(first, "# ctsbisect: compile-error (compile, in a.cpp): one\nusm\n")
        self.assertEqual(self.edit(first, failing_in("b.cpp", "two")), first)
        self.assertIn("in a.cpp): two", self.edit(first, failing_in("a.cpp", "two")))
        self.assertIn("in b.cpp): two", self.edit(first, failing_in("b.cpp", "two"), "--all-errors"))

    def test_slow_and_flaky_reasons_have_no_figures(self):
        findings = [finding("usm", stage="run", message="took 93.2s", slow=True, **{"class": "timeout"}),
                    finding("queue", stage="run", message="aborted", flaky={"failures": 2, "runs": 9})]
        self.assertEqual(self.edit(None, result_of(findings, ran=True)),
                         "# ctsbisect: test-crash (run, flaky): aborted\nqueue\n"
                         "# ctsbisect: timeout (run): takes longer than --max-test-time\nusm\n")

    def test_a_stray_pin_does_not_catch_a_new_entry(self):
        text = self.edit("# ctsbisect: keep\n", result_of([finding("usm")]))
        self.assertEqual(self.edit(text, result_of([])), "# ctsbisect: keep\n")

    def test_a_comment_never_passes_to_another_entry(self):
        """Each comment is a link of its own, and the model says which entries it belongs to."""
        def owners(text):
            found, comments, below_entry = {}, (), False
            for line in text.splitlines():
                if line and line[0] != "#":
                    found[line] = comments
                elif below_entry or not line or "not about" in line:
                    comments = ()
                below_entry = line in found
                comments += (line,) * ("://" in line)
            return found
        generator = random.Random(11)
        for _ in range(40):
            lines = [*generator.sample(NAMES, 5), "", *(f"# https://bugs.invalid/{number}" for number in range(3)),
                     "# ctsbisect: compile-error (compile): old"]
            generator.shuffle(lines)
            before, failing = "\n".join(lines) + "\n", generator.sample(NAMES, 3)
            result = result_of([finding(name, stage=generator.choice(["compile", "run"])) for name in failing],
                               ran=True)
            after = self.edit(before, result)
            self.assertEqual(owners(after), {name: owners(before).get(name, ()) for name in failing}, (before, after))
            self.assertEqual([line for line in lines if "://" in line and line not in after + self.notes], [])
            self.assertEqual(self.edit(after, result), after)

    def test_a_reason_takes_the_place_of_a_divider(self):
        result = result_of([finding("queue"), finding("usm", stage="run")], ran=True)
        self.assertEqual(self.edit("queue # slow\nusm\n", result),
                         "# slow\nqueue\n# ctsbisect: test-crash (run): error: broken\nusm\n")

    def test_a_heading_outlives_the_entries_that_we_put_below_it(self):
        text = self.edit("# For the CUDA runner\n", result_of([finding("usm")]))
        self.assertEqual(text.splitlines()[::3], ["# For the CUDA runner", "usm"])
        self.assertEqual(self.edit(text, result_of([], ran=True)), "# For the CUDA runner\n")

    def test_a_near_miss_of_a_pin_holds(self):
        for pin in ("# ctsbisect:\u00a0keep", "#ctsbisect keep", "# CTS-bisect - Keep, slow", "# ctsbsect: keep"):
            self.assertEqual(self.edit(f"{pin}\nusm\n", result_of([], ran=True)), f"{pin}\nusm\n")
        self.assertEqual(self.edit("# ctsbisect keeps this short\nusm\n", result_of([], ran=True)), "")

    def test_a_file_in_another_format_is_refused_but_stale_names_are_not(self):
        for text in ("ALL:\n  copy: ''\n", "- usm\n- queue\n", '[\n  "usm"\n]\n', "<skip>usm</skip>\n",
                     "[skip]\nusm = 1\n", "usm/adds,Fail\n", "This is not a list at all.\n"):
            self.write("result.json", json.dumps(result_of([finding("usm")])))
            self.write("filter", text)
            self.assertIn("another format", self.refused("exclude", "filter", "--from", "result.json"), text)
            self.assertEqual((self.folder / "filter").read_text(), text)
        self.assertIn("usm", self.edit("gone\nqeueu # why: slow\nvector_*\n", result_of([finding("usm")])))

    def test_the_file_keeps_its_owner_and_mode(self):
        path = self.write("filter", "")
        path.chmod(0o640)
        if os.getuid() == 0:
            os.chown(path, 65534, 65534)
        before = path.stat()
        self.assertIn("usm", self.edit(None, result_of([finding("usm")])))
        self.assertEqual(path.stat()[:1] + path.stat()[4:6], before[:1] + before[4:6])

    def test_exit_status_3_leaves_the_file_as_it_was(self):
        self.write("filter", "queue\n")
        self.write("result.json", json.dumps(result_of([finding("usm")])))
        done = self.ctsbisect("exclude", "filter", "--from", "result.json", "--json", "/dev/full", status=3)
        self.assertIn("no exclude file was changed", done.stderr)
        self.assertEqual({path.name: path.read_text() for path in self.folder.glob("filter*")}, {"filter": "queue\n"})

    def test_a_pass_counts_only_where_the_failure_could_show(self):
        pair = self.edit(None, result_of([finding("usm", "queue", stage="link")]))
        alone = self.edit("", result_of([finding("usm")]))
        on_hip = self.edit("", result_of([finding("usm")], configuration="hip"))
        flaky = "# ctsbisect: test-crash (run, flaky): aborted\nusm\n"
        in_case = "# ctsbisect: test-crash (run, case {}): aborted\nusm\n"
        skipped = {"category": "usm", "name": "adds", "status": "skip", "expected": False}
        for text, result in ((pair, result_of([], untried=["queue"])),
                             (flaky, result_of([], ran=True)),
                             (pair, result_of([], verified=False)),
                             ("usm\n", result_of([], verified=False)),
                             (alone, result_of([], suite={"kind": "binaries"})),
                             (alone, result_of([], names=["queue"])),
                             ("# bug 412\nusm\n", result_of([])),
                             ("# FLAKY\nusm\n", result_of([], ran=True)),
                             ("usm\n", result_of([], untried=["queue"],
                                                 suite={"kind": "cmake", "combined": "test_all"})),
                             ("usm\n", result_of([], ran=True, cases=[skipped])),
                             (in_case.format("adds"), result_of([], ran=True, cases=[skipped])),
                             (on_hip, result_of([], configuration="cuda"))):
            self.assertEqual(self.edit(text, result), text)
            self.assertEqual(self.record["not_tried"], ["usm"])
            self.assertIn("usm stays", self.notes)
        for text, result in ((pair, result_of([], untried=["image"])), (alone, result_of([], verified=False)),
                             (on_hip, result_of([], configuration="hip")),
                             (in_case.format("other"), result_of([], ran=True, cases=[skipped])),
                             (flaky, result_of([], ran=True, confidence=0.99))):
            self.assertEqual(self.edit(text, result), "")

    def test_an_inconclusive_result_writes_nothing(self):
        result = result_of([finding("queue")], status="inconclusive", reason="the disk is full")
        self.assertEqual(self.edit("USM\n", result, status=3), "USM\n")

    def test_what_cannot_be_mended_is_refused_untouched(self):
        self.write("result.json", json.dumps(result_of([finding("usm")])))
        for content, words in (("usm\n# gcc says ‘buffer’\n".encode(), "filter:2: .* excludes 'buffer'"),
                               ("usm\n".encode("utf-16"), "UTF-16"), (b"usm\rqueue\r", "carriage return")):
            path = self.write("filter", content)
            self.assertRegex(self.refused("exclude", "filter", "--from", "result.json"), words)
            self.assertEqual(path.read_bytes(), content)
        self.assertIn("no file", self.refused("exclude", ".", "--from", "result.json"))
        self.assertIn("no folder", self.refused("exclude", "filter/x", "--from", "result.json"))
        self.write("commits.json", json.dumps(result_of([], command="commits")))
        self.assertIn("which categories pass", self.refused("exclude", "new", "--from", "commits.json"))


class Lint(FileCase):
    def setUp(self):
        super().setUp()
        self.sample = Sample(self.folder, [*NAMES, "extension/oneapi_x"])

    def problems(self, path, *options, status=1):
        result = self.result("exclude", "--lint", path, *options, status=status)
        return [(each["line"], f"{each['message']} => {each['fix']}") for each in result["files"][0]["problems"]]

    def test_each_mistake_has_its_line_and_fix(self):
        rows = [("usm", None), ("Buffer", "wrong case.*write 'buffer'"), ("queue ", "spaces.*write 'queue'"),
                ("image # why", "trailing comment.*line above"), ("extension/oneapi_x", "write 'oneapi_x'"),
                ("usm", "duplicate of line 1"), ("streams", "stale.*'stream'"), ("extension", "folder"),
                ("vector_*", "pattern"), ("a b", "not one name"), ("test_event", "program"),
                ("# no ‘atomic’ here", "excludes 'atomic'"), ("# José [fine]", None), ("# [two", None),
                ("# lines]", None), ("# with [T = int", "unbalanced '\\['"), ("# C:\\", "swallows.*'stream'"),
                ("stream", None), ("# ctsbisect: keep", "no entry below")]
        for end in ("\n", "\r\n"):
            path = self.write("filter", "".join(line + end for line, _ in rows))
            found = self.problems(path, "-S", self.sample.source)
            wanted = [(number, pattern) for number, (_, pattern) in enumerate(rows, 1) if pattern]
            self.assertEqual([number for number, _ in found], [number for number, _ in wanted])
            for (_, text), (_, pattern) in zip(found, wanted):
                self.assertRegex(text, pattern)
        self.assertEqual(self.sample.take_calls(), [])
        self.assertFalse((self.folder / ".ctsbisect").exists())
        self.assertIn("filter:7", self.ctsbisect("exclude", "--lint", "filter", "-S", "suite", status=1).stdout)

    def test_it_objects_exactly_when_cmake_misreads(self):
        generator = random.Random(3)
        pieces = ["[", "]", "\\", "‘atomic’", "é", ";", " x ", " y ", "[]", "\x1b"]
        for _ in range(30):
            comments = ["# " + "".join(generator.choices(pieces, k=generator.randint(0, 2))) for _ in range(2)]
            path = self.write("filter", generator.choice(["", "\ufeff"]) + "\n".join([*comments, "usm\n"]))
            misread = self.cmake_excludes(path) != ["usm"]
            done = self.start("exclude", "--lint", path, "-S", "suite")
            done.communicate()
            if misread or "atomic" not in "".join(comments):
                self.assertEqual(done.returncode, int(misread), comments)

    def test_names_come_from_the_tree_nearby_or_are_said_to_be_missing(self):
        self.assertEqual(len(self.problems(self.write("suite/ci/a.filter", "gone\n"))), 1)
        outside = self.write("filter", "gone\nusm\n")
        self.assertEqual(self.problems(outside, status=0), [])
        self.assertIn("not checked for stale", self.ctsbisect("exclude", "--lint", outside, status=0).stdout)
        self.ctsbisect("exclude", "--lint", outside, cwd=self.sample.source / "tests", status=1)
        self.assertEqual(len(self.problems(outside, "-B", self.sample.configure(self.folder / "build"))), 1)
        self.assertIn("there is no", self.refused("exclude", "--lint", "absent"))

    def test_units_may_be_named_anyhow(self):
        self.write("units", "a/b.cpp\nc [d\ne # f\n")
        path = self.write("filter", "a/b.cpp\nc [d\ne # f\nb.cpp\n")
        self.assertEqual([line for line, _ in self.problems(path, "--command", "false", "--units", "units")], [4])
