# The test suites. ONLY=NAME picks the test files whose names start with NAME.

UNIT_TESTS := $(basename $(wildcard tests/unit/test_$(ONLY)*.c))
GPU_TESTS := $(basename $(wildcard tests/unit/test_engine_*.c))
UNIT_SUPPORT := $(call objects_of,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tests/%,$(wildcard tests/tools/*.c))

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(UNIT_SUPPORT) $(ARCHIVE)
	$(LINK) -o $@ $^ $(PROGRAM_LIBS) -lcmocka

$(TOOLS): $(BUILD)/tests/%: $(BUILD)/tests/tools/%.o
	$(LINK) -o $@ $^ $(shell $(PKG_CONFIG) --libs $(filter xcb%,$(PROGRAM_MODULES))) -lm

.PHONY: tools
tools: $(TOOLS)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

UNIT_RUNS := $(addprefix run/,$(UNIT_TESTS))
.PHONY: test-unit $(UNIT_RUNS)
test-unit:
	$(if $(UNIT_TESTS),,$(error No file matches tests/unit/test_$(ONLY)*.c))
	$(MAKE) $(ASAN) --output-sync=target $(UNIT_RUNS)
$(UNIT_RUNS): run/%: $(BUILD)/%
	UBSAN_OPTIONS=print_stacktrace=1 $<

.PHONY: gpu-tests test-gpu
gpu-tests: $(addprefix $(BUILD)/,$(GPU_TESTS))
test-gpu: gpu-tests
	status=0; for test in $(GPU_TESTS); do TEST_ENGINE=cuda $(BUILD)/$$test || status=1; done; \
	    exit $$status

node_tests = scripts/node-tests $(1) tests/$(2)/$(ONLY)*.test.js

.PHONY: test-viewer test-browser test-e2e test-e2e-asan test-e2e-tsan
test-viewer:
	$(call node_tests,$(BUILD),viewer)
test-browser: $(BUILD)/tilecast tools node_modules
	$(call node_tests,$(BUILD),browser)
test-e2e: $(BUILD)/tilecast tools node_modules
	$(call node_tests,$(BUILD),e2e)
test-e2e-asan test-e2e-tsan: test-e2e-%: % tools node_modules
	$(call node_tests,$(BUILD)/$*,e2e)
