"""Ana and everyone round her, for the tables of who may do what."""

from contextlib import contextmanager
from typing import NamedTuple

from django.db import transaction

from accounts import friends, preferences
from tests.support import clubs
from tests.support.api import Player, ok
from tests.support.belongings import ADDRESS, WORDS, Belongings
from tests.support.family import admit, child_of

CHILD, CLUB = "little-mia", "Friday circle"


class Roles(NamedTuple):
    """Something for each of them, such as the status that they get."""

    host: object  # Ana. She has chosen "friends only", founded the club, and is to move.
    child: object  # her friend, in her club, and at each of her tables
    guardian: object  # is not in the club
    organiser: object  # as Ana is, and her friend
    member: object
    former: object  # has left the club
    friend: object  # of Ana
    stranger: object


OUTSIDERS = ("former", "friend", "stranger")


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class InAClub(Belongings):
    """Ana's things. Her matches and her tournament are held in her private club."""

    @property
    def options(self):
        return {"club": self.club_id}

    @property
    def child(self):
        return self.other


class Circle:
    """Build it once, and make each request `undone`.

    A request may also name `deputy`, a third organiser, `watcher`, a member, and `barred`.
    """

    def __init__(self):
        names = [*Roles._fields[2:], "deputy", "barred", "watcher"]
        adults = {name: Player.signed_up(name) for name in names}
        ana, guardian = Player.signed_up("ana", email=ADDRESS), adults["guardian"]
        child = child_of(guardian, CHILD, ana)
        self.people = Roles(ana, child, *(adults[each] for each in Roles._fields[2:]))
        members = (adults[each] for each in ("organiser", "member", "former", "deputy", "watcher"))
        self.club = clubs.found(ana, *members, name=CLUB)
        admit(guardian, child, self.club)
        for each in ("organisers/organiser", "organisers/deputy", "bars/barred"):
            ok(ana.put(f"{self.club['path']}/{each}"), 204)
        for name in ("friend", "organiser"):
            friends.make(ana.user, adults[name].user)
        preferences.change(ana.user, {"contact": "friends"})
        self.things = {
            status: InAClub(ana, child, status)
            for status in ("active", "waiting", "finished", "club", "tournament")
        }
        for its in self.things.values():
            its.club = self.club
        assert self.things["active"].message["text"] == WORDS
        ok(adults["former"].post(f"{self.club['path']}/leave"))

    def leaks(self, role, its, path, answer):
        """What the answer holds that is kept from this person, who did not name it."""
        kept = []
        if role not in ("host", "organiser"):
            kept += [self.club["join_code"]]
        if role not in ("host", "child") and not (role == "guardian" and "export" in path):
            kept += [WORDS]
        if role in OUTSIDERS:
            kept += [CHILD] if self.club["join_code"] in path else [CHILD, CLUB]
        found = [each for each in kept if each.encode() in answer.content and each not in path]
        return found if role == "host" else found + its.secrets_in(answer)
