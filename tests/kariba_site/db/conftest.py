import pytest
from django.db.utils import ConnectionHandler

from kariba_site.config.database import COMMAND_SECONDS, from_url
from kariba_site.db import timeouts


@pytest.fixture
def connect(django_db_blocker):
    opened = []

    def connect(url, *, pooler=False, seconds=None, command_seconds=None):
        config = from_url("URL", url, None, pooler=pooler) | {timeouts.SETTING: seconds}
        config[COMMAND_SECONDS] = command_seconds
        opened.append(ConnectionHandler({"default": config})["default"])
        return opened[-1]

    with django_db_blocker.unblock():
        yield connect
        for each in opened:
            each.close()
