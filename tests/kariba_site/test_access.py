"""Who may call each route. A new route fails here until `support/api_routes.py` has its row."""

import re
from collections import ChainMap
from functools import cached_property

import pytest
from django.urls import URLResolver

from accounts import friends, operations, preferences
from accounts.auth import tokens
from accounts.models import User
from accounts.restrictions import FOR_GOOD
from kariba_site import urls
from tests.support import tournaments
from tests.support.api import Player, ok, refusal
from tests.support.api_routes import OPERATIONS, ROUTES, Statuses
from tests.support.belongings import ADDRESS, Belongings
from tests.support.circle import Circle, Roles, undone
from tests.support.family import child_of

pytestmark = pytest.mark.usefixtures("no_rate_limits")  # each call is rolled back

OPEN_WHILE_SUSPENDED = {
    *("list_sanctions", "appeal", "list_notifications"),
    *("export_me", "erase_me", "log_out"),
    *(name for name, (_, path, _) in OPERATIONS.items() if "/me/children" in path),
}


def call(name, caller, belongings, **named):
    method, path, _ = OPERATIONS[name]
    body = ROUTES[name].body
    if callable(body):
        body = body(belongings)
    if "{child_id}" in path:
        named.setdefault("username", belongings.other.user.username)
    path = path.format_map(ChainMap(named, belongings))
    with undone():
        return caller.call(method, path, body)


def with_scopes(player, *scopes):
    return Player(tokens.issue(player.user, scopes).secret, player.user)


def views_under(patterns):
    for each in patterns:
        yield from views_under(each.url_patterns) if isinstance(each, URLResolver) else [each]


def check_friends_only(name, callers, private, public):
    """Under the owner's "friends only", a friend gains no right, and a stranger loses none."""
    owner, friend, statuses = callers["owner"].user, callers["watcher"], ROUTES[name].statuses
    with undone():
        preferences.change(owner, {"contact": "friends"})
        friends.make(owner, friend.user)
        for caller, its, status in (
            (friend, private, statuses.stranger),
            (friend, public, statuses.watcher),
            (callers["stranger"], private, statuses.stranger),
            (callers["stranger"], public, statuses.watcher),
        ):
            answer = call(name, caller, its)
            assert (answer.status_code, its.secrets_in(answer)) == (status, []), caller.user


def test_every_operation_has_a_row_with_its_scope():
    scopes = {name: operation.get("x-scope") for name, (*_, operation) in OPERATIONS.items()}
    assert scopes == {name: route.scope for name, route in ROUTES.items()}


def test_every_route_names_its_scope_and_is_in_the_schema():
    handlers = [
        getattr(route.callback.view_class, method)
        for route in views_under(urls.api)
        for method in ("get", "post", "put", "patch", "delete")
        if str(route.pattern) != "docs" and hasattr(route.callback.view_class, method)
    ]
    assert [each.__qualname__ for each in handlers if not hasattr(each, "scope")] == []
    assert len(handlers) == len(OPERATIONS)


@pytest.mark.parametrize("name", ROUTES)
def test_a_route_lets_in_only_whom_it_should(name, sign_up, visitor):
    route, owner = ROUTES[name], sign_up("ana", email=ADDRESS)
    callers = {"owner": owner, **{role: sign_up(role) for role in Statuses._fields[1:]}}
    ok(owner.put("/me/blocks/blocked"), 204)
    private = Belongings(owner, callers["seat"], route.match, "private")
    public = Belongings(owner, callers["seat"], route.match, "public")

    if route.scope in ("account", "notify"):  # so that the others' lists have something to leak
        assert private.webhook_id
        assert private.subscription_id
        assert private.sanction_id

    answers = {
        role: call(name, caller, public if role in ("watcher", "blocked") else private)
        for role, caller in callers.items()
    }
    statuses = Statuses(*(answer.status_code for answer in answers.values()))
    assert statuses == route.statuses, answers["owner"].content[:300]
    for role in Statuses._fields[1:]:
        assert not private.secrets_in(answers[role]) + public.secrets_in(answers[role]), role
    check_friends_only(name, callers, private, public)

    if route.scope == "none":
        assert call(name, visitor, public).status_code == route.statuses.owner
        return
    assert refusal(call(name, visitor, public)) == (401, "not_authenticated")
    role = "owner" if route.statuses.owner < 300 else "seat"
    for scope in tokens.SCOPES:
        answer = call(name, with_scopes(callers[role], scope), private)
        if scope == route.scope == "notify" and route.statuses.seat == 404:
            assert refusal(answer) == (404, "not_found")  # another token made it
        elif scope == route.scope or (scope, route.scope) == ("account", "notify"):
            assert answer.status_code == getattr(route.statuses, role)
        else:
            assert refusal(answer) == (403, "forbidden"), scope

    is_for_a_child = "{child_id}" in OPERATIONS[name][1]  # whose friend must stay on offer
    User.objects.filter(**{"pk": owner.user.pk} if is_for_a_child else {}).update(
        suspended_until=FOR_GOOD
    )
    answer = call(name, callers[role], private)
    if name in OPEN_WHILE_SUSPENDED:
        assert answer.status_code == getattr(route.statuses, role)
    else:
        assert refusal(answer) == (403, "suspended")


