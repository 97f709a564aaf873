# Input in real programs on real desktops. CONTRIBUTING.md has the variables that pick among them.

.PHONY: test-desktops
test-desktops: packages-test-desktops
	@$(MAKE) $(PARALLEL) $(BUILD)/tilecast node_modules
	TILECAST_BINARY=$(BUILD)/tilecast node tests/desktops/run.js
