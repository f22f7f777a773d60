import pytest

from accounts.models import Block
from games.notifications.messages import compose
from games.notifications.models import Notification
from tests.support import notices
from tests.support.api import faults, ok, refusal


def seats(view):
    return [(seat["username"], seat["status"]) for seat in view["seats"]]


def act(player, match, route, **body):
    return player.post(f"/matches/{match['id']}/{route}", body)


@pytest.fixture
def post(monkeypatch, bobo):
    notices.verify(bobo)
    return notices.Post(monkeypatch)


def test_a_guest_has_a_reserved_seat_and_needs_no_code(ana, bobo, stranger):
    match = ana.create(invite=[" БОБО "])
    assert seats(match) == [("ana", "playing"), ("бобо", "invited")]
    assert [each["id"] for each in bobo.every("/matches")] == [match["id"]]
    assert refusal(act(stranger, match, "join", code=match["join_code"])) == (409, "match_full")
    assert ok(act(bobo, match, "join"))["status"] == "active"


def test_someone_with_the_code_takes_a_seat_that_is_not_reserved(ana, bobo, stranger):
    match = ana.create(players=4, invite=["бобо"], bots=["easy"])
    view = stranger.join(match)
    assert (view["you"], view["status"]) == (2, "waiting")
    assert ok(act(bobo, match, "join"))["you"] == 1


@pytest.mark.parametrize(
    ("invite", "code"),
    [
        (["nobody"], "unknown"),
        (["ana"], "seated"),
        (["бобо", "Бобо"], "seated"),
        (["бобо", "a", "b"], "too_many"),
    ],
)
def test_a_bad_guest_list_leaves_no_match_and_no_notice(ana, bobo, invite, code):
    assert faults(ana.post("/matches", {"players": 3, "invite": invite})) == {"invite": [code]}
    assert (ana.every("/matches"), notices.types(bobo)) == ([], [])


def test_a_block_stops_inviting_and_joining_both_ways(ana, bobo):
    Block.objects.create(blocker=ana.user, blocked=bobo.user)
    for host, guest in ((ana, bobo), (bobo, ana)):
        match = host.create(visibility="public")
        invited = act(host, match, "invite", username=guest.user.username)
        assert faults(invited) == {"username": ["unavailable"]}
        assert refusal(act(guest, match, "join")) == (403, "forbidden")
        assert match["id"] not in [each["id"] for each in guest.every("/lobby")]


def test_declining_frees_the_seat(ana, bobo):
    match = ana.create(invite=["бобо"])
    ok(act(bobo, match, "leave"))
    assert seats(ana.view(match))[1] == (None, "open")
    assert bobo.every("/matches") == []


def test_a_guest_is_told_once_however_often_the_request_is_sent(clock, ana, bobo, post):
    match = ana.create()
    for _ in range(2):
        ok(act(ana, match, "invite", username="бобо"))
    notices.deliver_after(clock, minutes=5)
    assert [(each["type"], each["match"]) for each in notices.inbox(bobo)] == [
        ("invited", match["id"])
    ]
    assert (post.types("email"), notices.types(ana)) == (["invited"], [])
    message = compose(Notification.objects.get())
    assert message.title == "You are invited to play with ana"
    assert message.lines == ("ana has kept a seat for you.", "2 days for a turn.")


@pytest.mark.parametrize("ending", ["withdrawn", "called off", "declined", "accepted"])
def test_an_invitation_that_is_settled_is_not_sent(clock, ana, bobo, post, ending):
    match = ana.create(players=3, invite=["бобо"])
    who, route, body = {
        "withdrawn": (ana, "remove", {"username": "бобо"}),
        "called off": (ana, "leave", {}),
        "declined": (bobo, "leave", {}),
        "accepted": (bobo, "join", {}),
    }[ending]
    ok(act(who, match, route, **body))
    notices.deliver_after(clock, minutes=5)
    assert "invited" not in post.types("email")


def test_an_invitation_that_is_withdrawn_and_renewed_is_sent_once(clock, ana, bobo, post):
    match = ana.create(invite=["бобо"])
    ok(act(ana, match, "remove", username="бобо"))
    ok(act(ana, match, "invite", username="бобо"))
    notices.deliver_after(clock, minutes=5)
    assert post.types("email") == ["invited"]


def test_a_former_guest_learns_nothing_of_who_came_later(ana, bobo, stranger):
    match = ana.create(invite=["бобо"])
    ok(act(ana, match, "remove", username="бобо"))
    stranger.join(match)
    assert refusal(bobo.get(f"/matches/{match['id']}")) == (404, "not_found")
    assert "stranger" not in str(notices.inbox(bobo))


def test_a_removed_player_comes_back_only_by_invitation(ana, bobo):
    match = ana.create(players=3, visibility="public")
    bobo.join(match)
    for _ in range(2):
        assert seats(ok(act(ana, match, "remove", username="бобо")))[1] == (None, "open")
    assert refusal(act(bobo, match, "join", code=match["join_code"])) == (403, "forbidden")
    assert bobo.every("/lobby") == []
    ok(act(ana, match, "invite", username="бобо"))
    assert ok(act(bobo, match, "join"))["you"] == 1


@pytest.mark.parametrize(("name", "code"), [("ana", "creator"), ("bobbo", "unknown")])
def test_removing_oneself_or_a_mistyped_name_is_refused(ana, name, code):
    assert faults(act(ana, ana.create(), "remove", username=name)) == {"username": [code]}


def test_bots_fill_the_free_seats_and_leave_the_reserved_ones(ana, bobo):
    match = ana.create(players=4, invite=["бобо"])
    view = ok(act(ana, match, "bots", level="easy"))
    assert [seat["bot"] for seat in view["seats"]] == [None, None, "easy", "easy"]
    assert view["status"] == "waiting"
    assert ok(act(bobo, match, "join"))["status"] == "active"


def test_a_rated_match_cannot_be_filled_with_bots(ana):
    assert faults(act(ana, ana.create(rated=True), "bots")) == {"level": ["rated"]}


def test_a_new_code_ends_the_old_one_and_a_retry_keeps_it(ana, bobo):
    old = ana.create()
    path, key = f"/matches/{old['id']}/code", {"Idempotency-Key": "k"}
    new = ok(ana.post(path, headers=key))
    assert ok(ana.post(path, headers=key))["join_code"] == new["join_code"] != old["join_code"]
    assert new["join_url"].endswith(f"/join/{new['join_code']}")
    assert refusal(bobo.get(f"/invites/{old['join_code']}")) == (404, "not_found")
    assert refusal(act(bobo, old, "join", code=old["join_code"])) == (404, "not_found")
    assert bobo.join(new)["status"] == "active"


@pytest.mark.parametrize("route", ["invite", "remove", "bots", "code"])
def test_only_the_creator_hosts(ana, bobo, stranger, route):
    match = ana.create(players=3)
    bobo.join(match)
    body = {"username": "stranger"} if route in ("invite", "remove") else {}
    assert refusal(act(bobo, match, route, **body)) == (403, "forbidden")
    assert refusal(act(stranger, match, route, **body)) == (404, "not_found")


def test_the_seats_are_fixed_once_the_match_starts(ana, bobo, stranger):
    match = ana.create()
    bobo.join(match)
    assert refusal(act(ana, match, "invite", username="stranger")) == (409, "match_started")
    assert refusal(act(ana, match, "remove", username="бобо")) == (409, "match_started")
    assert refusal(act(ana, match, "code")) == (409, "match_started")