def round_a_club(name):
    """What each of `Roles` gets. It follows from the route's row, but for those in `UNUSUAL`."""
    (owner, seat, watcher, stranger, _), path = ROUTES[name].statuses, OPERATIONS[name][1]
    if name in UNUSUAL:
        wanted = UNUSUAL[name]
    elif "{child_id}" in path:
        wanted = Roles(*[stranger] * 8)._replace(guardian=owner)
    elif "{club_id}" in path or "{tournament_id}" in path:
        allowed = 204 if owner == 400 else owner  # here the path names somebody else
        wanted = Roles(allowed, seat, 404, allowed, seat, 404, 404, 404)
    elif "{match_id}" in path:
        guardian = stranger if ROUTES[name].match == "waiting" else watcher
        wanted = Roles(owner, seat, guardian, watcher, watcher, stranger, stranger, stranger)
    else:
        wanted = Roles(owner, seat, *[stranger] * 6)
    return wanted._replace(child=403) if name in operations.CLOSED_TO_CHILDREN else wanted


UNUSUAL = {
    "erase_me": Roles(204, 403, 403, *[204] * 5),  # a guardian must first see to the child
    "become_bot": Roles(403, 403, 403, *[200] * 5),  # closed to a guardian, and to who has played
    # Even their codes show a club's table and tournament to its members alone.
    **dict.fromkeys(
        ("get_invite", "get_tournament_invite"), Roles(200, 200, 404, 200, 200, 404, 404, 404)
    ),
}


def test_every_route_answers_family_friends_and_a_club_as_it_should(db):
    circle, wrong = Circle(), []
    for name, route in ROUTES.items():
        its = circle.things[route.match]
        route_path = OPERATIONS[name][1]
        named = {"username": "deputy"} if re.search("club_id|child_id", route_path) else {}
        path = route_path.format_map(ChainMap(named, its))
        answers = Roles(*(call(name, caller, its, **named) for caller in circle.people))
        if (found := Roles(*(each.status_code for each in answers))) != round_a_club(name):
            wrong.append((name, found))
        for role, answer in answers._asdict().items():
            wrong += [(name, role, each) for each in circle.leaks(role, its, path, answer)]
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize(
    ("name", "field", "status"), [("create_match", "invite", 201), ("invite", "username", 200)]
)
def test_under_friends_only_a_friend_invites_by_name_and_a_stranger_does_not(
    name, field, status, ana, bobo, stranger
):
    preferences.change(ana.user, {"contact": "friends"})
    friends.make(ana.user, bobo.user)
    method, path, _ = OPERATIONS[name]
    body = {field: ["ana"] if field == "invite" else "ana"}
    answers = [
        caller.call(method, path.format(match_id=caller.create()["id"]), body)
        for caller in (bobo, stranger)
    ]
    assert [answer.status_code for answer in answers] == [status, 400]


class InATournament(Belongings):
    """Its match was paired by a private tournament that a third person organises."""

    @cached_property
    def match(self):
        ok(self.organiser.post(f"{self.tournament['path']}/start"))
        (paired,) = (
            each
            for each in self.owner.every(f"{self.tournament['path']}/matches?mine=true")
            if "seat" in [seat["username"] for seat in each["seats"]]
        )
        if paired["to_move"] != paired["you"]:
            self.other.move(paired)
        if self.status == "finished":
            ok(self.other.post(f"/matches/{paired['id']}/resign"))
        return self.owner.view(paired)


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, (_, path, _) in OPERATIONS.items()
        if "{match_id}" in path and ROUTES[name].match != "waiting"
    ],
)
def test_a_tournament_lets_its_organiser_and_players_watch_and_nothing_else(name, sign_up):
    its = InATournament(sign_up("ana"), sign_up("seat"), ROUTES[name].match)
    names = ("organiser", "watcher", "removed", "stranger")
    its.organiser, player, removed, _ = callers = [sign_up(each) for each in names]
    its.tournament = tournaments.organise(its.organiser, its.owner, its.other, player, removed)
    assert its.match["tournament"] == its.tournament_id
    ok(its.organiser.post(f"{its.tournament['path']}/remove", {"username": "removed"}))

    answers, wanted = [call(name, caller, its) for caller in callers], ROUTES[name].statuses
    assert [each.status_code for each in answers] == [wanted.watcher] * 2 + [wanted.stranger] * 2
    assert [its.secrets_in(answer) for answer in answers] == [[]] * 4


@pytest.mark.parametrize("name", sorted(operations.CLOSED_TO_CHILDREN & ROUTES.keys()))
def test_a_child_is_refused_what_is_closed_to_it_before_anything_is_read(name, ana):
    method, path, _ = OPERATIONS[name]
    answer = child_of(ana).call(method, re.sub(r"\{\w+\}", str(ana.user.id), path), b"no JSON")
    assert refusal(answer) == (403, "forbidden")
    assert "child" in answer.json()["detail"]


@pytest.mark.parametrize(
    "name", [name for name, (_, path, _) in OPERATIONS.items() if "{match_id}" in path]
)
def test_a_child_plays_as_anyone_and_its_guardian_only_watches(name, ana, sign_up):
    route, seat = ROUTES[name], sign_up("seat")
    its = Belongings(child_of(ana, "mia", seat, sign_up("watcher")), seat, route.match)
    expected = route.statuses.stranger if route.match == "waiting" else route.statuses.watcher
    assert call(name, its.owner, its).status_code == route.statuses.owner
    answer = call(name, ana, its)
    assert (answer.status_code, its.secrets_in(answer) if route.match == "active" else []) == (
        expected,
        [],
    )
    if name == "get_match":
        assert (answer.json()["you"], answer.json()["game"]["hand"]) == (None, None)
