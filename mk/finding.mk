# Real programs, driven by names alone: the examples for pytest and Playwright.

.PHONY: test-finding test-finding-pytest test-finding-playwright
test-finding: packages-test packages-test-desktops
	@$(MAKE) $(PARALLEL) $(BUILD)/tilecast node_modules
	@$(MAKE) --keep-going test-finding-pytest test-finding-playwright
test-finding-pytest: $(BUILD)/tilecast
	$(WITH_CLIENT) tilecast run --desktop -o $(BUILD)/failure.html --keep failed -- $(PYTEST) -n 2 \
	    -p no:xvfb -p tilecast.pytest_plugin --tilecast-artifacts $(BUILD)/tilecast-artifacts $(ARGS) \
	    examples/gui-tests/test_calculator.py examples/gui-tests/test_mousepad.py
test-finding-playwright: $(BUILD)/tilecast node_modules
	CHROMIUM=$$(scripts/browser chromium) PATH=$(abspath $(BUILD)):$$PATH \
	    npx playwright test -c examples/playwright --output $(BUILD)/playwright
