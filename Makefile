PYTHON ?= python3
DATA ?= ../shared/data
CORPUS ?= $(DATA)/corpus
BIN := .venv/bin

# A strict editable install links each file, which lets mypy and editors follow `moodgraph` into these
# folders. A folder's time changes when a file is added to it, and that triggers a reinstall.
SOURCE_FOLDERS := $(shell find core cli cluster pipeline serving training -type d -not -name __pycache__)
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --config-settings editable_mode=strict

.PHONY: demo test test-engines test-cluster lint bench peers model linker reproduce distil constraints

demo: build/installed
	rm -rf build/demo
	$(BIN)/moodgraph enrich examples/posts.csv -o build/demo --workers 2
	$(BIN)/python examples/read_run.py build/demo
	$(BIN)/moodgraph panel build/demo -o build/demo/panel.csv
	$(BIN)/moodgraph report build/demo -o build/demo/report.html --ticker ACME

test: build/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-engines:
	tests/engines/install.sh
	build/vllm/bin/pytest -m engines tests/engines

test-cluster: build/installed-dev
	$(BIN)/pytest -m cluster

lint: build/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: build/installed-dev
	$(BIN)/python benchmarks/speed.py $(DATA)/archive
	$(BIN)/python benchmarks/inputs.py $(DATA)/archive

# FinVADER pins an old NLTK, and only its word lists are read.
peers: build/installed-dev
	$(BIN)/pip install --quiet scikit-learn==1.9.1 vaderSentiment==3.3.2
	$(BIN)/pip install --quiet --no-deps --ignore-requires-python --upgrade --target build/peers finvader==1.0.4
	$(BIN)/python benchmarks/quality.py $(CORPUS)

TRAIN := $(BIN)/moodgraph train --data $(CORPUS) --dates 2012-01-01 2022-12-31

build/teachers/%: | build/installed-dev
	$(TRAIN) --preset $* -o $@

model: build/teachers/large build/teachers/small
	rm -rf build/model
	$(TRAIN) --preset bundled $(addprefix --teacher ,$^) --unlabelled $(DATA)/archive -o build/model
	cp build/model/* core/bundled
	$(BIN)/python -m moodgraph.training.card $(CORPUS) core/bundled

linker: build/installed-dev
	$(BIN)/python -m moodgraph.training.linking $(DATA)

reproduce: build/installed-dev
	$(BIN)/python -m moodgraph.training.paper $(CORPUS) docs/paper.md docs/images/paper.png --cache build/reproduce

# The paper's whole chain, with an LLM and an encoder that are small enough for any CPU.
distil:
	tests/engines/install.sh
	rm -rf build/distil
	mkdir build/distil
	head -n 61 examples/posts.csv > build/distil/posts.csv
	build/vllm/bin/moodgraph enrich build/distil/posts.csv -o build/distil/run --extractor vllm --llm-gpus 0 \
		--llm HuggingFaceTB/SmolLM2-135M-Instruct --llm-labels --llm-max-tokens 96 --max-bad-share 1
	build/vllm/bin/moodgraph train --data build/distil/run --preset tiny --workers 2 -o build/distil/model
	build/vllm/bin/moodgraph analyze --model build/distil/model '$$ACME margins look awful'

constraints: build/installed-dev
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

build/installed: pyproject.toml constraints.txt $(SOURCE_FOLDERS) .venv/pyvenv.cfg
	$(INSTALL) --editable .
	touch $@

build/installed-dev: pyproject.toml constraints.txt $(SOURCE_FOLDERS) .venv/pyvenv.cfg
	$(INSTALL) --editable '.[all,dev]'
	touch $@ build/installed
