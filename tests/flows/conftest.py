import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A running server that tests share, so they must leave it running."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def own_server(tmp_path):
    """A running server for one test to stop, kill or restart."""
    with Server(tmp_path) as running:
        yield running
