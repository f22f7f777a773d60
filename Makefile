PYTHON ?= python3
PORT ?= 8000
UV ?= uv
MICROMAMBA ?= micromamba
DEV := .venv-dev/bin
SPREAD := -n auto --maxprocesses 8 --dist worksteal

# Tests start many processes, and each would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-latest test-postgres bench lint pins translations simulate

# Serve on PORT until Ctrl-C.
run: .venv/ready
	@exec .venv/bin/python manage.py serve --port "$(PORT)"

# ARGS goes to pytest, as in: make test ARGS="-k replay"
test: .venv-dev/ready
	$(DEV)/python -m pytest $(SPREAD) $(ARGS)

# All but the tests that start a browser, a server or a command.
test-quick: .venv-dev/ready
	$(DEV)/python -m pytest -m 'not processes' --ignore tests/browser --ignore tests/flows $(SPREAD) $(ARGS)

# The tests that use the test database, again on a private PostgreSQL cluster.
test-postgres: .venv-dev/ready
	$(DEV)/python -m tests.support.on_postgres -m database $(SPREAD) $(ARGS)

# One match from a plain, unpinned install on conda-forge's newest Python. See docs/contributing/checks.md.
test-latest: .venv-dev/ready
	rm -rf .venv-latest
	$(MICROMAMBA) create --yes --quiet --prefix "$(CURDIR)/.venv-latest/python" \
		--override-channels --channel conda-forge python
	.venv-latest/python/bin/python -m venv .venv-latest/kariba
	.venv-latest/kariba/bin/pip install --quiet .
	.venv-latest/kariba/bin/python --version
	.venv-latest/kariba/bin/pip freeze
	KARIBA_TEST_ENVIRONMENT=.venv-latest/kariba KARIBA_TEST_NO_SKIP=1 \
		$(DEV)/python -m pytest tests/flows/test_package.py -k on_postgres_and_redis

# The figures of docs/hosting/performance.md. ARGS="--only moves --quick" takes less time.
bench: .venv-dev/ready
	$(DEV)/python -m tests.bench $(ARGS)

# Play while processes are killed, and check that nothing is lost. ARGS=--help lists the options.
simulate: .venv-dev/ready
	$(DEV)/python -m tests.simulation $(ARGS)

lint: .venv-dev/ready
	$(DEV)/ruff check
	$(DEV)/ruff format --check
	$(DEV)/mypy
	$(DEV)/lint-imports --no-cache
	$(DEV)/python -m django makemigrations --check --dry-run --settings tests.settings
	$(DEV)/python -m django spectacular --validate --fail-on-warn --file /dev/null --settings tests.settings

# Gather the strings into each django.po, and compile it. This needs GNU gettext.
translations: .venv-dev/ready
	$(DEV)/python -m django makemessages --all --no-obsolete --no-wrap --add-location=file \
		--ignore tests --ignore docs --ignore build --settings tests.settings
	$(DEV)/python -m django compilemessages --ignore '.*' --settings tests.settings

# Pin what pyproject.toml asks for. This alone needs uv. ARGS=--upgrade takes newer versions.
COMPILE = $(UV) pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--no-annotate --custom-compile-command "make pins" $(ARGS)
pins:
	$(COMPILE) --extra dev -o requirements-dev.txt
	$(COMPILE) --constraints requirements-dev.txt -o requirements.txt

.venv/ready: requirements.txt
.venv-dev/ready: requirements-dev.txt
.venv/ready .venv-dev/ready:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "Kariba needs Python 3.11 or later, and '$(PYTHON)' is not that." \
			"Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	@echo "Installing $< into $(@D), once."
	@$(PYTHON) -m venv --clear $(@D)
	@$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps -r $<
	@touch $@
