"""A random history of a small CMake project, in which one commit breaks the build or a test."""
import shutil
import subprocess

# The compiler is taken on trust, which makes a configure several times faster.
TOP = """cmake_minimum_required(VERSION 3.20)
set(CMAKE_C_COMPILER_FORCED ON)
project(drawn C)
enable_testing()
option(FAST "" {fast})
option(EXTRA "" {extra})
include(CheckCSourceCompiles)
if({checked})
  check_c_source_compiles("int main(void) {{ return {probed}; }}" WORKS)
else()
  set(WORKS 1)
endif()
add_compile_definitions(FAST=$<BOOL:${{FAST}}> WORKS=$<BOOL:${{WORKS}}>)
configure_file(config.h.in {configured})
add_custom_command(OUTPUT generated.h DEPENDS generate.sh COMMAND sh ${{CMAKE_SOURCE_DIR}}/generate.sh > generated.h)
add_custom_target(generate DEPENDS generated.h)
include_directories(${{CMAKE_BINARY_DIR}} first second)
file(GLOB folders tests/*)
foreach(folder IN LISTS folders)
  add_subdirectory(${{folder}})
endforeach()
"""
CATEGORY = """get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
file(GLOB sources *.c)
add_executable(test_${name} ${sources})
add_dependencies(test_${name} generate)
add_test(NAME ${name} COMMAND test_${name})
"""
MAIN = """#include "config.h"
#include "generated.h"
#include "value.h"
_Static_assert(!FAST, "fast");
_Static_assert(WORKS, "works");
_Static_assert(GENERATED == 0, "generated");
int helper(void);
int main(void) { return VALUE + helper(); }
"""


class DrawnHistory:
    BREAKAGES = ["default", "check", "configured", "generator", "header", "shadow", "removal", "source"]
    LENGTH = 9

    def __init__(self, history, random, seed):
        self.history, self.random = history, random
        self.breakage = self.BREAKAGES[seed % len(self.BREAKAGES)]
        self.top = {"fast": "OFF", "extra": "OFF", "probed": "0", "configured": "config.h",
                    "checked": "ON" if self.breakage == "check" else "OFF"}
        self.category = "a"
        self.files = {"config.h.in": "\n", "generate.sh": "echo '#define GENERATED 0'\n",
                      "second/value.h": "#define VALUE 0\n", "tests/a/CMakeLists.txt": CATEGORY, "tests/a/main.c": MAIN,
                      "tests/a/helper.c": "int helper(void) { return 0; }\n", "tests/z/CMakeLists.txt": CATEGORY,
                      "tests/z/z.c": "int main(void) { return 0; }\n"}
        guilty = random.randrange(1, self.LENGTH)
        self.ids = [self.commit()]
        for step in range(1, self.LENGTH):
            self.break_it() if step == guilty else self.change_harmlessly(step)
            self.ids.append(self.commit())

    def commit(self):
        self.history.git("rm", "-rq", "--ignore-unmatch", ".")
        return self.history.commit({**self.files, "CMakeLists.txt": TOP.format(**self.top)})

    def named(self, stem):
        return next((name for name in self.files if name.startswith(f"tests/{self.category}/{stem}")), None)

    def break_it(self):
        settings = {"default": {"fast": "ON"}, "check": {"probed": "nothing"}, "configured": {"configured": "other.h"}}
        edits = {"generator": {"generate.sh": "echo '#define GENERATED 1'\n"},
                 "header": {"second/value.h": "#define VALUE 1\n"}, "shadow": {"first/value.h": "#define VALUE 1\n"},
                 "source": {self.named("helper"): "int helper(void) { return 1; }\n"}}
        self.top.update(settings.get(self.breakage, {}))
        self.files.update(edits.get(self.breakage, {}))
        if self.breakage == "removal":
            del self.files[self.named("helper")]

    def change_harmlessly(self, step):
        kind = self.random.choice(["edit", "edit", "add", "remove", "rename", "move", "option"])
        spares = [name for name in self.files if "spare" in name]
        if kind == "add":
            self.files[self.random.choice([f"tests/{self.category}/spare{step}.c", f"first/spare{step}.h"])] = \
                f"int spare{step};\n"
        elif kind == "remove" and spares:
            del self.files[self.random.choice(spares)]
        elif kind == "rename":
            self.files[f"tests/{self.category}/main{step}.c"] = self.files.pop(self.named("main"))
        elif kind == "move":
            self.files = {name.replace(f"tests/{self.category}/", f"tests/a{step}/"): text
                          for name, text in self.files.items()}
            self.category = f"a{step}"
        elif kind == "option":
            self.top["extra"] = "ON" if self.top["extra"] == "OFF" else "OFF"
        else:
            name = self.random.choice([name for name in self.files if not name.endswith(".txt")])
            self.files[name] += f"# {step}\n" if name.endswith(".sh") else f"/* {step} */\n"

    def suite_words(self, build):
        jobs = f"-j{self.random.choice([1, 2])}"
        if self.random.random() < 0.5:
            return [jobs, "-S", self.history.folder]
        subprocess.run(["cmake", "-GNinja", "-S", self.history.folder, "-B", build], check=True, capture_output=True)
        return [jobs, "-B", build]

    def first_to_fail(self, scratch):
        """Builds and tests each commit from nothing."""
        script = ('git -C "$0" archive "$1" | tar -x && cmake -GNinja -B build && ninja -C build && '
                  "ctest --test-dir build")
        fails = []
        for commit in self.ids:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            done = subprocess.run(["sh", "-c", script, self.history.folder, commit], cwd=scratch, capture_output=True)
            fails.append(done.returncode != 0)
        assert fails == sorted(fails) and not fails[0], fails
        return self.ids[fails.index(True)]
