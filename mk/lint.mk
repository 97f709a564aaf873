# `make lint` checks every file; `make lint FILES="server/http www/decoder.js"` just those.
# `make format` lays out C, CUDA and Python files in place, and takes FILES too.

FILES ?= .
LINTED = $(sort $(patsubst ./%,%,$(shell find $(FILES) \( -name .git -o -name node_modules \
    -o -name build -o -name $(notdir $(BUILD)) \) -prune -o -type f -print)))
LINTED_C = $(filter %.c %.h %.cu %.cuh,$(LINTED))
LINTED_JS = $(filter %.js,$(LINTED))
LINTED_PYTHON = $(filter %.py,$(LINTED))
TYPED_PYTHON = $(filter-out tests/%,$(LINTED_PYTHON))
LINTED_SHELL = $(filter-out %.py,$(filter scripts/% .ci/run %.bash %.sh,$(LINTED)))

# A C file cannot be parsed if it uses a header of the CUDA Toolkit, or of a peer, that is not here.
lacks_cuda = $(shell $(CC) $(TIDY_FLAGS) -M -MG $(1) | grep -qE ' (cuda|nvjpeg|nvcomp/|fpnge)\w*\.h' && echo $(1))
UNTIDIED = $(foreach file,$(filter bench/%.c examples/%.c,$(LINTED)),$(call lacks_cuda,$(file))) \
    $(filter-out %_neon.c,$(FOREIGN_KERNELS))
TIDY_RUNS = $(addprefix tidy/,$(filter-out $(UNTIDIED),$(filter %.c,$(LINTED))))
TIDY_FLAGS += $(SOURCE_FLAGS) $(WARNINGS) -Ilib -isystem $(CUDA_ROOT)/include

.PHONY: lint lint-files lint-format lint-includes lint-js lint-python lint-shell format
lint: packages-lint
	@$(MAKE) $(PARALLEL) --keep-going lint-files
lint-files:
	@$(MAKE) lint-format lint-includes lint-js lint-python lint-shell $(TIDY_RUNS)

lint-format:
	@$(if $(LINTED_C),clang-format --dry-run --Werror $(LINTED_C))
lint-includes:
	@$(if $(LINTED_C),scripts/check-includes $(LINTED_C))
lint-js: node_modules
	@$(if $(LINTED_JS),npx eslint --max-warnings 0 $(LINTED_JS))
	@$(if $(filter www/%,$(LINTED_JS)),npx tsc -p .)
lint-python:
	@$(if $(LINTED_PYTHON),$(MAKE) --silent $(PYTHON_TOOLS)/made)
	@$(if $(LINTED_PYTHON),$(RUFF) check --quiet $(LINTED_PYTHON))
	@$(if $(LINTED_PYTHON),$(RUFF) format --quiet --diff $(LINTED_PYTHON))
	@$(if $(TYPED_PYTHON),$(MYPY) $(TYPED_PYTHON))
lint-shell:
	@$(if $(LINTED_SHELL),shellcheck $(LINTED_SHELL))

# -fno-caret-diagnostics drops the count of warnings that were suppressed in system headers.
tidy/%: | $(PROTOCOL_HEADERS)
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) -fno-caret-diagnostics \
	    $(call kernel_flags,$*) $(if $(filter %_neon.c,$*),--target=aarch64-linux-gnu)

format:
	@$(if $(LINTED_C),clang-format -i $(LINTED_C))
	@$(if $(LINTED_PYTHON),$(MAKE) --silent $(PYTHON_TOOLS)/made)
	@$(if $(LINTED_PYTHON),$(RUFF) format --quiet $(LINTED_PYTHON))
