PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install -q --disable-pip-version-check -c requirements-dev.txt
# The demo does not wait for the tools that only tests need.
APP := .venv/.app
READY := .venv/.ready

.PHONY: demo test lint pins

demo: $(APP)
	$(BIN)/annotator demo $(ARGS)

test: $(READY)
	$(BIN)/pytest -n 2 $(ARGS)

lint: $(READY) node_modules/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install biome ci --error-on-warnings
	npx --no-install tsc -p .

# Pins the newest versions that pyproject.toml allows. It must work when the present pins do not.
pins: | $(BIN)/pip
	$(BIN)/python -m pip install -q --disable-pip-version-check uv
	$(BIN)/uv pip compile -q --upgrade --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements-dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("This needs Python 3.11 or later. Name one, as in: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

$(APP): TARGET := .
$(READY): TARGET := .[dev]
# pip does not compile an editable package, and with PYTHONDONTWRITEBYTECODE every start would.
$(APP) $(READY): pyproject.toml requirements-dev.txt | $(BIN)/pip
	$(INSTALL) -e "$(TARGET)"
	$(BIN)/python -m compileall -q annotator
	touch $(APP) $@

node_modules/.ready: package.json
	npm install --no-audit --no-fund --no-package-lock
	touch $@
