import gc
import inspect
from pathlib import Path

import pytest
from django.db.backends.signals import connection_created
from django.dispatch import receiver

from tests.support.api import Player

pytest_plugins = ["tests.support.programs", "tests.support.services", "tests.support.smtp"]
pytest_plugins += ["tests.support.limits"]


SQLITE_FILE = "test.sqlite3"  # as in settings.py
PROCESS_FOLDERS = ("tests/browser/", "tests/flows/", "tests/simulation/")
PROCESS_NAMES = {"postgres", "database_url", "own_postgres", "own_redis", "subprocess", "Server"}


def pytest_collection_finish():
    """Makes garbage collection rarer, as a web process does. It took a tenth of a run."""
    gc.freeze()
    gc.set_threshold(20_000)


@receiver(connection_created)
def skip_syncing(connection, **_signal):
    """The test database need not survive a power cut. Every other one syncs as a site's does."""
    if connection.vendor == "sqlite" and Path(connection.settings_dict["NAME"]).name == SQLITE_FILE:
        connection.connection.execute("PRAGMA synchronous = OFF")


def starts_processes(item):
    """Whether a test starts a browser, a server or a command: by its folder, fixtures and code."""
    names = {*item.fixturenames, *inspect.unwrap(item.function).__code__.co_names}
    return item.nodeid.startswith(PROCESS_FOLDERS) or bool(names & PROCESS_NAMES)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks tests: `database` for `make test-postgres`, `processes` for `make test-quick`."""
    for item in items:
        if starts_processes(item):
            item.add_marker("processes")
        if {"db", "transactional_db"} & {*item.fixturenames} or item.get_closest_marker(
            "django_db"
        ):
            item.add_marker("database")


@pytest.fixture
def sign_up(db):
    """Makes a user, and gives a client that carries their token."""
    return Player.signed_up


@pytest.fixture
def ana(sign_up):
    return sign_up("ana")


@pytest.fixture
def bobo(sign_up):
    return sign_up("бобо")


@pytest.fixture
def stranger(sign_up):
    return sign_up("stranger")


@pytest.fixture
def visitor(db):
    """A client with no token."""
    return Player()


@pytest.fixture
def clock(db, time_machine):
    from tests.support.clock import Clock

    return Clock(time_machine)
