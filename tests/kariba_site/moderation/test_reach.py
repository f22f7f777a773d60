"""Every kind of sanction against every place that shows or offers a person, and its lifting."""

from contextlib import contextmanager

import pytest
from django.db import transaction
from django.test import Client, TestCase
from django.urls import reverse

from accounts.models import User
from games.notifications.models import Delivery
from games.notifications.sweep import sweep
from games.store import position_cache
from kariba_site.moderation import tasks
from kariba_site.moderation.models import Sanction
from tests.support.api import PASSWORD, Player, ok, refusal, start
from tests.support.chat import block, heard, say, unread
from tests.support.notices import inbox, types, verify
from tests.support.oauth import App, holder_of
from tests.support.staff import report

pytestmark = pytest.mark.usefixtures("clock")

NAME = "buy-pills"


def resign(player, match):
    return ok(player.post(f"/matches/{match['id']}/resign"))


def ids(rows):
    return [row["id"] for row in rows]


def committed():
    """Runs what follows a commit, which a test's own transaction never reaches."""
    return TestCase.captureOnCommitCallbacks(execute=True)


@contextmanager
def undone():
    savepoint = transaction.savepoint()
    yield
    transaction.savepoint_rollback(savepoint)
    position_cache.forget_all()


class Town:
    """A spammer who has left a trace everywhere, and those who would meet them."""

    def __init__(self, sign_up):
        self.spammer, self.guest, self.rival = map(sign_up, (NAME, "guest", "rival"))
        spammer, guest, rival = self.spammer, self.guest, self.rival
        self.past = start(spammer, rival, visibility="public", rated=True, first_seat=None)
        resign(rival, self.past)
        self.rematch = ok(spammer.post(f"/matches/{self.past['id']}/rematch"))
        self.other_past = resign(rival, start(rival, spammer))
        self.running = start(rival, spammer)
        self.message = say(spammer, self.running, "Cheap pills!")
        self.offer = spammer.create(visibility="public", games=3)
        self.invitation = spammer.create(invite=["guest"])
        self.shared = rival.create(visibility="public", players=3)
        spammer.join(self.shared)
        self.app = App(spammer, name="Pill shop")
        self.app.sign_in(rival)
        self.blocker = sign_up("blocker")
        block(self.blocker, spammer)
        verify(guest)
        self.browsers = {each: Client() for each in (guest, rival)}
        for each, browser in self.browsers.items():
            browser.force_login(each.user)

    @property
    def name(self):
        return User.objects.get(pk=self.spammer.user.pk).username

    def page(self, player, path):
        return self.browsers[player].get(path)

    def shows(self, player, path):
        return self.name in self.page(player, path).text

    def is_ok(self, player, path, body=None):
        answer = player.get(path) if body is None else player.post(path, body)
        assert answer.status_code < 500
        return answer.status_code < 300

    def is_mailed(self):
        sweep()
        mail = Delivery.objects.filter(notification__user=self.guest.user, channel="email")
        return mail.filter(status="sent").exists()

    def is_synced(self):
        rows = self.guest.every("/matches?updated_since=2020-01-01T00:00:00Z")
        return any(row["seats"] for row in rows)

    def starts_with_them(self):
        return self.name in [each["username"] for each in self.guest.join(self.shared)["seats"]]

    def registers(self):
        body = {"username": "newcomer", "password": PASSWORD, "code": self.offer["join_code"]}
        return self.is_ok(Player(), "/auth/register", body)


def act(match, verb):
    return f"/matches/{match['id']}/{verb}"


