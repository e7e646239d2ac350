"""commits --suspects and --from, and the order in which a hunt probes."""
from harness import Case

SOURCE = "lib/Target/NVPTX/LowerArgs.cpp"
ASSERTION = (f"clang: /src/{SOURCE}:99: void copyByValParam(llvm::Function&): "
             "Assertion `Arg.hasByValAttr()' failed.\n")
FUNCTIONS = ("void other() {{\n    int a = {};\n}}\n\n"
             "void copyByValParam(Function &F) {{\n    first();\n    int b = {};\n}}\n")


def edits_of(path, edits):
    """A file of 40 lines, and its text after each edit, by commit. An edit is (commit, line, new text)."""
    lines = [f"int v{number};\n" for number in range(40)]
    changes = {0: {path: "".join(lines)}}
    for at, line, text in edits:
        lines[line] = text
        changes[at] = {path: "".join(lines)}
    return changes


class Suspects(Case):
    def setUp(self):
        super().setUp()
        self.history = self.repository("repo")
        self.write("job.log", ASSERTION)

    def line(self, count, changes, subjects={}):
        return [self.history.commit({"step": str(at), **changes.get(at, {})}, subjects.get(at, f"Step {at}"))
                for at in range(count)]

    def ranked(self, ids, log="job.log", status=0):
        result = self.result("commits", f"{ids[0]}..HEAD", "--repo", "repo", "--suspects", "--from", log, status=status)
        return result["findings"][0]

    def edits(self):
        """Commit 20 edits the body of the failing function, and commits 7 and 30 its neighbour."""
        return {at: {SOURCE: FUNCTIONS.format(*values)}
                for at, values in {0: (0, 0), 7: (1, 0), 20: (1, 1), 30: (2, 1)}.items()}

    def test_a_change_inside_the_function_outranks_one_to_its_file(self):
        ids = self.line(40, {**self.edits(), 12: {"doc": "recopyByValParams\n"}})
        finding = self.ranked(ids)
        self.assertEqual([each["commit"] for each in finding["suspects"]], [ids[20], ids[30], ids[7]])
        self.assertIn("copyByValParam", finding["suspects"][0]["reasons"][0])
        self.assertEqual((finding["commit"], finding["candidates"][0]), (None, ids[20]))
        self.assertEqual(set(finding["candidates"]), set(ids[1:]))
        self.assertFalse((self.folder / ".ctsbisect").exists())

    def test_the_last_edit_beside_the_failing_line_comes_first_though_the_line_has_moved(self):
        edits = [(2, 20, "long a;\n"), (4, 21, "long b;\n"), (6, 35, "long c;\n"), (8, 0, "\n" * 11)]
        changes = edits_of("a.c", edits)
        ids = self.line(10, changes)
        self.write("job.log", "/ci/a.c:33:1: error: expected expression\n")
        self.assertEqual(self.ranked(ids)["candidates"][:2], [ids[4], ids[2]])

    def test_the_commit_that_added_the_failing_code_comes_first_though_the_log_is_older_than_the_end(self):
        edits = [(2, 20, "int n = lanes + 1;\n"), (4, 0, "\n" * 11), (6, 10, "long b;\n")]
        changes = edits_of("src/a.c", edits)
        ids = self.line(10, changes)
        self.write("job.log", "C:\\ci\\src\\a.c:21:9: error: expected expression\n"
                   "   21 | int n = lanes + 1;\n      |         ^\n")
        first = self.ranked(ids)["suspects"][0]
        self.assertEqual(first["commit"], ids[2])
        self.assertRegex(" ".join(first["reasons"]), r"It adds int n = lanes \+ 1;")
        self.assertRegex(" ".join(first["reasons"]), "beside src/a.c:31")

    def test_a_later_edit_beside_the_failing_code_comes_before_the_commit_that_added_it(self):
        edits = [(2, 20, "int n = lanes + 1;\n"), (4, 19, "#if 1\n")]
        changes = edits_of("a.c", edits)
        ids = self.line(8, changes)
        self.write("job.log", "a.c:21:9: error: expected expression\n   21 | int n = lanes + 1;\n      |         ^\n")
        self.assertEqual(self.ranked(ids)["candidates"][:2], [ids[4], ids[2]])

    def test_an_edit_that_may_be_newer_than_the_log_does_not_come_first(self):
        edits = [(2, 20, "int n = lanes + 1;\n"), (4, 19, "#if 1\n"), (6, 0, "\n" * 11)]
        changes = edits_of("a.c", edits)
        ids = self.line(8, changes)
        self.write("job.log", "a.c:21:9: error: expected expression\n   21 | int n = lanes + 1;\n      |         ^\n")
        self.assertEqual(self.ranked(ids)["candidates"][:2], [ids[2], ids[4]])

    def test_a_new_function_beside_the_failing_one_is_no_edit_of_it(self):
        failing = "void lower(int n) {\n    assert(n < lanes);\n}\n"
        ids = self.line(8, {0: {"a.c": ""}, 2: {"a.c": failing}, 4: {"a.c": failing + "\nvoid other(void) {\n}\n"}})
        self.write("job.log", "cc1: a.c:2: void lower(int): Assertion `n < lanes' failed.\n")
        first, second = self.ranked(ids)["suspects"]
        self.assertEqual((first["commit"], second["commit"]), (ids[2], ids[4]))
        self.assertNotRegex(" ".join(second["reasons"]), "beside|lower")

    def test_a_place_that_only_the_message_gives_is_where_it_failed(self):
        changes = edits_of("src/a.c", [(2, 20, "long a;\n"), (4, 35, "long a;\n")])
        ids = self.line(6, changes)
        for message in ["Assertion failure in a.c line 21", "ERROR: Assert `x' failed in ./src/a.c:21."]:
            with self.subTest(message):
                self.write("job.log", message + "\n")
                self.assertEqual([each["commit"] for each in self.ranked(ids)["suspects"]], [ids[2], ids[4]])

    def test_a_generated_name_s_words_and_the_build_s_files_are_clues(self):
        ids = self.line(12, {7: {"CMakeLists.txt": "x"}}, {3: "Add SPV_ARM_tensors"})
        self.write("link.log", "ld.lld: error: undefined symbol: OP_TENSOR_LOAD\n")
        self.assertEqual({each["commit"] for each in self.ranked(ids, "link.log")["suspects"]}, {ids[3], ids[7]})

    def test_a_demangled_symbol_and_a_pass_are_clues(self):
        ids = self.line(12, {0: {"a.cl": "int atomicXor();\n"}, 4: {"a.cl": ""}, 9: {"lib/LoopUnroll.cpp": "x"}},
                        {6: "[LoopUnroll] Count again"})
        self.write("link.log", "ptxas fatal   : Unresolved extern function '_ZN3lib9atomicXorEi'\n")
        self.assertEqual([each["commit"] for each in self.ranked(ids, "link.log")["suspects"]], [ids[4]])
        self.write("pass.log", "PLEASE submit a bug report to https://example.invalid/ and include the crash backtrace."
                   "\nStack dump:\n0.\tProgram arguments: clang -c a.c\n1.\tRunning pass 'LoopUnrollPass' on function "
                   "'@f'\nclang: error: clang frontend command failed with exit code 139\n")
        self.assertEqual([each["commit"] for each in self.ranked(ids, "pass.log")["suspects"]], [ids[9], ids[6]])

    def test_no_clue_and_no_failure_are_said(self):
        ids = self.line(4, {})
        self.assertNotIn("suspects", self.ranked(ids, status=3))
        self.write("clean.log", "all is well\n")
        words = ("commits", f"{ids[0]}..HEAD", "--repo", "repo", "--suspects")
        self.assertIn("no failure", self.refused(*words, "--from", "clean.log"))
        self.assertIn("--from", self.refused(*words))

    def hunt(self, ids, *options):
        command = f"echo >> {self.folder}/probes; [ ! -s error ] || {{ cat error; exit 1; }}"
        result = self.result("commits", f"{ids[0]}..HEAD", "--repo", "repo", "--command", command, *options, status=0)
        return result["findings"], len((self.folder / "probes").read_text())

    def test_a_right_clue_ends_the_hunt_in_three_probes_and_is_named(self):
        edits = self.edits()
        edits[20]["error"] = ASSERTION
        ids = self.line(40, edits)
        (finding,), probes = self.hunt(ids)
        self.assertEqual((finding["commit"], probes), (ids[20], 3))
        self.assertRegex(" ".join(finding["evidence"]), "suspect number 1.*copyByValParam")

    def test_a_wrong_clue_does_not_change_the_answer(self):
        ids = self.line(40, {**self.edits(), 13: {"error": ASSERTION}})
        self.assertEqual(self.hunt(ids)[0][0]["commit"], ids[13])

    def test_from_a_log_only_its_failure_is_traced(self):
        old, new = (f"FAILED: {name}.o\n{name}.c:1:1: error: use of undeclared identifier '{name}'\n" for name in "ab")
        self.write("job.log", new)
        ids = self.line(12, {3: {"error": old}, 8: {"error": old + new}})
        self.assertEqual([each["commit"] for each in self.hunt(ids, "--from", "job.log")[0]], [ids[8]])
