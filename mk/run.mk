# `make run` serves your desktop, or else a demonstration. ARGS are further flags for the server.

# `make run DISPLAY=` asks for the demonstration, in a Wayland session too.
DESKTOP := $(DISPLAY)$(if $(filter command,$(origin DISPLAY)),,$(WAYLAND_DISPLAY))

.PHONY: run
run: packages-$(if $(DESKTOP),build,demo)
	@$(MAKE) $(PARALLEL)
	@exec $(if $(DESKTOP),,scripts/demo-display) $(BUILD)/tilecast $(ARGS)
