# `make` builds build/tilecast. The parts in mk/ add the other targets.
VERSION := 0.2.0
BUILD ?= build

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

# For a make within make: use every core, unless the user has said how many.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# The other parts use what these define.
FIRST_PARTS := mk/compile.mk mk/protocols.mk mk/assets.mk mk/packages.mk mk/sanitizers.mk mk/install.mk
include $(FIRST_PARTS) $(filter-out $(FIRST_PARTS),$(sort $(wildcard mk/*.mk)))

.PHONY: clean
clean:
	rm -rf $(BUILD)
