import inspect

import pytest
from django.test import Client

from tests.support.api import Player

pytest_plugins = ["tests.support.programs", "tests.support.services", "tests.support.smtp"]
pytest_plugins += ["tests.support.limits", "tests.support.speed"]

PROCESS_FOLDERS = ("tests/browser/", "tests/flows/", "tests/simulation/")
PROCESS_NAMES = {"postgres", "database_url", "own_postgres", "own_redis", "subprocess", "Server"}


def starts_processes(item):
    """Whether a test starts a browser, a server or a command: by its folder, fixtures and code."""
    test = inspect.unwrap(item.function)
    names = {*item.fixturenames, *test.__code__.co_names}
    for helper in map(test.__globals__.get, test.__code__.co_names):
        if inspect.isfunction(helper) and helper.__module__ == test.__module__:
            names |= {"subprocess"} & {*helper.__code__.co_names}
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
def browse(db):
    """Gives a browser's client, signed in as the player if there is one."""

    def browse(player=None, **options):
        client = Client(**options)
        if player:
            client.force_login(player.user)
        return client

    return browse


@pytest.fixture
def clock(db, time_machine):
    from tests.support.clock import Clock

    return Clock(time_machine)
