import pytest

from tests.support.staff import Staff


@pytest.fixture
def hire(db, settings):
    """Makes a moderator, and gives a browser in which they are signed in."""
    settings.STAFF_MFA = False
    return Staff.hired


@pytest.fixture
def moderator(hire):
    return hire("mod")


@pytest.fixture
def operator(hire):
    return hire("root", operator=True)
