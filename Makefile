PYTHON ?= python3
TIMES ?= 20
BIN := .venv/bin

.DEFAULT_GOAL := help
.PHONY: help workflows check delta test slow act cases fuzz lint schemas upstream pins bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

workflows: .venv/installed ## Render the workflows and print their delta
	@$(BIN)/wfgen render
	@$(BIN)/wfgen delta

check: .venv/installed ## Fail on drift, an unexplained difference or a lint finding
	@$(BIN)/wfgen check --strict
	@$(BIN)/wfgen lint --strict

delta: .venv/installed ## Show how the variants differ, and why
	@$(BIN)/wfgen delta

# Without cached bytecode, each worker and each process that a test starts would compile anew.
test: .venv/installed-dev ## Run the tests, except the slow ones
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --dist worksteal -m 'not slow'

slow: .venv/installed-dev ## Run the slow tests, and the seeded ones with their usual count of seeds
	WFGEN_FUZZ=1 $(BIN)/pytest -n auto --dist worksteal -m 'slow or seeds'

act: .venv/installed-dev .venv/wheels ## Run the workflows, `simulate` and the action under nektos/act
	PATH="$(CURDIR)/.venv/tools/bin:$$PATH" $(BIN)/pytest -n auto --dist worksteal tests/act

cases: .venv/installed-dev ## Write the expected output of tests/cases/ anew
	WFGEN_RENEW=1 $(BIN)/pytest tests/test_cases.py

fuzz: .venv/installed-dev ## Run the seeded tests with TIMES their usual count of seeds
	WFGEN_FUZZ=$(TIMES) $(BIN)/pytest -n auto --dist worksteal -m seeds

lint: .venv/installed-dev ## Check the Python code's style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

schemas: .venv/installed ## Write schemas/ from generator/family/spec.py
	$(BIN)/python -m generator.family.schemas schemas

upstream: .venv/installed ## Print what our tables lack of GitHub's schema; SCHEMA=FILE or URL
	$(BIN)/python tools/compare_schema.py $(SCHEMA)

pins: .venv/installed ## Pin the action's dependencies to their newest versions
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	sed -n 's/^requires = \["\(.*\)"\]/\1/p' pyproject.toml | $(BIN)/uv pip compile pyproject.toml - \
	  --quiet --upgrade --universal --python-version 3.10 --no-python-downloads --no-annotate \
	  --custom-compile-command 'make pins' --output-file .github/actions/wfgen/requirements.txt

bench: .venv/installed ## Measure the commands against a bare script, other tools and ten times the input
	@$(BIN)/python benchmarks/ratios.py
	@echo
	@PATH="$$PATH:$(CURDIR)/.venv/tools/bin" $(BIN)/python benchmarks/peers.py $(if $(WORKFLOWS),"$(WORKFLOWS)")
	@echo
	@$(BIN)/python benchmarks/growth.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q generator
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

# Under act there is no network, so the action installs its pins from this folder.
.venv/wheels: .github/actions/wfgen/requirements.txt .venv/installed
	$(BIN)/pip download --quiet --disable-pip-version-check --no-deps --dest $@ --requirement $<
	@touch $@
