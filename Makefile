PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data

.PHONY: run test lint weights

run: .venv/serving
	@exec $(BIN)/whichcat serve

test: lint .venv/browser .venv/backbones
	$(BIN)/pytest

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

weights: .venv/developing
	$(BIN)/python -m core.retraining.shipped $(DATA) runs
	$(BIN)/python -m core.retraining.shipped_lookalike $(DATA)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/developing: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[train,dev]"
	touch $@ .venv/serving

.venv/browser: | .venv/developing
	@test -n "$$CHROMIUM" || command -v chromium || command -v google-chrome \
		|| { test "$$(id -u)" = 0 && apt-get update -qq && apt-get install -qq -y chromium; } \
		|| $(BIN)/playwright install chromium
	touch $@

# Tests may not use the network, so the public weights that training starts from are fetched here.
.venv/backbones: | .venv/developing
	$(BIN)/python -m models.training.backbones
	touch $@
