"""Real GoogleTest and Catch2 programs whose cases, and what each does, are read from PROGRAM.plan."""
import subprocess

from harness import build_catch2

BODY = r"""
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <unistd.h>
static bool damaged;
static std::string own_path() { return realpath("/proc/self/exe", nullptr); }
static bool passes(const std::string &name, const std::string &deed) {
    if (deed == "sleeps") return usleep(1000) == 0;
    std::ofstream(own_path() + ".ran", std::ios::app) << name << "\n";
    if (deed == "crashes") abort();
    while (deed == "hangs") pause();
    damaged |= deed == "damages";
    if (deed == "faults") puts("CUDA error: an illegal memory access was encountered");
    damaged |= deed == "faults";
    return deed != "fails" && deed != "faults" && !(deed == "minds" && damaged);
}
static void add(const std::string &name, const std::string &deed);
static bool add_all() {
    std::ifstream plan(own_path() + ".plan");
    for (std::string deed, name; plan >> deed && std::getline(plan >> std::ws, name);) add(name, deed);
    return true;
}
"""
GOOGLETEST = "#include <gtest/gtest.h>\n" + BODY + r"""
struct Planned : testing::Test {
    std::string name, deed;
    Planned(std::string name, std::string deed) : name(name), deed(deed) {}
    void TestBody() override {
        if (deed == "skips") GTEST_SKIP();
        EXPECT_TRUE(passes(name, deed));
    }
};
static void add(const std::string &name, const std::string &deed) {
    size_t dot = name.find('.');
    testing::RegisterTest(name.substr(0, dot).c_str(), name.substr(dot + 1).c_str(), nullptr, nullptr,
                          __FILE__, __LINE__, [=]() -> Planned * { return new Planned(name, deed); });
}
int main(int count, char **words) {
    testing::InitGoogleTest(&count, words);
    return add_all() && RUN_ALL_TESTS();
}
"""
CATCH2 = "#include <catch2/catch_test_macros.hpp>\n" + BODY + r"""
struct Planned : Catch::ITestInvoker {
    std::string name, deed;
    Planned(std::string name, std::string deed) : name(name), deed(deed) {}
    void invoke() const override {
        if (deed == "skips") SKIP();
        CHECK(passes(name, deed));
    }
};
static void add(const std::string &name, const std::string &deed) {
    Catch::AutoReg(Catch::Detail::make_unique<Planned>(name, deed), CATCH_INTERNAL_LINEINFO, "", {name});
}
static bool added = add_all();
"""


def build(framework, program):
    source = program.with_name(f"{framework}.cpp")
    source.write_text({"googletest": GOOGLETEST, "catch2": CATCH2}[framework])
    if framework == "catch2":
        build_catch2(source, program)
    else:
        subprocess.run(["g++", source, "-o", program, "-lgtest"], check=True)


def write_plan(program, deeds):
    """`deeds` maps the names of the cases, in their order, to what they do."""
    program.with_name(program.name + ".plan").write_text("".join(f"{deed} {name}\n" for name, deed in deeds.items()))
