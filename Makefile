PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

PIP_INSTALL := install --no-compile --only-binary :all:

.PHONY: demo test test-lowest lint

demo: .venv/installed-base
	$(BIN)/nogo demo --port $(PORT)

# `make test SLOW=1` includes the slow tests.
test: .venv/installed-test
	$(BIN)/pytest --numprocesses auto $(if $(SLOW),,-m 'not slow')

# The quick tests, with the oldest version of each dependency that pyproject.toml allows.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/pytest --numprocesses auto -m 'not slow'

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/bin/pip .venv-lowest/bin/pip:
	@$(PYTHON) scripts/check_platform.py
	$(PYTHON) -m venv $(@:/bin/pip=)

# Python compiles only the modules that are used, which saves a third of the disk.
.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip $(PIP_INSTALL) --constraint constraints.txt --editable '.$(if $(filter base,$*),,[$*])'
	touch $@

.venv-lowest/installed: pyproject.toml constraints.txt | .venv-lowest/bin/pip
	$(PYTHON) scripts/lowest_versions.py > .venv-lowest/constraints.txt
	.venv-lowest/bin/pip $(PIP_INSTALL) --constraint .venv-lowest/constraints.txt --editable '.[test]'
	touch $@
