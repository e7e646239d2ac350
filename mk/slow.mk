# The checks that are too slow, or need too much, for `make test`.
.PHONY: setup-slurm test-slurm soak fuzz bench bench-slurm

FUZZ_SECONDS ?= 600
RUN_PYTHON = env CTSBISECT=$(abspath $(PROGRAM)) PYTHONPATH=tests/bench $(PYTHON) -B

setup-slurm:
	@scripts/install-packages tests/slurm/packages.txt

test-slurm: $(PROGRAM) setup-slurm ## test on a private Slurm cluster; needs root or sudo
	@tests/slurm/isolated $(RUN_PYTHON) tests/cli/run.py --serial --folder=tests/slurm $(ONLY)

soak: $(PROGRAM) ## kill searches at 1,000 random moments, and resume them
	@$(RUN_PYTHON) tests/soak/run.py

fuzz: fuzzers ## run each fuzz target for FUZZ_SECONDS (600)
	@$(RUN_PYTHON) tests/fuzz/run.py $(OUT)/fuzz/tests/fuzz $(FUZZ_SECONDS) $(ONLY)

bench: $(PROGRAM) $(TOOLS) ## print the figures of docs/figures.md; ONLY picks some
	@$(if $(ONLY),,$(OUT)/tests/sim/sets_main && echo && $(OUT)/tests/sim/history_main)
	@$(RUN_PYTHON) tests/bench/run.py $(ONLY)

bench-slurm: $(PROGRAM) setup-slurm ## time four Slurm workers beside one; needs root or sudo
	@tests/slurm/isolated $(RUN_PYTHON) tests/slurm/bench.py
