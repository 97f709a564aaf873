# `make` builds build/tilecast. The parts in mk/ add the other targets.
VERSION := 0.1.0
BUILD ?= build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

include mk/compile.mk
include $(filter-out mk/compile.mk,$(sort $(wildcard mk/*.mk)))

.PHONY: clean
clean:
	rm -rf $(BUILD)
