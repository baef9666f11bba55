PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data
UPGRADE ?= --upgrade
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
NEWEST := $(CURDIR)/build/newest

.PHONY: run test test-newest lint lock supported postgres weights bench

run: .venv/serving
	@exec $(BIN)/whichcat serve

test: lint postgres .venv/browser .venv/backbones
	$(BIN)/pytest

# What a host gets without the lock: the wheel, and the newest libraries that it allows.
test-newest: .venv/developing
	$(BIN)/python -m venv --clear "$(NEWEST)"
	$(BIN)/hatchling build --target wheel --directory "$(NEWEST)"
	"$(NEWEST)/bin/pip" install --quiet "$$(ls "$(NEWEST)"/*.whl)[postgres]"
	INSTALLED_WHICHCAT="$(NEWEST)/bin/whichcat" $(BIN)/pytest tests/test_install.py

lock: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --all-extras \
		$(UPGRADE) --no-annotate --custom-compile-command "make lock" --output-file constraints.txt

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/developing
	$(BIN)/python -m benchmarks.speed $(DATA) $(PARTS)

weights: .venv/developing
	$(BIN)/python -m recipes.weights $(DATA) runs
	$(BIN)/python -m recipes.lookalike $(DATA)

# The tests start a server of their own from these programs.
postgres: .venv/developing
	@$(BIN)/python -m tests.postgres \
		|| { test "$$(id -u)" = 0 && apt-get update -qq \
			&& DEBIAN_FRONTEND=noninteractive apt-get install -qq -y postgresql; } \
		|| "$$(command -v micromamba || command -v conda)" create -qy -p "$(CURDIR)/.venv/postgres" \
			-c conda-forge postgresql \
		|| { echo "The tests need Postgres 15 or later: sudo apt install postgresql"; false; }

# An existing .venv keeps the Python that made it.
supported:
	@$(or $(wildcard $(BIN)/python),$(PYTHON)) deploy/supported.py

$(BIN)/pip: | supported
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[postgres]"
	touch $@

.venv/developing: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[postgres,train,dev]"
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
