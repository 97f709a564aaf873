# `make bench CORPUS=FOLDER` and `make bench-gpu CORPUS=FOLDER`. ONLY="NAME..." picks some tables.
# docs/performance.md describes the folder. The peers are linked here and nowhere else.

BENCH_SHARED := $(call objects_of,$(wildcard bench/*.c))
$(BUILD)/bench/gpu/%.o: CPPFLAGS += -Ilib -isystem $(CUDA_ROOT)/include

$(BUILD)/bench-cpu: $(call objects_of,$(wildcard bench/cpu/*.c)) $(BENCH_SHARED) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) -lzstd -llz4 -lyuv -lswscale

$(BUILD)/bench-gpu: $(call objects_of,$(wildcard bench/gpu/*.c) examples/opengl_scene.c) \
    $(BENCH_SHARED) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) -lzstd $(OPENGL_LIBS)

.PHONY: bench bench-gpu
bench: packages-bench node_modules
	+@$(MAKE) $(PARALLEL) $(BUILD)/bench-cpu $(BUILD)/tilecast tools
	$(BUILD)/bench-cpu '$(CORPUS)' $(ONLY)
	TILECAST_BINARY=$(BUILD)/tilecast node bench/live/main.js '$(CORPUS)' $(ONLY)

bench-gpu: packages-bench packages-egl
	$(if $(GPU_SOURCES),,$(error bench-gpu needs the CUDA Toolkit))
	+@$(MAKE) $(PARALLEL) $(BUILD)/bench-gpu
	$(BUILD)/bench-gpu '$(CORPUS)' $(ONLY)
