# `make bench CORPUS=FOLDER` is bench-cpu, bench-live, bench-desktops and bench-arrays.
# `make bench-gpu CORPUS=FOLDER` needs a GPU. With one of those, ONLY="NAME..." picks some tables.
# FPNGE=FOLDER adds that checkout of fpnge as a peer, and NVCOMP=PREFIX the nvCOMP 5 installed there.
# docs/performance.md describes the folder. The peers are linked here and nowhere else.

BENCH_SHARED := $(call objects_of,$(wildcard bench/*.c))
HAS_NVJPEG := $(wildcard $(NVJPEG_ROOT)/include/nvjpeg.h)
$(BUILD)/bench/gpu/%.o: CPPFLAGS += -Ilib -isystem $(CUDA_ROOT)/include
$(BUILD)/bench/nvidia/nvjpeg.o: CPPFLAGS += -isystem $(CUDA_ROOT)/include -isystem $(NVJPEG_ROOT)/include
$(BUILD)/bench/nvidia/nvcom%.o: CPPFLAGS += -isystem $(CUDA_ROOT)/include -isystem $(NVCOMP)/include

$(BUILD)/bench/cpu/fpnge/glue.o: CPPFLAGS += -isystem $(FPNGE)
$(BUILD)/bench/cpu/fpnge/itself.o: $(FPNGE)/fpnge.cc
	@mkdir -p $(@D)
	$(CXX) -O3 -march=native -c -o $@ $<
FPNGE_OBJECTS := $(if $(FPNGE),$(addprefix $(BUILD)/bench/cpu/fpnge/,glue.o itself.o))

$(BUILD)/bench-cpu: $(call objects_of,$(wildcard bench/cpu/*.c)) $(FPNGE_OBJECTS) $(BENCH_SHARED) \
    $(ARCHIVE) FORCE
	$(call announce,link) $(LINK) -o $@ $(filter-out FORCE,$^) $(PROGRAM_LIBS) $(if $(FPNGE),-lstdc++) -lzstd -llz4 -lyuv -lswscale \
	    -Wl,--wrap=motion_search_run

$(BUILD)/bench-gpu: $(call objects_of,$(wildcard bench/gpu/*.c) examples/opengl_scene.c) \
    $(BENCH_SHARED) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) -lzstd $(OPENGL_LIBS)

$(BUILD)/bench-nvjpeg: $(BUILD)/bench/nvidia/nvjpeg.o $(BENCH_SHARED) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) -lzstd -L$(NVJPEG_ROOT)/lib -lnvjpeg

$(BUILD)/bench-nvcomp: $(call objects_of,$(wildcard bench/nvidia/nvcomp*.c)) $(BENCH_SHARED) $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS) -lzstd $(NVCOMP)/lib/libnvcomp.so \
	    -Wl,-rpath,$(abspath $(NVCOMP)/lib)

LIVE_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard bench/live/*.c))
$(LIVE_TOOLS): %: %.o
	$(call announce,link) $(LINK) -o $@ $^ $(shell $(PKG_CONFIG) --libs xcb xcb-shm)

.PHONY: bench bench-cpu bench-live bench-desktops bench-gpu
bench:
	+@$(MAKE) bench-cpu
	+@$(MAKE) bench-live
	+@$(MAKE) bench-desktops
	+@$(MAKE) bench-arrays

bench-cpu: packages-bench
	+@$(MAKE) $(PARALLEL) $(BUILD)/bench-cpu
	$(BUILD)/bench-cpu '$(CORPUS)' $(ONLY)

bench-live: packages-bench
	+@$(MAKE) $(PARALLEL) $(BUILD)/tilecast tools node_modules $(LIVE_TOOLS) $(NGINX)
	NGINX=$(NGINX) TILECAST_BINARY=$(BUILD)/tilecast TILECAST_PAINTER=$(BUILD)/tests/painter \
	    node bench/live/main.js '$(CORPUS)' $(ONLY)

# Six for each core. A hundred need about 8 GB of memory.
DESKTOPS ?= $(shell echo $$((6 * $$(nproc))))
bench-desktops: packages-bench
	+@$(MAKE) $(PARALLEL) $(BUILD)/tilecast $(BUILD)/bench/live/notepad
	$(WITH_CLIENT) $(PYTHON) bench/desktops/main.py $(BUILD) $(or $(ONLY),one many) --count $(DESKTOPS)

GPU_BENCHES := $(addprefix $(BUILD)/bench-,gpu $(if $(HAS_NVJPEG),nvjpeg) $(if $(NVCOMP),nvcomp))
bench-gpu: packages-bench packages-egl
	$(if $(GPU_SOURCES),,$(error bench-gpu needs the CUDA Toolkit))
	+@$(MAKE) $(PARALLEL) $(GPU_BENCHES) $(BUILD)/tilecast $(BUILD)/bench/live/player
	for bench in $(GPU_BENCHES); do $$bench '$(CORPUS)' $(ONLY) || exit; done
	$(if $(filter memory,$(or $(ONLY),memory)),python3 bench/gpu_memory.py $(BUILD))

# PYTHON must have OpenCV. With ONLY="cpu gpu" it needs PyTorch and torchvision too.
.PHONY: bench-arrays
bench-arrays: packages-bench
	+@$(MAKE) $(PARALLEL) library
	$(WITH_CLIENT) $(PYTHON) bench/arrays.py '$(CORPUS)' $(or $(ONLY),cpu)
