# Each target makes the environment that it needs. Choose its Python with PYTHON=python3.13.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

.PHONY: demo test quick lint pytest verify handouts container-test windows-test mutation bench constraints

demo: $(VENV)/.run
	rm -rf build/demo
	$(BIN)/python autograder/benchmarks/sample_class.py build/demo/submissions
	@# The sample class is our own code, so it may run where the guards cannot hold.
	$(BIN)/gradeline grade linear-regression build/demo/submissions --out build/demo/grades --trust

# Side by side, since each alone leaves a core idle at times. One job spares verify a second judge.
test: $(VENV)/.dev
	$(MAKE) --no-print-directory --jobs 2 pytest lint verify VERIFY="--jobs 1"

quick: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/pytest -q -n auto --dist loadfile -m quick

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: $(VENV)/.dev
	@# In the folders' order, short files come last. Sorted by their number of tests, long ones do.
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

verify: $(VENV)/.run
	$(BIN)/gradeline verify $(VERIFY)

handouts: $(VENV)/.run
	$(BIN)/gradeline handout --force

container-test: $(VENV)/.dev
	$(BIN)/pytest -m "container and not wine"

windows-test: $(VENV)/.dev
	$(BIN)/pytest -m wine

mutation: $(VENV)/.bench
	$(BIN)/python autograder/benchmarks/mutation.py

bench: $(VENV)/.bench
	$(BIN)/python autograder/benchmarks/bench.py $(SECTIONS)

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --python $(BIN)/python \
		--no-header --no-annotate --all-extras --group dev --group bench pyproject.toml -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

$(VENV)/.dev: $(VENV)/.run
	$(INSTALL) -e '.[cluster]' --group dev
	touch $@

$(VENV)/.bench: $(VENV)/.dev
	$(INSTALL) --group bench
	touch $@
