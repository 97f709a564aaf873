# Compiles the C and CUDA sources, and links the program.
#   SANITIZE=address,undefined  builds with those sanitizers (give it a BUILD of its own)
#   WERROR=1                    makes warnings errors
#   NVCC=                       leaves out the CUDA engine
#   NVJPEG_ROOT=FOLDER          has include/nvjpeg.h, if the CUDA Toolkit does not
#   CUDA_ARCHS=90               builds for those GPUs alone, which is quicker
#   V=1                         shows whole commands

CFLAGS ?= -O2 -g -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
LDFLAGS ?= -Wl,-z,relro,-z,now
PKG_CONFIG ?= pkg-config
FOUND_NVCC := $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
NVCC ?= $(FOUND_NVCC)

LIBRARY_MODULES := libisal zlib libzstd vpx libjpeg
PROGRAM_MODULES := $(LIBRARY_MODULES) libmicrohttpd gnutls libmd libutf8proc jansson libpng \
    xcb xcb-shm xcb-damage xcb-xfixes xcb-randr xcb-composite \
    xcb-shape xcb-screensaver xcb-dpms xcb-xtest xcb-xkb xcb-record xcb-res xkbcommon xau
# These are not linked, but loaded when they are needed: see base/on_demand.h.
ON_DEMAND_MODULES := xcb-imdkit wayland-client libpipewire-0.3 libsystemd

announce = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo '$(1) $@';))
sources_in = $(sort $(shell find $(1) -type f -name '*.$(2)' 2>/dev/null))
objects_of = $(patsubst %,$(BUILD)/%.o,$(basename $(1)))

MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
FOREIGN_KERNELS := $(if $(filter x86_64-%,$(MACHINE)),,%_avx2.c %_avx512.c) \
    $(if $(filter aarch64-%,$(MACHINE)),,%_neon.c)
PROGRAM_BASE := base/log.c base/on_demand.c
FILES_SOURCES := $(call sources_in,codec/files,c)
CORE_SOURCES := $(filter-out $(PROGRAM_BASE) $(FILES_SOURCES) $(FOREIGN_KERNELS), \
    $(call sources_in,base codec lib,c))
GPU_SOURCES := $(if $(NVCC),$(call sources_in,gpu,cu))
GPU_OBJECTS := $(call objects_of,$(or $(GPU_SOURCES),gpu/absent.c))
CORE_OBJECTS := $(call objects_of,$(CORE_SOURCES))
APP_OBJECTS := $(call objects_of,$(PROGRAM_BASE) $(FILES_SOURCES) $(call sources_in,capture input server,c))

# A field that an initializer leaves out is meant to be zero.
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wvla -Wformat=2 \
    -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
    -fno-omit-frame-pointer)
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -DTILECAST_VERSION='"$(VERSION)"' -I. \
    $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PROGRAM_MODULES) $(ON_DEMAND_MODULES) 2>/dev/null))
AVX2_FLAGS := -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt
AVX512_FLAGS := $(AVX2_FLAGS) -mavx512f -mavx512bw -mavx512vl -mavx512vbmi -mavx512vbmi2
kernel_flags = $(if $(filter %_avx2.c,$(1)),$(AVX2_FLAGS)) $(if $(filter %_avx512.c,$(1)),$(AVX512_FLAGS))
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(SANITIZER_FLAGS) -pthread -fPIC -fvisibility=hidden \
    $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(SANITIZER_FLAGS) -pthread $(CFLAGS) $(LDFLAGS)

# The nvcc on the PATH may be a script far from its toolkit, so it is asked where that is.
NVCC_PLAN := $(subst ",,$(if $(or $(NVCC),$(FOUND_NVCC)), \
    $(shell $(or $(NVCC),$(FOUND_NVCC)) --dryrun -E -x cu /dev/null 2>&1)))
nvcc_folders = $(abspath $(patsubst $(1)%,%,$(filter $(1)%,$(NVCC_PLAN))))
CUDA_ROOT := $(patsubst %/include,%,$(firstword $(call nvcc_folders,-I) /usr/include))
NVJPEG_ROOT ?= $(CUDA_ROOT)
CUDA_LIBS = $(if $(GPU_SOURCES),$(addprefix -L,$(filter-out %/stubs,$(call nvcc_folders,-L))) \
    -lcudart_static -ldl -lrt)
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARY_MODULES)) $(CUDA_LIBS) -lm
PROGRAM_LIBS = $(shell $(PKG_CONFIG) --libs $(PROGRAM_MODULES)) $(CUDA_LIBS) -lm -lresolv

# Machine code for each family that nvcc knows, and PTX for those to come.
CUDA_ARCH_FLAGS = $(if $(CUDA_ARCHS), \
    $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)),-arch=all-major)
# With no exceptions and no guarded statics, the objects link without libstdc++.
COMPILE_CUDA = $(NVCC) -std=c++17 -O3 -lineinfo -I. $(CUDA_ARCH_FLAGS) --threads 0 -MMD -MP \
    $(if $(WERROR),-Werror all-warnings) \
    -Xcompiler -Wall,-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics

WITHOUT_CUDA = without the CUDA engine: $(if $(FOUND_NVCC),NVCC is empty,nvcc was not found).
OBJECT_LIST := $(BUILD)/objects.txt

.PHONY: all
all: $(BUILD)/tilecast
	@echo "Built $< $(if $(GPU_SOURCES),with the CUDA engine.,$(WITHOUT_CUDA))"

$(BUILD)/tilecast: $(APP_OBJECTS) $(CORE_OBJECTS) $(GPU_OBJECTS) $(OBJECT_LIST)
	$(call announce,link) $(LINK) -o $@ $(filter %.o,$^) $(PROGRAM_LIBS)

# It changes with the set of objects, as when CUDA comes or goes, and so forces a new link.
$(OBJECT_LIST): FORCE
	@mkdir -p $(@D)
	@list='$(APP_OBJECTS) $(CORE_OBJECTS) $(GPU_OBJECTS)'; \
	    echo "$$list" | cmp -s - $@ || echo "$$list" > $@
.PHONY: FORCE

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(call announce,cc) $(COMPILE) $(call kernel_flags,$<) -c -o $@ $<

$(BUILD)/gpu/jpeg.o: COMPILE_CUDA += -I$(NVJPEG_ROOT)/include
$(BUILD)/%.o: %.cu
	@mkdir -p $(@D)
	$(call announce,nvcc) $(COMPILE_CUDA) -c -o $@ $<

-include $(call sources_in,$(BUILD),d)
