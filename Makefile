# Every target sets up what it needs in .venv, at the versions in requirements.txt.
#
#   make run [IMAGES=folder]   ingest a folder, or the drawings in examples/, and print what was found
#   make test                  run the tests
#   make lint                  check the style and the types
#   make install               only set up .venv/bin/emile
#   make neo4j                 run a Neo4j server on this machine
#   make weights [DATA=dir]    train the weights that ship in the package
#   make docs                  write docs/cli.md from --help
#   make lock                  bring requirements.txt up to date with pyproject.toml
#
# For the first set-up: PYTHON=python3.12 chooses the interpreter, and TORCH=cpu takes PyTorch's small CPU build.

PYTHON ?= python3
DATA ?= ../shared

BIN := .venv/bin
UV := $(BIN)/uv
READY := .venv/ready
LAYERS := queries kg extractors loaders ontology
INSTALL := $(UV) pip install --python $(BIN)/python --compile-bytecode
# Where the last release that carries its own weights has a wheel.
MEDIAPIPE := mediapipe==0.10.21; python_version < '3.13' and (sys_platform == 'darwin' or platform_machine == 'x86_64')

# These reach the shell as variables and never as code, so that a name may hold spaces, quotes or dollars.
override IMAGES := $(value IMAGES)
override DATA := $(value DATA)
export IMAGES DATA

.PHONY: install run test lint neo4j weights docs lock

install: $(READY)

$(UV):
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Emile needs Python 3.11 or later. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt uv

# The lock constrains rather than lists, so that PyTorch's CPU build comes without the CUDA libraries.
$(READY): pyproject.toml requirements.txt | $(UV)
	$(INSTALL) --constraints requirements.txt --build-constraints requirements.txt \
		$(if $(TORCH),--torch-backend $(TORCH)) --editable . --group dev --group pose
	$(INSTALL) --no-deps "$(MEDIAPIPE)"
	$(BIN)/python -m compileall -q emile $(LAYERS)
	touch $@

run: $(READY)
	@PATH="$$PWD/$(BIN):$$PATH" sh examples/run.sh "$$IMAGES"

# Two processes of one thread each. tests/conftest.py keeps each folder's tests, and so its servers, in one of them.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

# mypy cannot follow package-dir, so it reads the source through links in the shape that is installed.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed/emile
	cd build/typed/emile && ln -s ../../../emile/* $(LAYERS:%=../../../%) .
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache --package emile

neo4j:
	sh deploy/neo4j/start.sh

weights: $(READY)
	$(BIN)/python -m emile.training.builtin "$$DATA"

docs: $(READY)
	$(BIN)/python docs/cli_reference.py

# uv keeps each version that requirements.txt has already, as long as pyproject.toml allows it.
lock: | $(UV)
	$(UV) pip compile --quiet pyproject.toml --group dev --group pose --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.txt
