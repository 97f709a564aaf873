# `make bench CORPUS=FOLDER` and `make bench-gpu CORPUS=FOLDER`. ONLY="NAME..." picks some tables.
# docs/performance.md describes the folder. The peers are linked here and nowhere else.

BENCH_SHARED := $(call objects_of,$(wildcard bench/*.c))
NVJPEG_ROOT ?= $(CUDA_ROOT)
HAS_NVJPEG := $(wildcard $(NVJPEG_ROOT)/include/nvjpeg.h)
$(BUILD)/gpu/jpeg.o: COMPILE_CUDA += -isystem $(NVJPEG_ROOT)/include
$(BUILD)/bench/gpu/%.o: CPPFLAGS += -Ilib -isystem $(CUDA_ROOT)/include
$(BUILD)/bench/nvjpeg/%.o: CPPFLAGS += -isystem $(CUDA_ROOT)/include -isystem $(NVJPEG_ROOT)/include

$(BUILD)/bench-cpu: $(call objects_of,$(wildcard bench/cpu/*.c)) $(BENCH_SHARED) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) -lzstd -llz4 -lyuv -lswscale

$(BUILD)/bench-gpu: $(call objects_of,$(wildcard bench/gpu/*.c) examples/opengl_scene.c) \
    $(BENCH_SHARED) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) -lzstd $(OPENGL_LIBS)

$(BUILD)/bench-nvjpeg: $(BUILD)/bench/nvjpeg/main.o $(BENCH_SHARED) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) -lzstd -L$(NVJPEG_ROOT)/lib -lnvjpeg

.PHONY: bench bench-gpu
bench: packages-bench node_modules
	+@$(MAKE) $(PARALLEL) $(BUILD)/bench-cpu $(BUILD)/tilecast tools
	$(BUILD)/bench-cpu '$(CORPUS)' $(ONLY)
	TILECAST_BINARY=$(BUILD)/tilecast node bench/live/main.js '$(CORPUS)' $(ONLY)

bench-gpu: packages-bench packages-egl
	$(if $(GPU_SOURCES),,$(error bench-gpu needs the CUDA Toolkit))
	+@$(MAKE) $(PARALLEL) $(BUILD)/bench-gpu $(if $(HAS_NVJPEG),$(BUILD)/bench-nvjpeg)
	$(BUILD)/bench-gpu '$(CORPUS)' $(ONLY)
	$(if $(HAS_NVJPEG),$(BUILD)/bench-nvjpeg '$(CORPUS)' $(ONLY))