# Each says whether the place shows or offers the spammer, or their words.
PLACES = {
    "lobby": lambda t: t.offer["id"] in ids(t.guest.every("/lobby")),
    "lobby, at another's table": lambda t: t.shared["id"] in ids(t.guest.every("/lobby")),
    "lobby page": lambda t: t.shows(t.guest, "/lobby"),
    "find": lambda t: ok(t.guest.post("/matches/find", {"games": 3}))["id"] == t.offer["id"],
    "offer": lambda t: t.is_ok(t.guest, f"/matches/{t.offer['id']}"),
    "offer's events": lambda t: t.is_ok(t.guest, act(t.offer, "events")),
    "joining": lambda t: t.is_ok(t.guest, act(t.offer, "join"), {}),
    "joining by code": lambda t: t.is_ok(
        t.guest, act(t.offer, "join"), {"code": t.offer["join_code"]}
    ),
    "joining another's table": Town.starts_with_them,
    "code": lambda t: t.is_ok(t.guest, f"/invites/{t.offer['join_code']}"),
    "link": lambda t: t.name in Client().get(f"/join/{t.offer['join_code']}").text,
    "link to another's table": lambda t: t.shows(t.guest, f"/join/{t.shared['join_code']}"),
    "registering by code": Town.registers,
    "invitation": lambda t: t.is_ok(t.guest, f"/matches/{t.invitation['id']}"),
    "invitation's page": lambda t: t.shows(t.guest, f"/matches/{t.invitation['id']}"),
    "accepting": lambda t: t.is_ok(t.guest, act(t.invitation, "join"), {}),
    "own matches": lambda t: t.invitation["id"] in ids(t.guest.every("/matches")),
    "changes": Town.is_synced,
    "home page": lambda t: t.shows(t.guest, "/"),
    "inviting them": lambda t: t.is_ok(t.guest, "/matches", {"invite": [t.name]}),
    "their rematch": lambda t: t.rival.view(t.past)["rematch_id"] == t.rematch["id"],
    "taking their rematch": lambda t: t.is_ok(t.rival, act(t.past, "rematch"), {}),
    "asking for a rematch": lambda t: t.is_ok(t.rival, act(t.other_past, "rematch"), {}),
    "inbox": lambda t: inbox(t.guest) != [],
    "inbox's count": lambda t: ok(t.guest.get("/me/notifications"))["unread"] == 1,
    "inbox page": lambda t: t.shows(t.guest, "/inbox"),
    "waiting mail": Town.is_mailed,
    "leaderboard": lambda t: t.name in t.guest.get("/leaderboard").text,
    "leaderboard's places": lambda t: t.guest.every("/leaderboard")[-1]["rank"] == 2,
    "leaderboard page": lambda t: t.shows(t.guest, "/leaderboard"),
    "profile": lambda t: t.is_ok(t.guest, f"/users/{t.name}"),
    "profile's matches": lambda t: t.is_ok(t.guest, f"/users/{t.name}/matches"),
    "profile's ratings": lambda t: t.is_ok(t.guest, f"/users/{t.name}/ratings"),
    "profile page": lambda t: t.page(t.guest, f"/users/{t.name}").status_code == 200,
    "another's profile": lambda t: t.guest.every("/users/rival/matches") != [],
    "list of blocks": lambda t: t.blocker.every("/me/blocks") != [],
    "chat": lambda t: heard(t.rival, t.running) == ["Cheap pills!"],
    "chat page": lambda t: "Cheap pills!" in t.page(t.rival, act(t.running, "chat")).text,
    "unread messages": lambda t: unread(t.rival, t.running) == 1,
    "notice of a message": lambda t: "message" in types(t.rival),
    "unread notice of a message": lambda t: any(
        each["type"] == "message" for each in t.rival.every("/me/notifications?unread=true")
    ),
    "writing": lambda t: t.is_ok(t.spammer, act(t.running, "messages"), {"text": "More!"}),
    "app's consent page": lambda t: "Pill shop" in t.app.ask(t.guest).text,
    "app among grants": lambda t: "Pill shop" in t.rival.get("/me/grants").text,
    "app on the page": lambda t: "Pill shop" in t.page(t.rival, reverse("apps")).text,
    "the name itself": lambda t: any(
        NAME in t.guest.get(path).text for path in ("/lobby", "/matches", "/leaderboard")
    ),
}
GONE = {
    "note": set(),
    "warning": set(),
    "mute": {"writing"},
    "rename": {"the name itself"},
    "hidden_message": {"chat", "chat page", "unread messages", "unread notice of a message"},
    "suspension": set(PLACES),
    "ban": set(PLACES),
}
STAYS_GONE = {"hidden_message": {"unread notice of a message"}}  # what counted as read stays read


