import pytest

from tests.support.api import Player

pytest_plugins = ["tests.support.programs", "tests.support.services", "tests.support.smtp"]
pytest_plugins += ["tests.support.limits"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`-m database` chooses the tests that are worth running again on PostgreSQL."""
    for item in items:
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
