PYTHON ?= python3
FUNDOSCOPE_DATA ?=
BIN := .venv/bin
BUNDLED := src/fundoscope/models/bundled
TRAIN := $(BIN)/fundoscope train

.PHONY: demo test lint models model-card benchmarks data

demo: .venv/.base
	$(BIN)/fundoscope demo

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

data:
	@test -n "$(FUNDOSCOPE_DATA)" || { echo "Set FUNDOSCOPE_DATA to the folder of photographs."; exit 2; }

# Run it again to resume, and delete build/ to start afresh. A model that is "held-out" has not
# seen some sources, which the model card scores it on. The bundled one goes on from it with all.
models: build/screening.fundoscope build/disc.fundoscope build/lesions.fundoscope

build/tables: | data .venv/.dev
	$(BIN)/python recipes/tables.py "$(FUNDOSCOPE_DATA)" $@

build/screening.fundoscope: | build/tables
	$(TRAIN) recipes/screening.toml build/tables/screening/*.csv --method finetune -o $@
	cp $@ $(BUNDLED)

ANATOMY_HELD_OUT = $$(ls build/tables/anatomy/*.csv | grep -vE 'stare|drishti')

build/anatomy-first.fundoscope: | build/tables
	$(TRAIN) recipes/anatomy.toml $(ANATOMY_HELD_OUT) -o $@

build/anatomy-held-out.fundoscope: build/anatomy-first.fundoscope
	$(TRAIN) recipes/anatomy.toml $(ANATOMY_HELD_OUT) --backbone $< --seed 1 -o $@

build/anatomy.fundoscope: build/anatomy-held-out.fundoscope
	$(TRAIN) recipes/anatomy.toml build/tables/anatomy/*.csv --backbone $< --epochs 3 --seed 2 -o $@
	cp $@ $(BUNDLED)

build/disc-held-out.fundoscope: build/anatomy.fundoscope
	$(TRAIN) recipes/disc.toml $$(ls build/tables/disc/*.csv | grep -v jsiec) -o $@

build/disc.fundoscope: build/disc-held-out.fundoscope
	$(TRAIN) recipes/disc.toml build/tables/disc/*.csv --backbone $< --epochs 4 --seed 1 -o $@
	cp $@ $(BUNDLED)

build/lesions.fundoscope: build/anatomy.fundoscope
	$(TRAIN) recipes/lesions.toml "$(FUNDOSCOPE_DATA)/idrid_lesions/labels.csv" --backbone $< -o $@
	cp $@ $(BUNDLED)

model-card: data .venv/.base
	$(BIN)/python recipes/model_card.py "$(FUNDOSCOPE_DATA)" build docs/model-card.md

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
