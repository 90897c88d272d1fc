# `make run` opens the demo and `make test` runs the tests. Both install what they need.
# ARGS goes to the command: make run ARGS="--port 8001", make test ARGS="-k agreement".

PYTHON ?= python3
# To use a uv of your own: make run UV=uv
UV ?= .tools/bin/uv
UV_VERSION := 0.13.15
# Inexact, so that `make run` does not remove what `make test` installed.
SYNC := $(UV) sync --frozen --inexact --compile-bytecode

.PHONY: run test bench lint install

run: $(filter .tools/%,$(UV))
	$(SYNC) --no-dev
	.venv/bin/cotejo demo $(ARGS)

test: install
	.venv/bin/python -m pytest $(ARGS)

bench: install
	UV=$(UV) .venv/bin/python -m tests.benchmarks.speed $(ARGS)

# The tests' settings give Django a throw-away home, so that no installation is touched.
lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/python manage.py makemigrations --check --dry-run --settings tests.settings

# Only these two need Node.js and npm.
.PHONY: lint-frontend format-frontend
lint-frontend: install .ci/node_modules/.package-lock.json
	.venv/bin/python .ci/frontend.py

format-frontend: install .ci/node_modules/.package-lock.json
	.venv/bin/python .ci/frontend.py --format

.ci/node_modules/.package-lock.json: .ci/package.json .ci/package-lock.json
	cd .ci && npm ci --ignore-scripts --no-audit --no-fund

install: $(filter .tools/%,$(UV))
	$(SYNC) --all-extras

# Debian ships pip and ensurepip apart from Python. Either is enough.
.tools/bin/uv:
	@if ! command -v $(PYTHON) >/dev/null; then \
		echo "There is no $(PYTHON). Install Python 3.11 or later, or name it: make PYTHON=..." >&2; \
		exit 1; \
	elif $(PYTHON) -c "import ensurepip" 2>/dev/null; then \
		echo "Installing uv into .tools/"; \
		$(PYTHON) -m venv .tools && .tools/bin/python -m pip install --quiet uv==$(UV_VERSION); \
	elif $(PYTHON) -m pip --version >/dev/null 2>&1; then \
		echo "Installing uv into .tools/"; \
		$(PYTHON) -m pip install --quiet --upgrade --target .tools uv==$(UV_VERSION); \
	else \
		echo "$(PYTHON) has neither ensurepip nor pip, so it cannot install anything." >&2; \
		echo "On Debian or Ubuntu, run: sudo apt install python3-venv" >&2; \
		echo "Or, if you have uv: make $(MAKECMDGOALS) UV=uv" >&2; \
		exit 1; \
	fi
