"""The user's ninja runs the build, and each step's record says whether its result still holds."""
import os
import random
import shutil
import subprocess

import sample
from drawn_project import DrawnProject
from harness import Case, failing_sets, needs

SEEDS = int(os.environ.get("DRAWN_PROJECTS", 2))
EDITS = int(os.environ.get("DRAWN_EDITS", 6))


def ninja(build, *words):
    return subprocess.run(["ninja", "-C", build, *words], capture_output=True, text=True).stdout


class Drawn(Case):
    def test_drawn_projects_against_a_clean_ninja_and_ctest(self):
        for seed in range(SEEDS):
            chance, folder = random.Random(seed), self.folder / str(seed)
            project, edits = DrawnProject(folder, chance), []
            project.configure(folder / "build")
            for _ in range(EDITS + 1):
                with self.subTest(seed=seed, edits=edits):
                    self.compare(folder, *project.clean_answer(folder / "clean"))
                edits += [project.edit() for _ in range(chance.randint(1, 3))]
                if chance.random() < 0.3:
                    ninja(folder / "build", "-k0")
                    edits.append("ninja")

    def compare(self, folder, unbuilt, failed):
        result = self.result("categories", "-B", "build", "--run", cwd=folder, status=int(bool(failed)))
        ours = [name for finding in result["findings"] if finding["stage"] != "run" for name in finding["categories"]]
        self.assertEqual((sorted(ours), result["exclude"]), (unbuilt, failed))


class Builds(Case):
    def setUp(self):
        super().setUp()
        self.suite = sample.Sample(self.folder, ["atomic", "buffer", "queue"], combined=False)
        self.build = self.folder / "build"

    def categories(self, *options, status):
        return self.result("categories", "-B", self.build, *options, status=status)

    def test_ninja_and_we_take_turns_without_repeating_a_step(self):
        self.suite.add("queue", "more", "int more;")
        self.suite.configure(self.build)
        ninja(self.build, "test_atomic")
        self.suite.take_calls()
        self.assertEqual(self.categories(status=0)["suite"]["reused_steps"], 3)
        self.assertEqual(self.suite.take_compiles(), ["buffer/basic", "queue/basic", "queue/more"])
        self.assertIn("no work to do", ninja(self.build))
        (self.suite.source / "tests/queue/more.c").touch()
        self.assertEqual(self.categories(status=0)["suite"]["reused_steps"], 8)
        self.assertEqual(self.suite.take_compiles(), [])
        self.assertIn("no work to do", ninja(self.build))

    def test_shared_code_waits_for_a_link_that_needs_it(self):
        self.suite.add("atomic", "last", sample.undeclared("x"))
        self.suite.configure(self.build)
        self.categories("--only", "atomic", "--all-errors", "-j4", status=1)
        self.assertEqual(self.suite.take_compiles(), ["atomic/basic", "atomic/last"])

    def test_every_category_gets_a_compile_before_any_gets_a_second(self):
        for index in range(3):
            self.suite.add("atomic", f"more{index}", f"int more{index};")
        self.suite.configure(self.build)
        self.suite.take_calls()
        self.categories("-j1", status=0)
        first = [call.split("/")[-2] for call in self.suite.take_calls() if " -c " in call and "/tests/" in call][:3]
        self.assertEqual(sorted(first), ["atomic", "buffer", "queue"])

    def test_a_ninja_that_takes_no_hook_gives_the_same_answer(self):
        static = self.write("static-ninja", f'#!/bin/sh\nunset LD_PRELOAD\nexec {shutil.which("ninja")} "$@"\n', True)
        self.suite.add("atomic", "bad", sample.undeclared("x"))
        self.suite.add("queue", "basic", sample.test("abort();"))
        self.suite.configure(self.build, f"-DCMAKE_MAKE_PROGRAM={static}")
        result = self.categories("--run", status=1)
        self.assertEqual(failing_sets(result), {"atomic": "compile-error", "queue": "test-crash"})
        self.assertIn("takes no preloaded library", " ".join(result["notes"]))
        self.suite.add("queue", "basic", sample.test())
        os.utime(self.suite.source / "tests/queue/basic.c", (1e9, 1e9))
        self.assertEqual(self.categories("--run", status=1)["exclude"], ["atomic"])

    def test_a_missing_source_costs_one_category(self):
        self.suite.configure(self.build)
        (self.suite.source / "tests/buffer/basic.c").unlink()
        self.assertEqual(failing_sets(self.categories(status=1)), {"buffer": "build-system-error"})

    def test_cmake_runs_only_when_ninja_would_run_it(self):
        top = self.suite.source / "CMakeLists.txt"
        top.write_text(top.read_text() + f"file(APPEND {self.folder}/configures x)\n")
        self.suite.configure(self.build)
        self.categories(status=0)
        self.assertEqual((self.folder / "configures").read_text(), "x")
        top.touch()
        self.categories(status=0)
        self.assertEqual((self.folder / "configures").read_text(), "xx")

    def test_a_library_that_is_found_by_its_name_is_an_input(self):
        self.write("lib/libextra.so", "ASSERT(1, fine)")
        self.suite.put("tests/queue/CMakeLists.txt",
                       f"category()\ntarget_link_libraries(test_queue -L{self.folder}/lib -lextra)")
        self.suite.configure(self.build)
        self.categories(status=0)
        self.write("lib/libextra.so", "ASSERT(0, broken)")
        self.assertEqual(self.categories(status=1)["exclude"], ["queue"])

    def test_a_variable_of_the_users_is_not_taken_on_ninjas_word(self):
        self.write("other/unistd.h", "#error another header")
        self.suite.add("atomic", "basic", "int plain;")
        ninja(self.suite.configure(self.build))
        result = self.categories("--env", f"CPATH={self.folder}/other", status=1)
        self.assertEqual(result["exclude"], ["buffer", "queue"])

    def test_a_preset_keeps_its_options_and_its_environment(self):
        self.suite.put("CMakePresets.json", '{"version": 3, "configurePresets": [{"name": "ci", '
                       '"cacheVariables": {"FULL": "ON"}, "environment": {"BROKEN": "a \\"b\\""}}]}')
        self.suite.put("tests/atomic/CMakeLists.txt",
                       'option(FULL "" OFF)\nif(FULL)\nadd_definitions(-Dstart=1)\nendif()\ncategory()')
        self.suite.add("queue", "basic", sample.test('if (getenv("BROKEN")) abort();'))
        for _ in range(2):
            result = self.result("categories", *self.suite.words("--run"), "--preset", "ci", status=1)
            self.assertEqual(result["exclude"], ["atomic", "queue"])

    def test_relinks_keep_their_run_paths_and_their_pool(self):
        self.suite.put("util.c", "int util;")
        self.suite.put("CMakeLists.txt", sample.TOP % (
            "set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)\nadd_library(util SHARED util.c)\n"
            "link_libraries(-Wl,--no-as-needed util)\nadd_executable(test_all $<TARGET_OBJECTS:harness>)"))
        for name in ("atomic", "queue"):
            self.suite.add(name, "twin", "int twin = 1;")
        self.suite.write_compiler(f'case "$*" in *links/*) mkdir {self.folder}/linking || touch {self.folder}/overlap; '
                                  f'sleep 0.1; rmdir {self.folder}/linking;; esac')
        self.suite.configure(self.build, "-DCMAKE_JOB_POOLS=links=1", "-DCMAKE_JOB_POOL_LINK=links")
        self.assertEqual(failing_sets(self.categories("--run", "-j4", status=1)), {"atomic+queue": "link-duplicate"})
        self.assertFalse((self.folder / "overlap").exists())


