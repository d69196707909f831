PYTHON ?= python3
DATA ?= ../shared/data
VENV = .venv
RUN = $(VENV)/bin/python
INSTALL = $(RUN) -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: answer test lint knowledge gpu-check constraints

answer: $(VENV)/.product
	@$(RUN) -m pipeline.answer examples/questions.jsonl

test: $(VENV)/.tools
	$(RUN) -m pytest

lint: $(VENV)/.tools
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy .
	$(VENV)/bin/lint-imports --no-cache

knowledge: $(VENV)/.product
	$(RUN) -m pipeline.build --out build/knowledge --corpus $(DATA)/corpus/en --graph $(DATA)/graphs/en \
		--vectors $(DATA)/vectors/glove.6B.100d.subset.txt.xz
	$(RUN) -m pipeline.train $(DATA)/questions/arc/*-Train.jsonl --knowledge build/knowledge --no-fusion

gpu-check: $(VENV)/.tools
	$(RUN) -m benchmarks.gpu $(firstword $(wildcard $(DATA)/questions/arc/ARC-Easy-Dev.jsonl) examples/questions.jsonl)

# Pins the newest versions that go together, and torch as it is. Run it after changing the dependencies.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet "$$(grep '^torch==' constraints.txt)" -e '.[dev]'
	build/pins/bin/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' | grep -Ev '^(nvidia|cuda|triton)' > constraints.txt

$(VENV)/.product: pyproject.toml constraints.txt
	@$(PYTHON) scripts/install.py $(VENV) >&2
	@touch $@

$(VENV)/.tools: $(VENV)/.product
	@$(INSTALL) -e '.[dev]' >&2
	@touch $@
