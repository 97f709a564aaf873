# Builds for aarch64, and runs the tests of the engines there under qemu-user. The rest of the program
# is only compiled. Debian's libraries for arm64 are unpacked into the build folder, not installed.

ARM_ROOT := $(abspath $(BUILD))/aarch64/root
ARM_PACKAGES := libcmocka0 libisal2 zlib1g libzstd1 libpng-dev libvpx-dev
QEMU = qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(ARM_ROOT)/lib
CROSS = NVCC= CC=aarch64-linux-gnu-gcc CPPFLAGS='-idirafter /usr/include/$(MACHINE)' \
    EMULATOR='$(QEMU)' PROGRAM_LIBS='$(ARM_ROOT)/lib/* -lm' CMOCKA=

.PHONY: test-aarch64 emulated-tests bench-aarch64
test-aarch64: $(ARM_ROOT)/lib
	@$(MAKE) $(CROSS) BUILD=$(BUILD)/aarch64 CFLAGS=-O1 emulated-tests

bench-aarch64: packages-test $(ARM_ROOT)/lib
	+@$(MAKE) $(PARALLEL) $(CROSS) BUILD=$(BUILD)/aarch64/fast $(BUILD)/aarch64/fast/checkasm
	@scripts/count-instructions $(QEMU) $(BUILD)/aarch64/fast/checkasm

$(ARM_ROOT)/lib:
	@scripts/packages foreign $(ARM_ROOT) $(ARM_PACKAGES)

emulated-tests: test-kernels $(addprefix run/,$(basename $(wildcard tests/unit/test_engine_*.c tests/unit/test_rules.c)))
