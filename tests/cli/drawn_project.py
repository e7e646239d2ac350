"""A CMake project with ctest tests, drawn from a seed, and random edits to every kind of input that it has."""
import os
import re
import shutil
import subprocess

PROGRAMS = ["alpha", "beta", "gamma"]
# Each is an expression in some input. The second makes a test fail, and the third a compile.
VALUES = ["0", "0", "0", "1", "nonsense"]
PROPERTIES = ["", "", "", "WILL_FAIL ON", "SKIP_RETURN_CODE 1", "DISABLED ON", "FAIL_REGULAR_EXPRESSION sum=0",
              "PASS_REGULAR_EXPRESSION sum=1", "ENVIRONMENT EXTRA=1", "FIXTURES_REQUIRED alpha_ready",
              "REQUIRED_FILES absent"]

SOURCE = """#include <stdio.h>
#include <stdlib.h>
#include <shadowed.h>
#include <sdk.h>
#include "generated.h"
#if __has_include(<optional.h>)
#include <optional.h>
#else
#define OPTIONAL 0
#endif
int library(void);
int main(int count, char **words) {
    int sum = (%s) + SHADOWED + SDK + GENERATED + OPTIONAL + FLAG + DEFINED + library() + !!getenv("EXTRA");
    sum += count > 1 && *words[1] == 'x';
    printf("sum=%%d\\n", sum);
    return sum != 0;
}
"""

PROGRAM = """
add_custom_command(OUTPUT {name}_made/generated.h COMMAND sh ${{S}}/{name}/generate.sh {name}_made/generated.h)
add_executable({name} {name}/main.c {name}_made/generated.h)
target_include_directories({name} PRIVATE {name}/first {name}/second {name}/sdk ${{CMAKE_BINARY_DIR}}/{name}_made)
target_compile_options({name} PRIVATE @${{S}}/{name}/flags -DDEFINED={defined})
target_link_libraries({name} library -Wl,${{S}}/{name}/script.ld)
add_test(NAME {name}_one COMMAND {name})
add_test(NAME {name}_two COMMAND {name} {argument})
set_tests_properties({name}_one PROPERTIES FIXTURES_SETUP {name}_ready)
set_tests_properties({name}_two PROPERTIES LABELS two {properties})
"""


class DrawnProject:
    def __init__(self, folder, chance):
        self.source, self.chance = folder / "project", chance
        self.settings = {name: {"defined": "0", "argument": "", "properties": ""} for name in PROGRAMS}
        self.kind = chance.choice(["STATIC", "SHARED", "OBJECT"])
        self.put("library.c", "int library(void) { return 0; }")
        self.put("sound.c", "int main(void) { return 0; }")
        for name in PROGRAMS:
            for edit in (self.main, self.header, self.flags, self.generator, self.script, self.sdk):
                edit(name, "0")
            (self.source / name / "first").mkdir()
        self.write_lists()

    def put(self, name, text, backdate=True):
        """Half of all edits leave a time stamp that hides them from ninja."""
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
        if backdate and self.chance.random() < 0.5:
            os.utime(path, (1e9, 1e9))

    def write_lists(self):
        self.put("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(drawn C)\nenable_testing()\n"
                 f"set(S ${{CMAKE_SOURCE_DIR}})\nadd_library(library {self.kind} library.c)\n"
                 "add_executable(sound sound.c)\nadd_test(NAME sound COMMAND sound)\n" +
                 "".join(PROGRAM.format(name=name, **self.settings[name]) for name in PROGRAMS), backdate=False)

    def main(self, name, value):
        self.put(f"{name}/main.c", SOURCE % value)

    def header(self, name, value):
        self.put(f"{name}/second/shadowed.h", f"#define SHADOWED {value}")

    def toggle(self, name, text):
        if (self.source / name).exists():
            (self.source / name).unlink()
        else:
            self.put(name, text)

    def shadow(self, name, value):
        self.toggle(f"{name}/first/shadowed.h", f"#define SHADOWED {value}")

    def optional(self, name, value):
        self.toggle(f"{name}/first/optional.h", f"#define OPTIONAL {value}")

    def flags(self, name, value):
        self.put(f"{name}/flags", f"-DFLAG={value}")

    def generator(self, name, value):
        self.put(f"{name}/generate.sh", f'echo "#define GENERATED {value}" >"$1"')

    def script(self, name, value):
        self.put(f"{name}/script.ld", f'ASSERT({int(value == "0")}, "{name} is too large");')

    def sdk(self, name, value):
        self.put(f"{name}/sdk-{value}/sdk.h", f"#define SDK {value}")
        (self.source / name / "sdk").unlink(missing_ok=True)
        (self.source / name / "sdk").symlink_to(f"sdk-{value}")

    def definition(self, name, value):
        self.settings[name]["defined"] = value
        self.write_lists()

    def test(self, name, value):
        self.settings[name].update(argument="" if value == "0" else "x", properties=self.chance.choice(PROPERTIES))
        self.write_lists()

    def library(self, _, value):
        self.put("library.c", f"int library(void) {{ return {int(value == '1')}; }}")

    def edit(self):
        """Makes one edit, or mends all of one program's inputs. Returns what it did."""
        name, value = self.chance.choice(PROGRAMS), self.chance.choice(VALUES)
        edits = [self.main, self.header, self.flags, self.generator, self.script, self.sdk, self.definition]
        if self.chance.random() < 0.2:
            for edit in edits:
                edit(name, "0")
            return f"mend {name}"
        edit = self.chance.choice([*edits, self.shadow, self.optional, self.test, self.test, self.library])
        edit(name, value)
        return f"{edit.__name__} {name} {value}"

    def configure(self, build):
        subprocess.run(["cmake", "-GNinja", "-S", self.source, "-B", build], check=True, capture_output=True)

    def clean_answer(self, build):
        """The tests whose programs ninja cannot build, and all that ctest then fails."""
        shutil.rmtree(build, ignore_errors=True)
        self.configure(build)
        subprocess.run(["ninja", "-C", build, "-k0"], capture_output=True)
        said = subprocess.run(["ctest"], cwd=build, capture_output=True, text=True).stdout
        unbuilt = [f"{name}_{test}" for name in PROGRAMS if not (build / name).exists() for test in ("one", "two")]
        failed = re.findall(r"\d+ - (\S+) \(", said.partition("The following tests FAILED:")[2])
        return sorted(unbuilt), sorted({*failed, *unbuilt})
