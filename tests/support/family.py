"""Children for tests."""

from accounts import friends
from accounts.auth import tokens
from kariba_site.users import family
from tests.support.api import PASSWORD, Player


def child_of(guardian, username="mia", *its_friends):
    """A signed-in child, with `path`, under which its guardian acts for it."""
    user = family.add_child(guardian.user, username, PASSWORD)
    for friend in its_friends:
        friends.make(user, friend.user)
    child = Player(tokens.issue(user).secret, user)
    child.path = f"/me/children/{user.id}"
    return child


def admit(guardian, child, club):
    answer = guardian.put(f"{child.path}/clubs/{club['id']}", {"code": club["join_code"]})
    assert answer.status_code == 204, answer.content
