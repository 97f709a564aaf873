# Input and elements in real programs on real desktops. CONTRIBUTING.md has the variables that pick among them.

.PHONY: test-desktops test-elements
test-desktops: packages-test-desktops
	@$(MAKE) $(PARALLEL) $(BUILD)/tilecast node_modules
	TILECAST_BINARY=$(BUILD)/tilecast node tests/desktops/run.js
	$(if $(FULL)$(PROGRAM)$(DESKTOP)$(CASE)$(LOAD),,@$(MAKE) test-elements)

test-elements: packages-test-desktops
	@$(MAKE) $(PARALLEL) $(BUILD)/tilecast node_modules
	scripts/node-tests $(BUILD) $(wildcard tests/desktops/*.test.js)
