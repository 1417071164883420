PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: render-test update-snapshots test lint bench docs install

render-test: install
	$(BIN)/helm-harness check

update-snapshots: install
	$(BIN)/helm-harness update

test: install
	$(BIN)/pytest -q -n auto --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# On generated charts, or with CHARTS=folder on yours.
bench: install
	$(BIN)/python -m benchmarks $(if $(CHARTS),"$(CHARTS)")

docs: install
	$(BIN)/helm-harness rules --format markdown > docs/rules.md
	$(BIN)/python tools/module_index.py

# pip compiles what it installs, but not an editable package, whose every start may then do it again.
install: $(INSTALLED)
	@$(BIN)/python -m compileall -q harness

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
