import pytest

from tests.support.api import Player

pytest_plugins = ["tests.support.programs", "tests.support.services"]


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
