# Every target builds .venv first if it is missing or out of date.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := $(VENV)/.installed
# No one NumPy or SciPy has wheels for both 3.11 and 3.15, so from 3.15 on the newest are taken.
PINS := $$($(BIN)/python -c "import sys; print('-c constraints.txt' * (sys.version_info < (3, 15)), end='')")
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check $(PINS)

.PHONY: help reports lab test lint format bench clean

help:
	@echo "make reports   run the worked analyses and write them to reports/ as HTML"
	@echo "make lab       open the notebooks in JupyterLab"
	@echo "make test      run the tests"
	@echo "make lint      check style, types and import layers"
	@echo "make format    format the code"
	@echo "make bench     time each step beside the fastest peer"
	@echo "make clean     remove .venv and the caches"

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and \
		'Python 3.11 or later is needed. Name one with: make PYTHON=python3.12')"
	$(BIN)/python -c "import pip" 2>/dev/null || $(PYTHON) -m venv $(VENV)
	@echo "Installing the libraries into $(VENV). This takes a few minutes, once."
	@$(INSTALL) -e ".[dev]"
	touch $@

reports: $(INSTALLED)
	$(BIN)/workbook build

# The variable makes this environment's kernel win over any other that is called python3.
# In a container the only user is often root. JupyterLab's terminals open where it was started.
lab: $(INSTALLED)
	cd notebooks && PATH="$(abspath $(BIN)):$$PATH" JUPYTER_PREFER_ENV_PATH=1 python -m jupyterlab --allow-root

test: $(INSTALLED)
	$(BIN)/python -m pytest -n auto --maxprocesses 4

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

bench: $(INSTALLED)
	@$(INSTALL) -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ROWS)

clean:
	rm -rf $(VENV) .*_cache .hypothesis dist
