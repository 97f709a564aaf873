# Further builds of the same sources, each in a folder of its own and without CUDA.

VARIANT = NVCC= CFLAGS='-O1 -g'
ASAN = $(VARIANT) BUILD=$(BUILD)/asan SANITIZE=address,undefined
TSAN = $(VARIANT) BUILD=$(BUILD)/tsan SANITIZE=thread

# Everything but main, for test programs to pick from.
ARCHIVE := $(BUILD)/tests/everything.a

.PHONY: asan tsan
asan:
	@$(MAKE) $(ASAN) $(BUILD)/asan/tilecast
tsan:
	@$(MAKE) $(TSAN) $(BUILD)/tsan/tilecast

$(ARCHIVE): $(filter-out %/main.o,$(APP_OBJECTS)) $(CORE_OBJECTS) $(GPU_OBJECTS) $(OBJECT_LIST)
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) rcs --thin $@ $(filter %.o,$^)
