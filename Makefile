PYTHON ?= python3
FUNDOSCOPE_DATA ?=
BIN := .venv/bin
SOURCES := odir idrid rahim mexico jsiec hvdropdb heimed hrf stare chase drishti
BUNDLED := src/fundoscope/models/bundled/screening.fundoscope

.PHONY: demo test lint models model-card benchmarks

demo: .venv/.base
	$(BIN)/fundoscope demo

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Run it again to resume.
models: .venv/.dev
	@test -n "$(FUNDOSCOPE_DATA)" || { echo "Set FUNDOSCOPE_DATA to the folder of photographs."; exit 2; }
	$(BIN)/python recipes/tables.py "$(FUNDOSCOPE_DATA)" build/tables
	$(BIN)/fundoscope train recipes/screening.toml $(SOURCES:%=build/tables/%.csv) \
		--method finetune -o build/screening.fundoscope
	cp build/screening.fundoscope $(BUNDLED)

model-card: .venv/.base
	@test -n "$(FUNDOSCOPE_DATA)" || { echo "Set FUNDOSCOPE_DATA to the folder of photographs."; exit 2; }
	$(BIN)/python recipes/model_card.py "$(FUNDOSCOPE_DATA)" build/evaluation docs/model-card.md

benchmarks: .venv/.dev
	$(BIN)/python benchmarks/screening.py
	$(BIN)/python benchmarks/bootstrap.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[train,dev]"
	touch $@ .venv/.base
