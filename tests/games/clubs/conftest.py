import pytest

from accounts.models import User
from tests.support import clubs


@pytest.fixture
def club(ana, bobo):
    """A private club that ana runs and бобо is in."""
    return clubs.found(ana, bobo)


@pytest.fixture
def child(sign_up, ana):
    """Ana's child, in no club yet."""
    player = sign_up("little")
    User.objects.filter(pk=player.user.pk).update(guardian=ana.user)
    player.user.refresh_from_db()
    return player
