"""--help, the manuals and the completions say the same, and real shells complete from them."""
import json
import os
import pty
import re
import select
import shlex
import shutil
import subprocess

from harness import PROGRAM, ROOT, Case, needs

TERM = re.compile(r"^(?:  | {5})((?:-\w, )?--[a-z-]+)(\[=| [a-zA-Z])?", re.M)


def manual(name):
    page = subprocess.run(["mandoc", "-Tascii", "-Owidth=999", ROOT / "man" / name],
                          check=True, capture_output=True, text=True).stdout
    return re.sub(".\b", "", page)


def entries(text):
    """Maps each option, as "-j, --jobs", to whether it takes a value and to its description."""
    terms = list(TERM.finditer(text))
    ends = [term.start() for term in terms[1:]] + [len(text)]
    return {term[1]: (bool(term[2]), " ".join(text[term.end():end].split()))
            for term, end in zip(terms, ends)}


class Help(Case):
    def offers(self, *words):
        lines = self.ctsbisect("--complete", *words, status=0).stdout.splitlines()
        return [line.partition("\t")[0] for line in lines[1:]]

    def options(self, *command):
        text = self.ctsbisect(*command, "--help", status=0).stdout
        text = re.sub(r"The options that most runs need:\n.*?\n\n", "", text, flags=re.S)
        return entries(text.split("this folder's build")[-1].split("\nExamples:")[0])

    def test_help_leads_with_a_few_options(self):
        for command in ([], ["categories"], ["commits"]):
            first = re.search(r"most runs need:\n(.*?)\n\n", self.ctsbisect(*command, "--help", status=0).stdout, re.S)
            self.assertIn("--build DIR", first[1])
            self.assertLessEqual(len(entries(first[1])), 8)

    @needs("mandoc")
    def test_the_manual_has_the_options_and_defaults_of_the_table(self):
        page, options = manual("ctsbisect.1"), self.options()
        described = entries(page.split("\nOPTIONS\n")[1].split("\nWHEN BOTH MOVED")[0])
        self.assertGreater(len(options), 60)
        self.assertEqual({name: entry[0] for name, entry in described.items()},
                         {name: entry[0] for name, entry in options.items()})
        for name, (_, meaning) in options.items():
            if default := re.search(r"\(default: ([\w.]+)\)$", meaning):
                if default[1] != "none":
                    self.assertIn(f"default is {default[1]}", described[name][1], name)
            self.assertEqual("may be repeated" in meaning,
                             "May be repeated" in described[name][1], name)
        self.assertEqual(re.findall(r"^ {5}([a-z]+)", page.split("\nCOMMANDS\n")[1]
                                    .split("\nSUITES")[0], re.M), self.offers(""))

    @needs("mandoc")
    def test_the_manuals_pass_lint(self):
        done = subprocess.run(["mandoc", "-Tlint", "-Wwarning", *(ROOT / "man").iterdir()],
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (0, ""))

    @needs("mandoc")
    def test_the_rules_manual_has_every_class_and_a_working_example(self):
        page = manual("ctsbisect-rules.5")
        self.write("rules.json", re.search(r'{"rules".*]}', page, re.S)[0])
        finding, = self.result("classify", "--rules", "rules.json", input="packer: cannot place _Z1fv at 0x8\n", status=1)["findings"]
        self.assertEqual((finding["signature"], finding["demangled"]), ("device-tool-error: cannot place _Z1fv", "f()"))
        for name in re.findall(r'^ {4}{"([a-z-]+)"', (ROOT / "classify/classes.c").read_text(), re.M):
            self.assertIn(name, page.split("Classes\n")[1])

    def test_each_command_has_help_that_matches_its_completions(self):
        for command in self.offers(""):
            self.assertEqual([name.split()[-1] for name in self.options(command)],
                             self.offers(command, "--"), command)
            text = self.ctsbisect(command, "-h", status=0).stdout
            self.assertIn(f"\n  ctsbisect {command}", text.split("\nExamples:")[1])
            self.assertLessEqual(max(map(len, text.split("\nExamples:")[0].splitlines())), 80)

    @needs("mandoc")
    def test_the_examples_are_accepted(self):
        texts = [self.ctsbisect(command, "--help", status=0).stdout for command in self.offers("")]
        text = "\n".join(texts + [manual("ctsbisect.1"), manual("ctsbisect.json.5")])
        lines = re.findall(r"^(?:  | +\$ )ctsbisect (.*)", text.replace("\\\n", " "), re.M)
        self.assertGreater(len(lines), 20)
        # A configuration file is read only after the command line has been found sound.
        for line in lines:
            self.assertIn("cannot read none.json",
                          self.refused("--config", "none.json", *shlex.split(line)), line)
        files = re.findall(r"^( +)(\{\n.*?\n\1\})", text, re.M | re.S)
        self.assertEqual(len(files), 2)
        for _, content in files:
            self.write("ctsbisect.json", content)
            self.assertEqual(self.offers("--configuration", ""),
                             list(json.loads(content).get("configurations", [])))
            self.ctsbisect("classify", status=0, input="fine\n")

    def test_the_version_is_printed_and_a_failed_write_is_noticed(self):
        self.assertRegex(self.ctsbisect("--version", status=0).stdout, r"^ctsbisect \d+\.\d+\.\d+\n$")
        with open("/dev/full", "w") as full:
            child = self.start("--help", stdout=full)
            self.assertIn("cannot write to standard output", child.communicate()[1])
        self.assertEqual(child.returncode, 3)

    def test_messages_hold_no_terminal_escapes(self):
        self.assertEqual(self.refused("categories", "-j", "\x1b[2J"),
                         'ctsbisect: -j needs a whole number from 1 to 1024, not "\ufffd[2J"\n')

    def test_a_configuration_file_that_cannot_be_read_is_named(self):
        self.write("ctsbisect.json", '{"run": true}'.encode("utf-16"))
        self.assertRegex(self.refused("list"), "ctsbisect.json.*UTF-16")
        self.write("ctsbisect.json", "{}" + " " * 2**20)
        self.assertIn("over the limit", self.refused("list"))
        self.assertIn("over the limit", self.refused("list", "--config", "/dev/zero"))


