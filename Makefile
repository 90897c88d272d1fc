# `make run` opens the demo and `make test` runs the tests. Both install what they need.
# ARGS goes to the command: make run ARGS="--port 8001", make test ARGS="-k agreement".

PYTHON ?= python3
# To use a uv of your own: make run UV=uv
UV ?= .tools/bin/uv
UV_VERSION := 0.13.15
# Inexact, so that `make run` does not remove what `make test` installed.
SYNC := $(UV) sync --frozen --inexact --compile-bytecode

.PHONY: run test test-all test-extended test-postgresql test-lowest test-newest bench lint install

run: $(filter .tools/%,$(UV))
	$(SYNC) --no-dev
	.venv/bin/cotejo demo $(ARGS)

# A process for each core. ARGS="-n 0" runs in one, as a debugger needs.
PYTEST := .venv/bin/python -m pytest -n auto --maxprocesses 8
POSTGRESQL_URL := $(or $(COTEJO_TEST_DATABASE_URL),postgresql://postgres@127.0.0.1/postgres)
REDIS_URL := $(or $(COTEJO_TEST_REDIS_URL),redis://127.0.0.1:6379/0)
# These use no database, bring their own, or give the same result on any, so they run once.
NOT_ON_POSTGRESQL := extraction faults packaging/test_wheel.py packaging/test_no_skips.py \
	agreement/test_agree_command.py imports/test_outside_files.py \
	model_runs/test_extract_command.py verdicts/test_check_command.py \
	verdicts/test_check_command_originals.py journeys/workbench/test_originals.py
NOT_ON_SQLITE := journeys/test_accessibility.py

# Every feature, with no browser and no service.
test: install
	$(PYTEST) -m "not extended" $(ARGS)

# Browsers, faults, packaging, site-wide checks, and whole installations.
test-extended: install
	$(PYTEST) -m "extended and not live_model" $(NOT_ON_SQLITE:%=--ignore=tests/%) $(ARGS)

# Both of the above, on a running PostgreSQL and Redis.
test-postgresql: install
	COTEJO_TEST_DATABASE_URL='$(POSTGRESQL_URL)' COTEJO_TEST_REDIS_URL='$(REDIS_URL)' \
		$(PYTEST) $(NOT_ON_POSTGRESQL:%=--ignore=tests/%) $(ARGS)

# The quick tests, on the oldest version of each dependency that pyproject.toml allows.
test-lowest: $(filter .tools/%,$(UV))
	UV_PROJECT_ENVIRONMENT=.tools/lowest $(UV) sync --frozen --all-extras --quiet
	$(UV) pip compile pyproject.toml --all-extras --resolution lowest-direct --no-deps --quiet \
		--no-strip-extras --python .tools/lowest --output-file .tools/lowest/pins.txt --upgrade
	$(UV) pip install --python .tools/lowest -r .tools/lowest/pins.txt
	$(PYTEST:.venv/%=.tools/lowest/%) -m "not extended" $(ARGS)

# The quick tests on the newest Python, which uv fetches unless a path is given. ONNX Runtime
# supports a new Python months late, so OCR is left out.
NEWEST_PYTHON ?= 3.15
test-newest: $(filter .tools/%,$(UV))
	UV_PROJECT_ENVIRONMENT=.tools/newest $(UV) sync --frozen --extra postgres --extra parquet --quiet \
		--python $(NEWEST_PYTHON)
	$(PYTEST:.venv/%=.tools/newest/%) -m "not extended and not ocr" $(ARGS)

# The first two stay on SQLite, whatever servers are named for the third.
test-all: export COTEJO_TEST_DATABASE_URL :=
test-all: export COTEJO_TEST_REDIS_URL :=
test-all: test test-extended test-postgresql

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
