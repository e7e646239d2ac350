"""Tests start and are judged as ctest would do it, and outside a layout each is a category."""
import re
import subprocess
from pathlib import Path

from harness import Case, failing_sets

HEAD = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nenable_testing()\n"
# Runs its first argument in sh, with the others as $0, $1 and so on.
RUNNER = """#include <unistd.h>
int main(int count, char **words) {
    return execl("/bin/sh", "sh", "-c", words[1], words[2], count > 3 ? words[3] : 0, NULL);
}
"""


class Project(Case):
    def project(self, lists, **sources):
        self.write("s/CMakeLists.txt", HEAD + "add_executable(runner runner.c)\n" + lists)
        for name, text in {"runner": RUNNER, **sources}.items():
            self.write(f"s/{name}.c", text)
        subprocess.run(["cmake", "-GNinja", "-Ss", "-Bb"], cwd=self.folder, check=True, capture_output=True)

    def categories(self, *options, status):
        return self.result("categories", "-B", "b", "--run", *options, status=status)

    def ctest_failures(self):
        said = subprocess.run(["ctest"], cwd=self.folder / "b", capture_output=True, text=True).stdout
        return sorted(re.findall(r"\d+ - (.+) \(", said.partition("The following tests FAILED:")[2]))


def case(name, script, properties="", arguments=""):
    return (f'add_test(NAME "{name}" COMMAND runner [[{script}]] {arguments})\n'
            f'set_tests_properties("{name}" PROPERTIES LABELS x {properties})\n')


