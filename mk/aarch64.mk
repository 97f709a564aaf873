# Checks that the scalar code builds for a machine that is not x86. The libraries are not there to
# link with, so it joins the objects and sees that none of them calls for vector code.

.PHONY: test-aarch64 scalar-objects
test-aarch64:
	@$(MAKE) NVCC= BUILD=$(BUILD)/aarch64 CC=aarch64-linux-gnu-gcc CFLAGS=-O0 \
	    CPPFLAGS='-idirafter /usr/include/$(shell $(CC) -print-multiarch)' scalar-objects

scalar-objects: $(APP_OBJECTS) $(CORE_OBJECTS) $(GPU_OBJECTS)
	@$(CC) -r -o $(BUILD)/joined.o $^
	@$(CC:gcc=nm) $(BUILD)/joined.o > $(BUILD)/symbols.txt
	@! grep -i ' U .*avx2' $(BUILD)/symbols.txt
	@echo "ok: the sources build for $$($(CC) -dumpmachine)"
