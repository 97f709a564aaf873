# The program with a CUDA engine that fails on cue, for tests/e2e/server-engine-failure.test.js.

FAILING_GPU := tests/tilecast-failing-gpu

$(BUILD)/$(FAILING_GPU): $(APP_OBJECTS) $(CORE_OBJECTS) $(BUILD)/tests/e2e/failing_gpu.o
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS)

.PHONY: failing-gpu-asan failing-gpu-tsan
failing-gpu-asan: asan
	@$(MAKE) $(ASAN) $(BUILD)/asan/$(FAILING_GPU)
failing-gpu-tsan: tsan
	@$(MAKE) $(TSAN) $(BUILD)/tsan/$(FAILING_GPU)

test-e2e: $(BUILD)/$(FAILING_GPU)
test-e2e-asan: failing-gpu-asan
test-e2e-tsan: failing-gpu-tsan