class Properties(Project):
    def test_each_property_is_judged_as_ctest_judges_it(self):
        self.project("".join([
            case("arguments", 'test "$0" = "a b" && test -z "$1" && test $# = 1', arguments='"a b" ""'),
            case("folder", "test -f runner.c", "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}"),
            case("variables", 'test "$A" = 0:1 -a -z "$HOME"',
                 'ENVIRONMENT A=1 ENVIRONMENT_MODIFICATION "A=path_list_prepend:0;HOME=unset:"'),
            case("skipped", "exit 77", "SKIP_RETURN_CODE 77"),
            case("disabled", "exit 1", "DISABLED ON"),
            case("will fail", "exit 1", "WILL_FAIL ON"),
            case("will fail (but passes)", "true", "WILL_FAIL ON"),
            case("bad words", "echo MISMATCH", "FAIL_REGULAR_EXPRESSION MIS.ATCH"),
            case("good words", "echo fine && false", "PASS_REGULAR_EXPRESSION ^fine"),
            case("slow", "sleep 30", "TIMEOUT 0.3"),
            case("no folder", "true", "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/absent"),
            "add_test(short_form runner true)\nadd_test(NAME no_program COMMAND no-such-program)\n"]))
        result = self.categories(status=1)
        self.assertEqual(result["exclude"], ["bad words", "no folder", "no_program", "slow", "will fail (but passes)"])
        self.assertEqual(result["exclude"], self.ctest_failures())
        for finding in result["findings"]:
            if finding["categories"] != ["slow"]:
                shown = subprocess.run(self.folder / finding["reproduce"], capture_output=True)
                self.assertNotEqual(shown.returncode, 0)

    def test_fixtures_locks_and_order(self):
        locked = "mkdir lock && sleep 0.1 && rmdir lock || touch overlap"
        self.project("".join([
            case("a_user", "test -f ready", "FIXTURES_REQUIRED good"),
            case("b_cleanup", "rm ready", "FIXTURES_CLEANUP good"),
            case("c_setup", "sleep 0.2 && touch ready", "FIXTURES_SETUP good"),
            case("d_blocked", "true", "FIXTURES_REQUIRED bad"),
            case("e_broken", "false", "FIXTURES_SETUP bad"),
            *(case(f"lock{index}", locked, "RESOURCE_LOCK device") for index in range(3))]))
        self.assertEqual(self.categories("-j4", status=1)["exclude"], ["d_blocked", "e_broken"])
        self.assertEqual(self.categories("-j4", "--only", "a_user,d_blocked", status=1)["exclude"], ["d_blocked"])
        self.assertEqual([name for name in ("ready", "overlap") if (self.folder / "b" / name).exists()], [])

    def test_a_server_that_a_setup_starts_lasts_for_the_tests_and_no_longer(self):
        self.project(case("starts", "setsid sleep 600 >/dev/null 2>&1 & echo $! > pid", "FIXTURES_SETUP server")
                     + case("uses", "sleep 0.1 && kill -0 $(cat pid)", "FIXTURES_REQUIRED server"))
        self.categories(status=0)
        self.assertFalse(Path("/proc", (self.folder / "b/pid").read_text().strip()).exists())

    def test_custom_commands_run_once_around_the_tests(self):
        self.project(case("a", "test -e ready") + case("b", "test -e ready"))
        custom = self.write("b/CTestCustom.cmake", 'set(CTEST_CUSTOM_PRE_TEST "mkdir ready" "test -x runner")\n'
                                                   'set(CTEST_CUSTOM_POST_TEST "rmdir ready")\n')
        self.categories(status=0)
        self.assertEqual(((self.folder / "b/ready").exists(), self.ctest_failures()), (False, []))
        custom.write_text("set(CTEST_CUSTOM_PRE_TEST false)\n")
        result = self.categories(status=3)
        self.assertEqual((result["exclude"], "CTestCustom.cmake" in result["reason"]), ([], True))

    def test_resources_and_limits_that_move_are_left_to_ctest(self):
        resources = self.write("gpus.json", '{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "7"}]}]}')
        uses = 'mkdir busy && sleep 0.1 && rmdir busy && test "$CTEST_RESOURCE_GROUP_0_GPUS:$A" = id:7,slots:1:x'
        self.project(f"set(CTEST_RESOURCE_SPEC_FILE {resources})\n" + "".join([
            *(case(f"gpu{index}", uses, "RESOURCE_GROUPS gpus:1 ENVIRONMENT_MODIFICATION A=string_append:x")
              for index in range(3)),
            case("too many", "true", "RESOURCE_GROUPS gpus:2"),
            case("skips", "exit 77", "RESOURCE_GROUPS gpus:1 SKIP_RETURN_CODE 77"),
            case("cut short", "echo ready && sleep 30", 'TIMEOUT_AFTER_MATCH "0.3;ready"'),
            case("given longer", "echo ready && sleep 2", 'TIMEOUT 1.5 TIMEOUT_AFTER_MATCH "60;ready"')]))
        result = self.categories("-j4", status=1)
        self.assertEqual(failing_sets(result), {"cut short": "timeout", "too many": "test-failure"})
        skipped = [each["name"] for each in result["categories"] if each["status"] == "skipped"]
        self.assertEqual((skipped, result.get("notes")), (["skips"], None))
        self.assertFalse((self.folder / "b/Testing/Temporary/LastTestsFailed.log").exists())
        self.assertEqual(result["exclude"], self.ctest_failures())

    def test_a_test_gets_what_those_before_it_leave_unless_they_are_excluded(self):
        self.project(case("writes", "echo > made") + case("reads", "rm made", "DEPENDS writes"))
        self.assertEqual([each["name"] for each in self.categories("--only", "reads", status=0)["categories"]
                          if each["status"] == "passed"], ["reads"])
        self.write("list", "writes\n")
        self.assertEqual(failing_sets(self.result("gate", "list", "-B", "b", status=1)), {"reads": "test-failure"})

    def test_a_test_is_not_blamed_for_the_build_of_one_before_it(self):
        self.project("add_executable(broken broken.c)\nadd_test(NAME first COMMAND broken)\n"
                     + case("second", "true", "DEPENDS first"), broken="int x = nonsense;")
        self.assertEqual(self.categories("--only", "second", status=3)["exclude"], [])
        self.assertEqual(self.categories(status=1)["exclude"], ["first"])

    def test_a_hunt_runs_the_tests_that_the_failing_one_depends_on(self):
        history = self.repository("s")
        self.project(case("writes", "sh $0", arguments="${CMAKE_SOURCE_DIR}/script")
                     + case("reads", "rm made", "DEPENDS writes"))
        ids = [history.commit({"script": f"echo {day} > {'made' if day < 3 else 'other'}"}) for day in range(5)]
        finding, = self.result("commits", f"{ids[0]}..HEAD", "-B", "b", "--run", status=0)["findings"]
        self.assertEqual((finding["categories"], finding["commit"]), (["reads"], ids[3]))


