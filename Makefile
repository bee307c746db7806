PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install -q --python .venv --compile-bytecode -c requirements-dev.txt
# The demo does not wait for the tools that only tests need.
APP := .venv/.app
READY := .venv/.ready

.PHONY: demo test test-card lint pins

demo: $(APP)
	$(BIN)/annotator demo $(ARGS)

test: test-card
	$(BIN)/pytest -n 2 $(ARGS)

# In one process, so that Python prepares the cards once.
test-card: $(READY)
	node --test --test-isolation=none --test-reporter=dot "tests/card/*.test.js"

lint: $(READY) node_modules/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install biome ci --error-on-warnings
	npx --no-install tsc -p .

# Pins the newest versions that pyproject.toml allows. It must work when the present pins do not.
pins: | $(BIN)/uv
	$(BIN)/uv pip compile -q --upgrade --universal --python-version 3.15 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements-dev.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("This needs Python 3.15 or later. Name one, as in: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q --disable-pip-version-check uv

$(APP): TARGET := .
$(READY): TARGET := .[dev]
# An editable package is not compiled on install, and with PYTHONDONTWRITEBYTECODE every start would.
$(APP) $(READY): pyproject.toml requirements-dev.txt | $(BIN)/uv
	$(INSTALL) -e "$(TARGET)"
	$(BIN)/python -m compileall -q annotator
	touch $(APP) $@

node_modules/.ready: package.json
	npm install --no-audit --no-fund --no-package-lock
	touch $@
