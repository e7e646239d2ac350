"""Seeds each libFuzzer target from the project's own rules and formats, and runs it.

Usage: run.py FOLDER SECONDS [TARGET...], where FOLDER holds the targets.
"""
import concurrent.futures
import json
import os
import struct
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RULES = [rule for path in sorted(ROOT.glob("classify/rules/*.json")) for rule in json.loads(path.read_text()).get("rules", [])]
MANIFEST = """cc = cc$ -O2
pool p
  depth = 1
rule C_COMPILER__a
  command = ${cc} $in -o $out $FLAGS
  depfile = a.d
  deps = gcc
rule C_EXECUTABLE_LINKER__a
  command = cc @$rspfile
  rspfile = $out.rsp
  rspfile_content = $in_newline
  restat = 1
build a.o | a.x: C_COMPILER__a a.d | a.h || all |@ b
  FLAGS = $$x $
    y
build b: C_EXECUTABLE_LINKER__a a.o
  pool = p
build all: phony
default b
\f# ninja log v5
1\t2\t3\ta.o\t1f
\fa.o: a\\ b.c \\
 a.h
\f# ninjadeps
""".encode() + struct.pack("<II4sI", 4, 8, b"a.o", 0xFFFFFFFF) + struct.pack("<IIQI", 0x80000010, 0, 5, 0)
SEEDS = {
    "log": [chr(number % 16) + rule.get("example", "") for number, rule in enumerate(RULES)],
    "rules": [json.dumps({"terms": {"x": "a+"}, "rules": [rule]}) for rule in RULES],
    "journal": [path.read_text() for path in ROOT.glob("tests/formats/journal-*")] + [
        '{"format":1}\n{"search":"s","question":"0","verdict":{"outcome":"fail","findings":[{}],"details":{}},"lasting":true}\n{"fact":"f","value":1}\n'],
    "lit": [json.dumps({"tests": [{"code": "FAIL", "elapsed": 0.5, "name": "s :: a", "output": output}]}, indent=2)
            for output in ("# RUN: at line 1\nfalse\n\0\U0001F600", "false # RUN: at line 2\n" + "x" * 4000)],
    "ptx": [(ROOT / "tests/formats/sample.ptx").read_text()],
    "ninja": [MANIFEST, "include .ninja_log\nsubninja a.d\n\fx = 1\n\fbuild $x: phony\n",
              "ctsbisect step 1 3 a b 5 7\no c 644\nh <source>/a.h\nw a.map\ntied\nend\n"],
    "config": ['{"source": "s", "jobs": 2, "run": true, "arguments": ["-DA=1"], "env": {"A": "b"}, "test-timeout": "5m", "shard": "1/2",\n'
               ' "configurations": {"cuda": {"only": ["a"], "exclude-file": "f", "memory": "2G"}}}'],
    "expectations": ['\ufeff# why\r\nusm/adds, two,Fail\r\n# ctsbisect: keep\nqueue/*,Timeout # x\n"usm/a ""b""",flake\n'
                     '# ctsbisect: test-crash (run, with c): x\nusm/gone,Crash\n'],
    "framework": ['\0a\n\f<Catch2TestRun><TestCase name="a"><Expression success="false" filename="f" line="1"><Original>x</Original>'
                  '</Expression><OverallResult success="false" skips="0"/></TestCase><TestCase name="b">',
                  "\1[ RUN      ] a\n[       OK ] a (0 ms)\n[ RUN      ] b\nf:1: Failure\n[  FAILED  ] b (1 ms)\n[ RUN      ] c\n\f",
                  '\2a...\na passed\nb...\nb FAILED\nFAILED 1 of 2 sub-tests.\n\f{"results": {"a": "pass", "b": "fail"}}',
                  '\3# list\nBasic,basic/test_basic\nCL_DEVICE_TYPE_GPU, Images ,"images/test_images a,b"\n'],
    "exclude": ["\ufeff# why [\r\nbuffer \r\n# ctsbisect: keep\nqueue # x\n# ctsbisect: timeout (run, flaky, with a, on b): x\nextension/usm\n# \\\n"],
}


def fuzz(folder, seconds, name):
    corpus = folder / f"{name}-corpus"
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[name]):
        (corpus / f"seed-{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
    done = subprocess.run([folder / f"{name}_fuzz", corpus, f"-max_total_time={seconds}", "-timeout=60", f"-artifact_prefix={folder}/{name}-"],
                          capture_output=True, text=True, errors="replace")
    print(f"{name}: {done.stderr[-4000:] if done.returncode else done.stderr.splitlines()[-1]}", flush=True)
    return done.returncode


if __name__ == "__main__":
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sys.exit(any(list(pool.map(lambda name: fuzz(Path(sys.argv[1]), sys.argv[2], name), sys.argv[3:] or SEEDS))))
