# The Python client. Its linters run on the oldest Python that it supports.

PYTHON ?= /usr/bin/python3
PYTEST = $(PYTHON) -m pytest -p no:cacheprovider
PYTHON_TOOLS := $(BUILD)/conda/python
OLDEST_PYTHON := $(abspath $(PYTHON_TOOLS))/bin/python
RUFF := RUFF_NO_CACHE=true $(PYTHON_TOOLS)/bin/ruff
MYPY := MYPYPATH=clients/python $(OLDEST_PYTHON) -m mypy --strict --no-error-summary --cache-dir=$(BUILD)/mypy

# The client and the program of this tree, as if they were installed.
WITH_CLIENT = PATH=$(abspath $(BUILD)):$$PATH PYTHONPATH=$(abspath clients/python) \
    PYTHONPYCACHEPREFIX=$(abspath $(BUILD))/pycache

.PHONY: test-arrays test-gpu-arrays test-python test-oldest-python test-example
# The tests mostly wait, so more than there are cores can run at once.
test-python: $(BUILD)/tilecast
	$(WITH_CLIENT) $(PYTEST) -p pytester -p no:xvfb -n 3 tests/python/test_$(ONLY)*.py
ARRAY_TESTS = $(WITH_CLIENT) LD_LIBRARY_PATH=$(abspath $(BUILD)):$$LD_LIBRARY_PATH $(PYTEST) -p no:xvfb
test-arrays: $(SERVER_LIBRARY)
	$(ARRAY_TESTS) -n 2 tests/arrays/test_$(ONLY)*.py
# PYTHON must have PyTorch, CuPy and JAX, each with CUDA.
test-gpu-arrays: $(BUILD)/tilecast $(SERVER_LIBRARY)
	TEST_ARRAYS=torch,torch-cpu,cupy,jax,jax-cpu XLA_PYTHON_CLIENT_PREALLOCATE=false \
	    $(ARRAY_TESTS) $(addprefix tests/arrays/,test_encoding.py test_serving.py cuda_only.py)
test-oldest-python: $(PYTHON_TOOLS)/made
	@$(MAKE) test-python test-arrays PYTHON=$(OLDEST_PYTHON)
test-example: $(BUILD)/tilecast node_modules
	CHROMIUM=$$(scripts/browser chromium) CHROMEDRIVER=$$(scripts/browser chromedriver) \
	$(WITH_CLIENT) tilecast run -o $(BUILD)/failure.html --keep failed -- $(PYTEST) \
	    -p tilecast.pytest_plugin --tilecast-artifacts $(BUILD)/tilecast-artifacts $(ARGS) examples/gui-tests/test_chart.py
