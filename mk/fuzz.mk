# The libFuzzer targets, tests/fuzz/fuzz_NAME.c. ONLY=NAME picks some. Each starts from the files in
# tests/fuzz/seeds/NAME/ and in FUZZ_SEEDS_NAME, and uses tests/fuzz/NAME.dict if there is one.

FUZZ_SECONDS ?= 600
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_$(ONLY)*.c))
FUZZING = $(VARIANT) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=fuzzer-no-link,address,undefined

FUZZ_SEEDS_decoder := $(wildcard tests/fixtures/format-*/*/*.hex)
FUZZ_SEEDS_parameters := conf/tilecast.json $(wildcard tests/fixtures/settings-*.json)

.PHONY: fuzz test-fuzz
fuzz: packages-fuzz
	@$(MAKE) $(PARALLEL) $(FUZZING) --keep-going --output-sync=target $(FUZZ_NAMES:%=fuzz/%) \
	    FUZZ_FLAGS=-max_total_time=$(FUZZ_SECONDS)
test-fuzz:
	@$(MAKE) $(FUZZING) $(FUZZ_NAMES:%=fuzz/%) FUZZ_FLAGS='-seed=1 -runs=20000 -max_total_time=5'

fuzz/%: $(BUILD)/tests/fuzz/fuzz_%
	@scripts/fuzz $< $(FUZZ_FLAGS) $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) -- \
	    $(wildcard tests/fuzz/seeds/$*/*) $(FUZZ_SEEDS_$*)

$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(ARCHIVE)
	$(call announce,link) $(LINK) -fsanitize=fuzzer -o $@ $^ $(PROGRAM_LIBS)
