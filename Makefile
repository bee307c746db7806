PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint pins

demo: $(READY)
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

# Pins the newest versions that pyproject.toml allows. Needs uv.
pins:
	uv pip compile -q --upgrade --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements-dev.txt

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -c requirements-dev.txt -e ".[dev]"
	touch $@

node_modules/.ready: package.json
	npm install --no-audit --no-fund --no-package-lock
	touch $@
