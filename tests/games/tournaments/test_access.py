"""The rule for one tournament and the filter for lists agree on who sees what."""

from itertools import product

from accounts import restrictions
from accounts.models import User
from games.tournaments import access, creation
from games.tournaments.models import Entry, Tournament
from tests.support import tournaments as t
from tests.support.api import ok


def test_one_tournament_is_seen_by_those_who_find_it_in_a_list(ana):
    club = ok(ana.post("/clubs", {"name": "Otters"}), 201)["id"]
    member, child, entrant, removed, _stranger = t.users(5)
    User.objects.filter(pk=child.pk).update(guardian=ana.user)
    for user in (member, child):
        user.memberships.create(club_id=club)
    for options in ({}, {"visibility": "public"}, {"club": club}):
        made = creation.create(ana.user, "Cup", "swiss", **options)
        for user, status in ((child, "playing"), (entrant, "playing"), (removed, "removed")):
            Entry.objects.create(tournament=made, user=user, status=status)
    answers = set()
    for status, until in product(("open", "running"), (None, restrictions.FOR_GOOD)):
        Tournament.objects.update(status=status)
        User.objects.filter(pk=ana.user.pk).update(suspended_until=until)
        tournaments = list(Tournament.objects.select_related("organiser"))
        for user in User.objects.all():
            seen = {each for each in tournaments if access.may_see(each, user)}
            assert seen == set(access.visible_to(user)), (status, until, user)
            answers.add(len(seen))
    assert answers == {0, 1, 2, 3}