class Shells(Case):
    TYPED = {
        "categ\t": ["categories"],
        "-j 2 commits --first\t": ["-j", "2", "commits", "--first-parent"],
        "exclude --strategy d\t": ["exclude", "--strategy", "ddmin"],
        "exclude --strategy=d\t": ["exclude", "--strategy=ddmin"],
        "list --configuration Le\t": ["list", "--configuration", "Level Zero"],
        "list -B nigh\tx": ["list", "-B", "nightly/x"],
        "classify nightly.\t": ["classify", "nightly.log"],
        "report --json=ctsb\t": ["report", "--json=ctsbisect.json"],
        "classify --fla\t": ["classify", "--fla"],
    }

    def read_until(self, terminal, pattern):
        seen = ""
        while not (found := re.search(pattern, seen)):
            self.assertTrue(select.select([terminal], [], [], 60)[0], seen)
            seen += os.read(terminal, 4096).decode(errors="replace")
        return found

    def check(self, shell, setup):
        """Types each line into the shell. ctsbisect is a function there that echoes its words."""
        self.write("ctsbisect.json", '{"configurations": {"Level Zero": {}, "cuda": {}}}')
        self.write("nightly.log", "")
        (self.folder / "nightly").mkdir()
        self.write("setup", f"""{setup}
ctsbisect() {{
    if [ "$1" = --complete ]; then {shlex.quote(PROGRAM)} "$@"; else printf '<%s>' "$@"; echo; fi
}}
PS1='ready> '
""")
        terminal, inside = pty.openpty()
        child = subprocess.Popen(["setsid", "-cw", *shell], cwd=self.folder, stdin=inside,
                                 stdout=inside, stderr=inside,
                                 env={**self.env, "TERM": "dumb", "HOME": str(self.folder)})
        self.addCleanup(lambda: (os.close(terminal), os.close(inside), child.kill(), child.wait()))
        os.write(terminal, b". ./setup\n")
        self.read_until(terminal, "ready> ")
        for typed, words in self.TYPED.items():
            os.write(terminal, f"ctsbisect {typed}\n".encode())
            echoed = self.read_until(terminal, r"(?s)((?:<[^<>]*>)+)\r\n.*ready> ")[1]
            self.assertEqual(echoed[1:-1].split("><"), words, typed)

    @needs("bash")
    def test_bash(self):
        script = shlex.quote(str(ROOT / "packaging" / "completion.bash"))
        self.check(["bash", "--norc", "-i"], f". {script}")

    @needs("zsh")
    def test_zsh(self):
        shutil.copy(ROOT / "packaging" / "completion.zsh", self.folder / "_ctsbisect")
        self.check(["zsh", "-f", "-i"], "fpath=($PWD $fpath); autoload compinit; compinit -u -D")
