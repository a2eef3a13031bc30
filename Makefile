PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint benchmark models reports

demo: .venv/.installed
	$(BIN)/textclf train corpora/mail -o mail.model --report mail.html

test: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These three need TEXTCLF_CORPORA; see corpora/README.md.
benchmark: .venv/.installed-bench
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/evasion.py
	$(BIN)/python benchmarks/few_labels.py

models: .venv/.installed-models
	$(BIN)/python corpora/build_models.py

reports: .venv/.installed
	$(BIN)/python reports/build.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
