# Both targets first install, in .toolchain, whatever the machine lacks. See docs/setup.md.

JOBS ?= $(shell nproc)
export PATH := $(or $(SCRATCHCHECK_TOOLCHAIN),$(CURDIR)/.toolchain)/tools/bin:$(PATH)

.PHONY: run test
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

# Through env, because make would look programs up in the PATH that it started with.
define build
	@scripts/setup $@
	@env cmake --preset default --log-level=WARNING >/dev/null
	@env cmake --build --preset $@ --parallel $(JOBS)
endef

# The quick tier on this machine's GPUs. Exit code 77 means that it has none.
run:
	$(build)
	@status=0; build/bin/scratchcheck devices >/dev/null 2>&1 || status=$$?; \
	if [ $$status -eq 77 ]; then \
		echo "This machine has no AMD GPU, so the suite runs on a simulated MI210."; \
		build/bin/scratchcheck run --tier quick --sim mi210 -j $(JOBS); \
	else \
		echo "The suite runs on this machine's GPUs."; \
		build/bin/scratchcheck run --tier quick; \
	fi

test:
	$(build)
	env ctest --preset test --parallel $(JOBS)
	env python3 -m pytest harness --numprocesses $(JOBS)
