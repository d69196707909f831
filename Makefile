PYTHON ?= python3
DATA ?= ../shared/data
VENV = .venv
RUN = $(VENV)/bin/python

.PHONY: answer test lint knowledge constraints

answer: $(VENV)/.installed
	@$(RUN) -m pipeline.answer examples/questions.jsonl

test: $(VENV)/.installed
	$(RUN) -m pytest

lint: $(VENV)/.installed
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy .

knowledge: $(VENV)/.installed
	$(RUN) -m pipeline.build --out build/knowledge --corpus $(DATA)/corpus/en

# Pins what is installed now. Run it after changing the dependencies in pyproject.toml.
constraints:
	$(RUN) -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed; set PYTHON.")'
	@echo "Installing into $(VENV), which takes a minute or two." >&2
	@$(PYTHON) -m venv $(VENV)
	@$(RUN) -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]' >&2
	@touch $@