class PlainProjects(Project):
    def test_a_program_that_does_not_build_fails_its_own_tests(self):
        self.project(case("sound", "true") + "add_executable(broken broken.c)\n"
                     "add_test(NAME one COMMAND broken 1)\nadd_test(NAME two COMMAND broken 2)\n"
                     "add_test(NAME script COMMAND sh -c \"./runner true\")\n", broken="int x = nonsense;")
        listed = self.result("list", "-B", "b", status=0)["categories"]
        self.assertEqual([(each["name"], each.get("programs", [])) for each in listed],
                         [("one", ["broken"]), ("script", []), ("sound", ["runner"]), ("two", ["broken"])])
        self.assertEqual(failing_sets(self.categories(status=1)), {"one": "compile-error", "two": "compile-error"})
        self.ctsbisect("exclude", "list", "-B", "b", "--run", status=0)
        self.assertEqual(re.findall("(?m)^[^#\n].*", (self.folder / "list").read_text()), ["one", "two"])

    def test_narrow_names_the_member_of_a_library_that_does_not_link(self):
        self.project("add_library(parts STATIC sound.c faulty.c)\nadd_executable(user user.c)\n"
                     "target_link_libraries(user parts)\nadd_test(NAME uses COMMAND user)\n" + case("other", "true"),
                     sound="int sound;", faulty="int absent(void); int part(void) { return absent(); }",
                     user="int part(void); int main(void) { return part(); }")
        self.categories(status=1)
        self.assertEqual(self.result("narrow", status=0)["findings"][0]["sources"], ["faulty.c", "user.c"])

    def test_a_log_of_ctest_gives_the_whole_names_of_tests(self):
        self.project(case("test_sound", "true") + case("test_wrong", "echo error: wrong; false")
                     + case("test_all", "false") + case("two  spaces", "false"))
        subprocess.run(["sh", "-c", "ninja -C b && ctest --test-dir b --output-on-failure > log"],
                       cwd=self.folder, capture_output=True)
        self.ctsbisect("exclude", "list", "-B", "b", "--from", "log", status=0)
        self.assertEqual(re.findall("(?m)^[^#\n].*", (self.folder / "list").read_text()), self.ctest_failures())

    def test_what_ninja_builds_by_default_is_there_and_nothing_else(self):
        self.project(case("loads", "test -f libplugin.so -a -f data") + "add_library(plugin MODULE plugin.c)\n"
                     "add_custom_target(copy ALL COMMAND touch data)\n"
                     "add_executable(rejected EXCLUDE_FROM_ALL rejected.c)\n"
                     "add_test(NAME rejects COMMAND ${CMAKE_COMMAND} --build . --target rejected)\n"
                     "set_tests_properties(rejects PROPERTIES WILL_FAIL ON)\n",
                     plugin="int plugin;", rejected="#error no")
        self.categories("--only", "loads", status=0)
        self.categories(status=0)

    def test_tests_that_are_discovered_in_a_program_follow_it(self):
        def cases(*names):
            listing = "Suite." + "".join("\\n  " + name for name in names)
            return ("#include <stdio.h>\n#include <string.h>\nint main(int count, char **words) {\n"
                    f'return strstr(words[1], "list") ? !puts("{listing}") : strstr(words[1], "bad") != NULL; }}')
        self.project("include(GoogleTest)\nadd_executable(cases cases.c)\ngtest_discover_tests(cases)\n",
                     cases=cases("good"))
        self.assertEqual([each["name"] for each in self.categories(status=0)["categories"]], ["Suite.good"])
        self.write("s/cases.c", cases("good", "bad"))
        self.assertEqual(self.categories(status=1)["exclude"], ["Suite.bad"])
        self.assertEqual(self.ctest_failures(), ["Suite.bad"])

    def test_a_hunt_follows_one_of_a_programs_tests(self):
        history = self.repository("s")
        in_source = "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}"
        self.project("".join(case(name, f"grep -q fine {name}", in_source) for name in "ab"))
        ids = [history.commit({"a": f"fine {index}", "b": "fine" if index < 2 else "bad"}) for index in range(5)]
        result = self.result("commits", f"{ids[0]}..HEAD", "-B", "b", "--run", status=0)
        self.assertEqual([(each["categories"], each["commit"]) for each in result["findings"]], [(["b"], ids[2])])


