# The tools for the Python client. They come from conda-forge, which has ruff and the oldest Python
# that the client supports; Debian 12 has neither. CONDA may also be mamba or conda.

CONDA ?= micromamba
PYTHON_PACKAGES := python=3.9 ruff=0.16 mypy=1.17 pytest=8 pytest-xdist selenium
PYTHON_TOOLS := $(BUILD)/python
PYTHON := $(abspath $(PYTHON_TOOLS))/bin/python
PYTEST := $(PYTHON) -m pytest -p no:cacheprovider
RUFF := RUFF_NO_CACHE=true $(PYTHON_TOOLS)/bin/ruff
MYPY := MYPYPATH=clients/python $(PYTHON) -m mypy --strict --no-error-summary --cache-dir=$(BUILD)/mypy

$(PYTHON_TOOLS)/made: mk/python.mk
	@command -v $(CONDA) >/dev/null || \
	    { echo "Python's tests and linters need micromamba, or CONDA=mamba or CONDA=conda." >&2; exit 1; }
	rm -rf $(PYTHON_TOOLS)
	$(CONDA) create --quiet --yes --prefix $(abspath $(PYTHON_TOOLS)) --override-channels \
	    --channel conda-forge $(PYTHON_PACKAGES) >/dev/null
	@touch $@

# The client and the program of this tree, as if they were installed.
WITH_CLIENT = PATH=$(abspath $(BUILD)):$$PATH PYTHONPATH=$(abspath clients/python) \
    PYTHONPYCACHEPREFIX=$(abspath $(BUILD))/pycache

.PHONY: test-python test-example
test-python: $(BUILD)/tilecast $(PYTHON_TOOLS)/made
	$(WITH_CLIENT) $(PYTEST) -p pytester tests/python/test_$(ONLY)*.py
test-example: $(BUILD)/tilecast $(PYTHON_TOOLS)/made
	$(WITH_CLIENT) tilecast run -o $(BUILD)/failure.html --keep failed -- $(PYTEST) \
	    -p tilecast.pytest_plugin --tilecast-artifacts $(BUILD)/tilecast-artifacts $(ARGS) examples/gui-tests
