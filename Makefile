PYTHON ?= python3
BIN := .venv/bin

.DEFAULT_GOAL := help
.PHONY: help workflows check delta test lint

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

test: .venv/installed-dev ## Run the tests
	$(BIN)/pytest -n auto

lint: .venv/installed-dev ## Check the Python code's style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q generator
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
