# Measures the running server: `make bench-live CORPUS=DIR`. ROWS picks some, as in ROWS="still crowd".

LIVE_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard bench/live/*.c))

$(LIVE_TOOLS): %: %.o
	$(call announce,link) $(LINK) -o $@ $^ $(shell $(PKG_CONFIG) --libs xcb xcb-shm)

.PHONY: bench-live
bench-live: $(BUILD)/tilecast tools node_modules $(LIVE_TOOLS)
	$(if $(CORPUS),,$(error Name the folder of benchmark pictures, as in CORPUS=../corpus))
	TILECAST_BINARY=$(BUILD)/tilecast node bench/live/main.js $(CORPUS) $(ROWS)