class Discovered(Project):
    """A program that does not build has no list of tests in a clean tree, and an old list in a used one."""

    def setUp(self):
        super().setUp()
        self.git = self.repository("s")
        self.project("include(GoogleTest)\nadd_executable(cases cases.c)\ngtest_discover_tests(cases)\n"
                     + case("other", "true"), cases=self.source(0))
        self.first = self.git.commit()
        self.write("list", "")

    def source(self, status):
        return ("#include <stdio.h>\n#include <string.h>\nint main(int count, char **words) {\n"
                f'return strstr(words[1], "list") ? !puts("Suite.\\n  a\\n  b") : {status}; }}')

    def commits(self, *statuses):
        return [self.git.commit({"cases.c": self.source(status), "day": str(day)})
                for day, status in enumerate(statuses)]

    def night(self, status):
        return self.result("triage", "list", "-B", "b", "--history", "history.db", "-j1", status=status)

    def test_a_compile_error_is_traced(self):
        self.night(0)
        ids = self.commits(0, 0, "absent", "absent")
        self.assertEqual({each.get("commit") for each in self.night(1)["findings"]}, {ids[2]})

    def test_the_history_shows_one_broken_step_once(self):
        self.commits("absent")
        self.write("s/CMakeLists.txt", (self.folder / "s/CMakeLists.txt").read_text()
                   + "add_test(NAME one COMMAND cases)\nadd_test(NAME two COMMAND cases)\n")
        self.ctsbisect("gate", "list", "-B", "b", "--history", "history.db", status=1)
        text = self.ctsbisect("history", "--history", "history.db", "--html", "page.html", status=0).stdout
        page = (self.folder / "page.html").read_text()
        self.assertRegex(text, r"3 failing(?s:.*) and 2 others .*\n    cases.c:.*\n.*\n    It also fails one, two.")
        self.assertEqual((text.count("[X]"), page.count("<article"), page.count(" changed</th>")), (1, 1, 0))

    def test_a_commit_at_which_the_program_does_not_build_is_not_good(self):
        ids = self.commits(0, 1, *["absent"] * 6, 1)
        result = self.result("commits", f"{self.first}..HEAD", "-B", "b", "--run", "-j1", status=0)
        self.assertEqual({each.get("commit") for each in result["findings"]}, {ids[1]})

    def test_the_commit_after_one_that_does_not_build_is_not_blamed_alone(self):
        ids = self.commits(0, "absent", "absent", 1)
        result = self.result("commits", f"{self.first}..HEAD", "-B", "b", "--run", "-j1", status=3)
        self.assertEqual([each["candidates"] for each in result["findings"]], [ids[1:]])

    def test_a_compile_error_is_found_in_a_workspace_that_has_built_the_program(self):
        ids = self.commits(*[0] * 9, *["absent"] * 3)
        result = self.result("commits", f"{self.first}..HEAD", "-B", "b", "-j1", status=0)
        self.assertEqual({each.get("commit") for each in result["findings"]}, {ids[9]})


class Layouts(Project):
    def test_a_category_has_the_tests_of_its_folder_and_a_missing_device_means_none(self):
        self.write("s/tests/queue/t.c", "int main(int count, char **words) { return count == 3; }")
        self.write("s/tests/queue/CMakeLists.txt", "add_executable(test_queue t.c)\n"
                   "add_test(NAME test_queue COMMAND test_queue --device ${DEVICE})\n")
        self.write("s/tests/bare/CMakeLists.txt", "add_executable(test_bare ../queue/t.c)")
        self.project("add_subdirectory(tests/queue)\nadd_subdirectory(tests/bare)\n" + case("outside", "false"))
        result = self.categories(status=1)
        self.assertEqual(([each["name"] for each in result["categories"]], result["exclude"]),
                         (["bare", "outside", "queue"], ["outside"]))
        subprocess.run(["cmake", "b", "-DDEVICE=gpu"], cwd=self.folder, check=True, capture_output=True)
        self.assertEqual(self.categories(status=1)["exclude"], ["outside", "queue"])
