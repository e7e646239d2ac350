# Everything that is made goes to $(OUT). `make help` lists the targets.
OUT ?= out
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# Debian's own, where there is one: that is where `make setup` installs the modules.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

PACKAGES := libuv libgit2 libcjson libpcre2-8 sqlite3 expat
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
# Expanded late, so that `make setup all` finds what setup has just installed.
LIB_FLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
COMPILE_FLAGS = -std=c11 -D_GNU_SOURCE -I. $(LIB_FLAGS) $(CPPFLAGS) $(WARNINGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -liberty -lm
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

MAIN := bisect/cli/main.c
# A library of its own, for ninja. Linked into the program, it would replace our posix_spawn too.
PRELOAD := build/ninja/preload.c
PRODUCT_CODE := $(filter-out $(PRELOAD),$(sort $(shell find base bisect build classify strategies -name '*.[ch]')))
SOURCES := $(filter-out $(MAIN) %.h,$(PRODUCT_CODE))
# Data that sources pull in with EMBED_TEXT.
EMBEDDED := $(wildcard classify/rules/*.json bisect/report/*.css bisect/report/*.js bisect/nightly/*.sql bisect/nightly/*.css)
TEST_SOURCES := $(wildcard tests/unit/*_test.c tests/sim/*_test.c)
TEST_SUPPORT := $(filter-out %_test.c %_main.c,$(wildcard tests/unit/*.c tests/sim/*.c))
TOOL_SOURCES := $(wildcard tests/sim/*_main.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/*_fuzz.c)
ALL_C := $(MAIN) $(SOURCES) $(PRELOAD) $(wildcard tests/*/*.c)
ALL_CODE := $(PRODUCT_CODE) $(PRELOAD) $(wildcard tests/*/*.[ch])

object_of = $(1:%.c=$(OUT)/%.o)
PROGRAM := $(OUT)/ctsbisect
LIBRARY := $(OUT)/libctsbisect.a
TESTS := $(TEST_SOURCES:%.c=$(OUT)/%)
TOOLS := $(TOOL_SOURCES:%.c=$(OUT)/%)

.PHONY: all help setup test test-unit test-cli test-programs sanitized-programs test-sanitized
.PHONY: fuzzers format lint lint-layers lint-python demo clean
.SECONDARY:
.DELETE_ON_ERROR:
ifneq ($(filter setup,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

all: $(PROGRAM) ## build out/ctsbisect

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 18

setup: ## install the Debian packages that are missing
	@scripts/install-packages scripts/packages.txt

$(OUT)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(call object_of,$(shell grep -l EMBED_TEXT $(SOURCES))): $(EMBEDDED)

$(LIBRARY): $(call object_of,$(SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

$(PROGRAM): $(call object_of,$(MAIN)) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(TESTS) $(TOOLS): %: %.o $(call object_of,$(TEST_SUPPORT)) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

test: test-unit test-cli ## run the unit, simulation and end-to-end tests

test-unit: $(TESTS)
	@for test in $^; do $$test || exit; done

# Our own flags must not reach the suites that the tests configure.
test-cli: $(PROGRAM)
	env -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS CTSBISECT=$(abspath $(PROGRAM)) $(PYTHON) -B tests/cli/run.py $(ONLY)

test-programs: $(PROGRAM) $(TESTS)

SANITIZED := OUT=$(OUT)/sanitized CFLAGS='-O1 -g $(SANITIZERS)'
sanitized-programs:
	$(MAKE) $(SANITIZED) test-programs

test-sanitized: ## run the tests under ASan, LSan and UBSan
	$(MAKE) $(SANITIZED) test

fuzzers: ## build the libFuzzer targets in out/fuzz/tests/fuzz
	$(MAKE) OUT=$(OUT)/fuzz CC=clang CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZ_SOURCES:%.c=$(OUT)/fuzz/%)

$(FUZZ_SOURCES:%.c=$(OUT)/%): %: %.o $(LIBRARY)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@

demo: $(PROGRAM) ## play two nights of a sample suite, green and then broken
	examples/story/nights $(abspath $(PROGRAM)) $(abspath $(OUT))/demo

format: ## lay out the C code
	clang-format -i $(ALL_CODE)

lint: lint-layers lint-python $(ALL_C:%=$(OUT)/%.tidy) ## run clang-format, clang-tidy and the other checks
	clang-format --dry-run --Werror $(ALL_CODE)

lint-layers: $(call object_of,$(MAIN) $(SOURCES)) ## check that no room uses one above it
	@$(PYTHON) scripts/check-layers $(OUT) $(PRODUCT_CODE)

lint-python:
	$(PYTHON) -m flake8 scripts/check-layers tests

$(OUT)/%.c.tidy: %.c $(OUT)/%.o .clang-tidy
	clang-tidy --quiet $< -- $(COMPILE_FLAGS) 2>/dev/null
	@touch $@

clean: ## remove out/
	rm -rf $(OUT)

include $(wildcard mk/*.mk)
-include $(ALL_C:%.c=$(OUT)/%.d)
