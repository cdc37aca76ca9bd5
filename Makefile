PYTHON ?= python3
OUT ?= results/audit
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: audit test test-slow check benchmark gpu

audit: $(INSTALLED)
	$(BIN)/implicit audit $(MODEL) --out $(OUT)

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow

check: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(INSTALLED)
	$(BIN)/python scripts/benchmark.py

gpu: $(INSTALLED)
	$(BIN)/python scripts/benchmark_gpu.py

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
