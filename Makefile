PYTHON ?= python$(shell cat .python-version)
BIN = .venv/bin

.PHONY: demo test test-training

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --only-binary :all: --editable ".[dev]"
	touch $@

# compare exits with 1 for "different", which is the right answer for the second pair.
demo: .venv/.installed
	$(BIN)/python examples/sample_photos.py demo
	$(BIN)/facegraph compare demo/s1/1.png demo/s1/3.png --explain demo/why.png
	$(BIN)/facegraph compare demo/s1/1.png demo/s10/1.png || test $$? = 1

test: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

test-training: .venv/.installed
	$(BIN)/python -m pip install --quiet --requirement training/requirements.txt
	$(BIN)/python -m pytest training/tests
