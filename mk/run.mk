# `make run` serves $DISPLAY, or else a demonstration. ARGS are further flags for the server.

.PHONY: run
run: packages-$(if $(DISPLAY),build,demo)
	@$(MAKE) $(PARALLEL)
	@exec $(if $(DISPLAY),,scripts/demo-display) $(BUILD)/tilecast $(ARGS)
