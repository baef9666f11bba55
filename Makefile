PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data

.PHONY: run test lint postgres weights bench

run: .venv/serving
	@exec $(BIN)/whichcat serve

test: lint postgres .venv/browser .venv/backbones
	$(BIN)/pytest

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/developing
	$(BIN)/python -m benchmarks.speed $(DATA) $(PARTS)

weights: .venv/developing
	$(BIN)/python -m core.retraining.shipped $(DATA) runs
	$(BIN)/python -m core.retraining.shipped_lookalike $(DATA)

# The tests start a server of their own from these programs.
postgres: .venv/developing
	@$(BIN)/python -m tests.postgres \
		|| { test "$$(id -u)" = 0 && apt-get update -qq \
			&& DEBIAN_FRONTEND=noninteractive apt-get install -qq -y postgresql; } \
		|| "$$(command -v micromamba || command -v conda)" create -qy -p "$(CURDIR)/.venv/postgres" \
			-c conda-forge postgresql \
		|| { echo "The tests need Postgres 15 or later: sudo apt install postgresql"; false; }

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[postgres]"
	touch $@

.venv/developing: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[postgres,train,dev]"
	touch $@ .venv/serving

.venv/browser: | .venv/developing
	@test -n "$$CHROMIUM" || command -v chromium || command -v google-chrome \
		|| { test "$$(id -u)" = 0 && apt-get update -qq && apt-get install -qq -y chromium; } \
		|| $(BIN)/playwright install chromium
	touch $@

# Tests may not use the network, so the public weights that training starts from are fetched here.
.venv/backbones: models/training/backbones.py | .venv/developing
	$(BIN)/python -m models.training.backbones
	touch $@
