# Parts of the manual and of the Python client follow from the server's tables of parameters, actions and tools.
# `make generate` rewrites them, and `make test-generated` fails if one is stale.

FILL_TABLES := $(BUILD)/packaging/fill_tables
WITH_TABLES = $(shell grep -lE ' generated: ' docs/*.md clients/python/tilecast/*.py)

$(FILL_TABLES): $(FILL_TABLES).o $(ARCHIVE)
	$(call announce,link) $(LINK) -o $@ $^ $(PROGRAM_LIBS)

.PHONY: generate test-generated
generate: $(FILL_TABLES)
	@for file in $(WITH_TABLES); do $< < $$file > $<.out && { cmp -s $<.out $$file || cp $<.out $$file; } || exit; done
test-generated: $(FILL_TABLES)
	@for file in $(WITH_TABLES); do \
	    $< < $$file | diff -u $$file - || { echo "$$file is stale: run make generate"; exit 1; }; \
	    echo "ok: $$file is as generated"; \
	done
