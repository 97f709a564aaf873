# The test suites. ONLY=NAME picks the test files whose names start with NAME.

UNIT_TESTS := $(basename $(wildcard tests/unit/test_$(ONLY)*.c))
GPU_TESTS := $(basename $(wildcard tests/unit/test_engine_*.c))
UNIT_SUPPORT := $(call objects_of,$(filter-out tests/unit/test_% $(if $(EMULATOR),%_fixture.c), \
    $(wildcard tests/unit/*.c)))
CMOCKA := -lcmocka
TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tests/%,$(wildcard tests/tools/*.c))

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(UNIT_SUPPORT) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) $(CMOCKA)

$(TOOLS): $(BUILD)/tests/%: $(BUILD)/tests/tools/%.o
	$(call announce,link) $(LINK) -o $@ $^ $(shell $(PKG_CONFIG) --libs $(filter xcb%,$(PROGRAM_MODULES))) -lm

.PHONY: test suites
test: packages-test
	@scripts/count-tests $(MAKE) $(PARALLEL) --keep-going --output-sync=target suites
# Those that mostly wait come first. The last ones fill any core that falls free, so none idles at the end.
suites: test-e2e-asan test-e2e test-browser test-python test-arrays test-example test-install \
    test-unit test-generated test-kernels test-viewer test-library examples

# What would take `make test` past a quarter of an hour, and needs no large program.
.PHONY: test-more
test-more: packages-test
	@$(MAKE) $(PARALLEL) --keep-going --output-sync=target test-e2e-tsan test-oldest-python test-pip \
	    test-fuzz test-aarch64

.PHONY: tools
tools: $(TOOLS)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

UNIT_RUNS := $(addprefix run/,$(UNIT_TESTS))
.PHONY: test-unit $(UNIT_RUNS)
# One make at a time may work in the ASan folder, so the whole suite waits for the programs there.
test-unit: $(if $(filter suites,$(MAKECMDGOALS)),failing-gpu-asan)
	$(if $(UNIT_TESTS),,$(error No file matches tests/unit/test_$(ONLY)*.c))
	@$(MAKE) $(ASAN) --keep-going --output-sync=target $(UNIT_RUNS)
$(UNIT_RUNS): run/%: $(BUILD)/%
	UBSAN_OPTIONS=print_stacktrace=1 $(EMULATOR) $<

$(BUILD)/checkasm: $(call objects_of,$(wildcard tests/checkasm/*.c)) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS)

.PHONY: test-kernels
test-kernels: $(BUILD)/checkasm
	$(EMULATOR) $<

.PHONY: gpu-tests test-gpu
gpu-tests: $(addprefix $(BUILD)/,$(GPU_TESTS))
test-gpu: gpu-tests
	@TEST_ENGINE=cuda scripts/count-tests sh -c \
	    'for test; do $$test || status=1; done; exit $${status:-0}' - $(GPU_TESTS:%=$(BUILD)/%)

node_tests = NGINX=$(NGINX) PROMTOOL=$(PROMTOOL) \
    TILECAST_PAINTER=$(BUILD)/tests/painter scripts/node-tests $(1) tests/$(2)/$(ONLY)*.test.js

.PHONY: test-viewer test-browser test-e2e test-e2e-asan test-e2e-tsan test-install
test-viewer:
	$(call node_tests,$(BUILD),viewer)
test-browser: $(BUILD)/tilecast tools node_modules $(NGINX)
	$(call node_tests,$(BUILD),browser)
test-e2e: $(BUILD)/tilecast tools node_modules $(PROMTOOL)
	$(call node_tests,$(BUILD),e2e)
test-e2e-asan test-e2e-tsan: test-e2e-%: % tools node_modules $(PROMTOOL)
	$(call node_tests,$(BUILD)/$*,e2e)
test-install: all tools node_modules $(PROMTOOL)
	$(call node_tests,$(BUILD),install)

# Debian 12's sway lacks ext-image-copy-capture. SWAY=PATH names another that has it.
SWAY ?= $(BUILD)/newer-sway/sway
$(BUILD)/newer-sway/sway: scripts/newer-sway
	scripts/newer-sway $(@D)
.PHONY: test-newer-sway
test-newer-sway: asan node_modules $(SWAY)
	NEWER_SWAY=$(abspath $(SWAY)) scripts/node-tests $(BUILD)/asan tests/e2e/wayland-pictures.test.js \
	    tests/e2e/wayland-control.test.js

# Each of its tests builds the whole program.
.PHONY: test-pip
test-pip: ONLY = pip
test-pip: packages-test node_modules
	$(call node_tests,$(BUILD),dist)

.PHONY: soak
soak: packages-soak
	@$(MAKE) $(PARALLEL) $(BUILD)/tilecast tools node_modules
	$(call node_tests,$(BUILD),soak)
