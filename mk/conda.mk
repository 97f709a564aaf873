# What linting and CI need, and Debian 12 lacks, from conda-forge. CONDA may also be mamba or conda.

CONDA ?= micromamba
CONDA_PACKAGES_python := python=3.9 ruff=0.16 mypy=1.17 pytest=8 pytest-xdist pytest-xvfb python-xlib selenium \
    numpy pillow ipykernel jupyter_client
CONDA_PACKAGES_wheel := auditwheel patchelf
CONDA_PACKAGES_cuda := cuda-version=13.0 cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl

$(BUILD)/conda/%/made: mk/conda.mk
	@command -v $(CONDA) >/dev/null || \
	    { echo "This needs micromamba, or CONDA=mamba or CONDA=conda." >&2; exit 1; }
	rm -rf $(@D)
	$(CONDA) create --quiet --yes --prefix $(abspath $(@D)) --override-channels \
	    --channel conda-forge $(CONDA_PACKAGES_$*) >/dev/null
	@touch $@
