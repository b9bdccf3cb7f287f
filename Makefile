PYTHON ?= python3
BIN := .venv/bin
UV := .uv/bin/uv
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python -c requirements.lock
# Not the baselines' extras: PyTorch is large, and aeon would hold back the locked scikit-learn.
EXTRAS := $(addprefix --extra ,cluster datasets formats strategies)

.PHONY: run test lint docs install benchmark lock

run: install
	$(BIN)/bearinglab run $(ARGS)

test: lint
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The build is strict, so a broken link or anchor fails it.
docs: .venv/dev-installed
	$(BIN)/mkdocs build

install: .venv/installed

benchmark: .venv/dev-installed
	$(INSTALL) --group peers
	$(BIN)/python benchmarks/run.py $(ARGS)

lock: .venv/pyvenv.cfg
	$(UV) pip compile --quiet --universal --upgrade $(EXTRAS) --group dev --group docs \
		--no-header --no-annotate pyproject.toml -o requirements.lock

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv

# uv finds the Python that .python-version names, or else downloads it.
.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear .venv

.venv/installed: pyproject.toml requirements.lock .venv/pyvenv.cfg
	$(INSTALL) -e .
	touch $@

.venv/dev-installed: pyproject.toml requirements.lock .venv/pyvenv.cfg
	$(INSTALL) $(EXTRAS) -r pyproject.toml -e . --group dev --group docs
	touch $@ .venv/installed
