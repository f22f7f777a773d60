import pytest
from django.test import Client


@pytest.fixture
def browse(db):
    """Gives a browser's client, signed in as the player if there is one."""

    def browse(player=None, **options):
        client = Client(**options)
        if player:
            client.force_login(player.user)
        return client

    return browse
