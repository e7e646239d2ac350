"""One crash of clang's CUDA back end, reduced by `narrow --reduce` and by C-Vise; and the PTX reader."""
import os
import re
import resource
import subprocess
from pathlib import Path

from measure import measure, table

from harness import PROGRAM, ROOT

COMPILER = "clang++-16"
FLAGS = "-x cuda -nocudainc -nocudalib --cuda-gpu-arch=sm_75 -Wno-unknown-cuda-version -O2"
SOURCE = ("#include <vector>\n__attribute__((device)) void keep(float *, void *);\n" + "".join(
    f'extern "C" __attribute__((global)) void kernel_{at}(float *p, int n) {{\n'
    f"    for (int i = 0; i < n; i++) p[i] = p[i] * {at + 2} + p[n - i];\n"
    + "    keep(p, __builtin_alloca(n));\n" * (at == 37) + "}\n" for at in range(60)) + "int main() {}\n")
# The quickest honest test: it spends nothing on a stack dump or on a crash report.
INTERESTING = (f"#!/bin/sh\nLLVM_DISABLE_SYMBOLIZATION=1 {COMPILER} {FLAGS} -fno-crash-diagnostics -c bug.cpp 2>&1 |\n"
               "grep -q 'Cannot select.*dynamic_stackalloc'\n")


def timed(words, folder):
    """Returns the seconds on the clock and on the processors."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = measure(words, folder, 0).seconds
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def lines(path):
    return sum(bool(line.strip()) for line in path.read_text().splitlines())


def ours(folder, jobs):
    (folder / "suite/tests/bug").mkdir(parents=True)
    (folder / "suite/CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(s CXX)\nadd_subdirectory(tests/bug)\n")
    (folder / "suite/tests/bug/CMakeLists.txt").write_text(
        f"add_executable(test_bug bug.cpp)\ntarget_compile_options(test_bug PRIVATE {FLAGS})\n")
    (folder / "suite/tests/bug/bug.cpp").write_text(SOURCE)
    measure([PROGRAM, "categories", "-S", "suite", "--", f"-DCMAKE_CXX_COMPILER={COMPILER}"], folder, 1)
    times = timed([PROGRAM, "narrow", "-j", jobs, "--bundle", "bug", "--reduce"], folder)
    return *times, lines(folder / "bug/reduced.ll")


def cvise(folder, jobs):
    """It starts from the preprocessed source, as its manual says."""
    folder.mkdir()
    (folder / "source.cpp").write_text(SOURCE)
    subprocess.run([COMPILER, *FLAGS.split(), "--cuda-device-only", "-E", "-P", "source.cpp", "-o", "bug.cpp"],
                   cwd=folder, check=True)
    (folder / "interesting").write_text(INTERESTING)
    (folder / "interesting").chmod(0o755)
    return *timed(["cvise", "--tidy", "--n", jobs, "./interesting", "bug.cpp"], folder), lines(folder / "bug.cpp")


def reduce(folder):
    jobs = len(os.sched_getaffinity(0))
    own, peer = ours(folder, jobs), cvise(folder / "cvise", jobs)
    table("A back-end crash, reduced", ["tool", "seconds", "processor seconds", "lines left"],
          [["narrow --reduce", *own], ["C-Vise", *peer], ["ratio", own[0] / peer[0], own[1] / peer[1], ""]])


def machine_code(ptx, architecture):
    """The code and constants that ptxas makes of it, or else what ptxas says."""
    cubin = ptx.with_suffix(".cubin")
    done = subprocess.run(["ptxas", "-c", f"-arch={architecture}", ptx, "-o", cubin], capture_output=True, text=True)
    if done.returncode:
        return done.stderr.replace(str(ptx), "")
    names = re.findall(r"\] (\.(?:text|nv\.constant|nv\.global)\S*)",
                       subprocess.check_output(["readelf", "-SW", cubin], text=True, stderr=subprocess.DEVNULL))
    return {name: subprocess.check_output(["readelf", "-x", name, cubin], stderr=subprocess.DEVNULL) for name in names}


def survives_rewriting(ptx, architecture="sm_75"):
    copy = ptx.with_suffix(".copy.ptx")
    copy.write_bytes(subprocess.check_output([Path(PROGRAM).parent / "tests/sim/ptx_main", ptx]))
    return machine_code(ptx, architecture) == machine_code(copy, architecture)


def ptx(folder):
    cuda = [(f"nvcc {flags}", ["nvcc", "-ptx", "-arch=sm_75", f"-I{ROOT}/examples/cuda/tests/common", *flags.split()])
            for flags in ("-O3", "-G", "-lineinfo -rdc=true")]
    story = [(f"clang {flags}", [COMPILER, "-x", "cuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-S", "-w",
                                 "--cuda-gpu-arch=sm_75", f"-I{ROOT}/examples/story/tests/common", *flags.split()])
             for flags in ("-O2", "-O0 -g")]
    rows = []
    for compilers, sources in ((cuda, "examples/cuda/tests/*/*.cu"), (story, "examples/story/tests/*/*.cpp")):
        for name, words in compilers:
            read = same = 0
            for source in sorted(ROOT.glob(sources)):
                if not subprocess.run([*words, source, "-o", folder / "a.ptx"], capture_output=True).returncode:
                    read += 1
                    same += survives_rewriting(folder / "a.ptx")
            rows.append([name, read, same])
    table("PTX, read and written again", ["compiler", "modules", "with the same machine code"], rows)