def gone_from(town):
    gone = set()
    for place, shows in PLACES.items():
        with undone():
            gone |= set() if shows(town) else {place}
    return gone


@pytest.fixture
def town(sign_up, settings):
    settings.REGISTRATION = "invite"
    return Town(sign_up)


@pytest.mark.parametrize("kind", Sanction.Kind.values)
def test_a_sanction_reaches_its_places_at_once_and_lifting_it_brings_them_back(
    moderator, town, clock, kind
):
    with committed():
        if kind == "hidden_message":
            moderator.do("hide", town.message["id"])
        else:
            moderator.give(town.spammer, kind)
    clock.skip(minutes=1)
    assert gone_from(town) == GONE[kind]

    sweep()  # the mail falls due meanwhile
    with committed():
        moderator.do("lift", Sanction.objects.get().id)
    clock.skip(minutes=1)
    assert gone_from(town) == STAYS_GONE.get(kind, set())
    sweep()
    assert Delivery.objects.filter(status="sent").count() == 1


def test_a_suspension_that_runs_out_brings_back_all_but_a_seat_at_anothers_table(
    moderator, town, clock
):
    moderator.give(town.spammer, "suspension", hours=24)
    for skipped, hour in ((0, 0), (1, 1), (23, 24)):
        clock.skip(hours=skipped)
        tasks.sweep_sanctions()  # as when the request was cut short after its commit
        assert unread(town.rival, town.running) == (hour == 24)
        assert (town.shared["id"] in ids(town.guest.every("/lobby"))) == (hour > 0)
    clock.skip(minutes=1)
    assert gone_from(town) == {"joining another's table", "link to another's table"}
    assert Sanction.objects.get().due_at is None


def test_the_end_of_a_banned_hosts_offers_is_no_news_to_their_guests(moderator, town, clock):
    moderator.give(town.spammer, "ban")
    clock.wait(hours=1)
    tasks.sweep_sanctions()
    clock.skip(minutes=1)
    assert inbox(town.guest) == town.guest.every("/matches") == []
    assert not town.is_mailed()


def test_one_can_still_block_and_report_a_suspended_player_and_use_their_app(moderator, town):
    app_user = holder_of(town.app.sign_in(town.guest))
    moderator.give(town.spammer, "suspension")
    ok(app_user.get("/matches"))
    block(town.rival, town.spammer)
    case = report(town.rival, town.spammer, match=town.running["id"])
    assert "Cheap pills!" in moderator.page("case", case).text
    assert refusal(town.rival.get(f"/users/{NAME}")) == (404, "not_found")


@pytest.mark.parametrize("kind", ["suspension", "ban"])
@pytest.mark.parametrize("played", [False, True])
def test_nobody_gains_from_a_sanctioned_host_unless_every_seat_moved(
    moderator, ana, bobo, clock, kind, played
):
    match = start(ana, bobo, rated=True, first_seat=None, on_timeout="forfeit")
    for _ in range(2 if played else 0):
        (ana, bobo)[bobo.view(match)["to_move"]].move(match)
    if bobo.view(match)["to_move"] == 1:
        bobo.move(match)
    moderator.give(ana, kind)
    for length in ({"hours": 1}, {"days": 2}):
        clock.wait(**length)
        tasks.sweep_sanctions()
    assert bobo.view(match)["winners"] == [1]
    assert ok(bobo.get("/users/бобо"))["rating"]["value"] == (1605 if played else 1500)


def test_the_others_are_rated_among_themselves(moderator, ana, bobo, stranger, clock):
    match = start(ana, bobo, stranger, rated=True, first_seat=None)
    moderator.give(ana, "ban")
    clock.wait(hours=1)
    tasks.sweep_sanctions()
    resign(stranger, match)
    assert [each["rating"]["value"] for each in bobo.every("/leaderboard")] == [1605, 1395]