class Workspaces(Case):
    def test_shared_code_is_compiled_once_for_a_hunt_and_a_test_reads_its_own_commits_data(self):
        suite, history = sample.Sample(self.folder, ["atomic", "queue"], combined=False), self.repository("suite")
        suite.add("queue", "basic",
                  sample.test('FILE *data = fopen(__FILE__ ".data", "r"); if (fgetc(data) != 48) abort();'))
        ids = [history.commit({"tests/queue/basic.c.data": f"{int(index >= 3)} {index}"}) for index in range(6)]
        result = self.result("commits", f"{ids[0]}..HEAD", *suite.words("--run", "--only", "queue", "-j1"), status=0)
        self.assertEqual([finding["commit"] for finding in result["findings"]], [ids[3]])
        self.assertEqual(suite.take_compiles().count("common/main"), 1)


@needs("nvcc")
class Cuda(Case):
    def test_a_relink_has_a_device_link_of_its_own(self):
        self.write("s/CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
            set(CMAKE_CUDA_ARCHITECTURES 80-real)
            project(s C CUDA)
            set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
            add_executable(test_all main.c)
            add_subdirectory(tests/a)
            add_subdirectory(tests/b)""")
        self.write("s/main.c", "int main(void) { return 0; }")
        for name, value in (("a", "nonsense"), ("b", "1")):
            self.write(f"s/tests/{name}/k.cu", f"__global__ void {name}(int *p) {{ *p = {value}; }}")
            self.write(f"s/tests/{name}/CMakeLists.txt", f"""add_library({name} OBJECT k.cu)
                add_executable(test_{name} ../../main.c $<TARGET_OBJECTS:{name}>)
                target_sources(test_all PRIVATE $<TARGET_OBJECTS:{name}>)""")
        result = self.result("categories", "-S", "s", status=1)
        self.assertEqual((result["exclude"], result["verified"]), (["a"], True))
