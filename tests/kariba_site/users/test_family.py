"""What a guardian does for a child, and what the child can do itself."""

import json
from hashlib import sha256

import pytest
from django.apps import apps

from accounts import children, friends
from accounts.auth import registration_codes
from accounts.auth.tokens import digest_of
from accounts.lib.errors import Refusal
from accounts.models import IdempotencyKey, User
from accounts.ratelimit import limits
from accounts.restrictions import FOR_GOOD
from games import access
from games.notifications.models import Notification
from games.store import log
from kariba_site.moderation import conflicts, sanctions, staff
from kariba_site.users import erasure
from tests.support import clubs, notices
from tests.support.api import PASSWORD, faults, ok, play_out, refusal, start
from tests.support.family import admit, child_of
from tests.support.forms import browser_of

NEW = {"username": "mia", "password": "mice-chase-lions"}
PROOF = {"password": PASSWORD}
FORBIDDEN, NOT_FOUND = (403, "forbidden"), (404, "not_found")


@pytest.fixture
def mia(ana):
    return child_of(ana)


def friends_of(player, path="/me"):
    return {row["username"]: row["status"] for row in player.every(f"{path}/friends")}


def heard(player, match):
    return [each["text"] for each in player.every(f"/matches/{match['id']}/messages")]


def test_a_child_signs_in_with_its_guardian_as_its_first_friend(ana, visitor):
    ok(ana.patch("/me", {"language": "bg", "time_zone": "Europe/Sofia"}))
    made = ok(ana.post("/me/children", NEW), 201)
    assert ana.every("/me/children") == [made]
    me = ok(visitor.post("/auth/login", NEW))["user"]
    assert (me["id"], me["is_child"], me["email"]) == (made["id"], True, None)
    assert (me["language"], me["time_zone"]) == ("bg", "Europe/Sofia")
    assert friends_of(ana) == {"mia": "friend"}
    assert faults(ana.post("/me/children", NEW)).keys() == {"username"}
    assert faults(ana.post("/me/children", {"username": "leo", "password": "123"})).keys() == {
        "password"
    }


def test_a_retry_makes_one_child_and_stores_no_digest_of_its_password(ana):
    first, again = (ok(ana.post("/me/children", NEW, {"Idempotency-Key": "k"}), 201) for _ in "12")
    assert first == again
    assert IdempotencyKey.objects.get().body_digest == digest_of(json.dumps({"username": "mia"}))


def test_the_limit_on_children_is_stated_and_held(ana, mia, monkeypatch):
    assert ok(ana.get("/server"))["limits"]["max_children"] == children.MAX_CHILDREN
    monkeypatch.setattr(children, "MAX_CHILDREN", 1)
    assert faults(ana.post("/me/children", NEW | {"username": "leo"})) == {"username": ["too_many"]}


def test_making_a_child_counts_as_a_sign_up(ana, visitor, settings, monkeypatch):
    settings.RATE_LIMITS = True
    monkeypatch.setitem(limits.LIMITS, "sign_ups", limits.Limit(1, limits.HOUR))
    ok(visitor.post("/auth/register", NEW | {"username": "newcomer"}), 201)
    assert refusal(ana.post("/me/children", NEW)) == (429, "rate_limited")


def test_closed_registration_takes_no_child(ana, settings):
    settings.REGISTRATION = "closed"
    assert refusal(ana.post("/me/children", NEW)) == FORBIDDEN


def test_where_invitations_are_needed_only_becoming_ordinary_needs_one(ana, visitor, settings):
    settings.REGISTRATION = "invite"
    mia, leo = child_of(ana), child_of(ana, "leo")
    own_table = mia.create()["join_code"]
    assert faults(visitor.post("/auth/register", NEW | {"username": "new", "code": own_table}))
    assert faults(ana.post(f"{mia.path}/release", PROOF)) == {"invitation": ["required"]}
    invited = PROOF | {"invitation": registration_codes.issue_code()}
    ok(ana.post(f"{mia.path}/release", invited), 204)
    assert faults(ana.post(f"{leo.path}/release", invited)) == {"invitation": ["unknown"]}


def test_an_ordinary_account_keeps_its_friends_and_loses_its_guardian(ana, mia, stranger):
    wrong = {"password": "a wrong one"}
    assert refusal(ana.post(f"{mia.path}/release", wrong)) == (401, "invalid_credentials")
    ok(ana.post(f"{mia.path}/release", PROOF), 204)
    assert friends_of(mia) == {"ana": "friend"}
    assert refusal(ana.get(f"{mia.path}/export")) == NOT_FOUND
    ok(stranger.get("/users/mia"))
    mia.create(visibility="public")


def test_a_new_password_signs_the_child_out(ana, mia, visitor):
    ok(ana.post(f"{mia.path}/password", PROOF | {"new_password": NEW["password"]}), 204)
    assert mia.get("/me").status_code == 401
    ok(visitor.post("/auth/login", NEW))


def test_a_child_has_no_address_and_no_public_or_rated_match(mia):
    assert refusal(mia.patch("/me", PROOF | {"email": "mia@mail.example"})) == FORBIDDEN
    assert refusal(mia.post("/matches", {"visibility": "public"})) == FORBIDDEN
    assert refusal(mia.post("/matches", {"rated": True})) == FORBIDDEN
    assert mia.create(bots=["easy"])["status"] == "active"


@pytest.mark.parametrize("options", [{"visibility": "public"}, {"rated": True}])
def test_not_even_its_guardian_seats_it_in_a_public_or_rated_match(ana, mia, options):
    match = ana.create(**options)
    assert faults(ana.post("/matches", {"invite": ["mia"], **options})) == {
        "invite": ["unavailable"]
    }
    assert (
        refusal(mia.post(f"/matches/{match['id']}/join", {"code": match["join_code"]})) == FORBIDDEN
    )


def test_an_adult_accepts_the_request_that_a_guardian_sends(ana, mia, bobo):
    ok(ana.put(f"{mia.path}/friends/бобо"), 204)
    assert friends_of(ana, mia.path) == {"ana": "friend", "бобо": "sent"}
    assert (friends_of(mia), friends_of(bobo)) == ({"ana": "friend"}, {"mia": "received"})
    ok(bobo.put("/me/friends/mia"), 204)
    assert start(bobo, mia)["status"] == "active"


def test_two_families_children_are_friends_once_both_guardians_agree(ana, mia, bobo):
    leo = child_of(bobo, "leo")
    ok(bobo.post("/me/friends", {"code": ok(ana.get("/me/friend-link"))["code"]}))
    ok(ana.put(f"{mia.path}/friends/leo"), 204)
    assert (friends_of(leo), notices.types(leo)) == ({"бобо": "friend"}, [])
    [told] = notices.inbox(bobo)
    assert (told["title"], told["read"]) == ("Someone wants to be friends with leo", False)
    assert told["url"].endswith(f"/family/{leo.user.id}")
    ok(bobo.put(f"{leo.path}/friends/mia"), 204)
    assert friends.are_friends(mia.user, leo.user)
    assert notices.inbox(bobo)[0]["read"]


def test_a_strange_childs_name_gets_a_family_the_answer_of_an_unknown_name(ana, mia, bobo):
    leo = child_of(bobo, "leo")
    for send, path in (
        (ana.put, f"{mia.path}/friends"),
        (ana.delete, f"{mia.path}/friends"),
        (mia.put, "/me/blocks"),
    ):
        assert ok(send(f"{path}/leo"), 404) == ok(send(f"{path}/nobody"), 404)
    assert notices.types(bobo) == []
    club = clubs.found(bobo)
    admit(bobo, leo, club)
    admit(ana, mia, club)
    ok(ana.put(f"{mia.path}/friends/leo"), 204)


@pytest.mark.parametrize("in_the_club", [True, False])
def test_a_fellow_members_words_do_not_reach_a_child_through_the_shuffle(
    ana, mia, bobo, in_the_club
):
    admit(ana, mia, club := clubs.found(bobo))
    match = bobo.create(entropy="call me", club=club["id"] if in_the_club else None)
    seats = mia.join(match, entropy="0a1b")["seats"]
    assert [seat["entropy"] for seat in seats] == [sha256(b"call me").hexdigest(), "0a1b"]
    assert "call me" not in str(mia.events(match))
    assert bobo.create(entropy="call me", visibility="public")["seats"][0]["entropy"] == "call me"


@pytest.mark.parametrize("guests", [["mia", "leo", "бобо"], ["бобо", "mia", "leo"]])
def test_a_refused_invitation_names_the_hosts_own_child_who_lacks_a_friend(ana, bobo, guests):
    leo = child_of(ana, "leo", child_of(ana, "mia", bobo))
    answer = ana.post("/matches", {"players": 4, "invite": guests})
    assert "because leo and бобо are not friends" in str(ok(answer, 400)["errors"])
    friends.make(bobo.user, leo.user)
    answer = bobo.post(
        "/matches", {"players": 3, "invite": ["mia", child_of(bobo, "zed").user.username]}
    )
    assert "because zed and mia are not friends" in str(ok(answer, 400)["errors"])


def test_a_refused_invitation_names_no_other_familys_child(ana, bobo, stranger):
    child_of(ana, "mia", bobo)
    answer = bobo.post("/matches", {"players": 3, "invite": ["mia", "stranger"]})
    assert faults(answer) == {"invite": ["unavailable"]}
    assert "mia" not in answer.text


@pytest.mark.parametrize(
    ("kind", "title"),
    [("suspension", "The account of mia is suspended"), ("warning", "A moderator has warned mia")],
)
def test_a_guardian_is_told_of_a_childs_sanction_and_its_end(ana, mia, kind, title):
    keeper = User.objects.create(username="keeper", is_staff=True)
    sanctions.give(keeper, mia.user, "note", "For the moderators.")
    sanction = sanctions.give(keeper, mia.user, kind, "Be kind.")
    [told] = notices.inbox(ana)
    assert (told["title"], told["data"]["reason"]) == (title, "Be kind.")
    assert told["url"].endswith(f"/family/{mia.user.id}")
    sanctions.lift(keeper, sanction, "A mistake.")
    assert notices.inbox(ana)[-1]["title"] == "A moderator has lifted a sanction on mia"


def test_a_page_that_is_closed_to_a_child_says_so(mia, client):
    client.force_login(mia.user)
    page = client.get("/lobby").text
    assert "<h1>This page is closed to you</h1>" in page
    assert "Something is wrong" not in page


def test_block_is_not_offered_between_a_guardian_and_their_child(ana, bobo, client):
    mia = child_of(ana, "mia", bobo)
    url = f"/matches/{start(ana, mia, bobo)['id']}"
    for one, other in ((ana, mia), (mia, ana)):
        client.force_login(one.user)
        for page in (client.get(url).text, client.get(f"{url}/actions").text):
            assert [f"/block/{each.user.id}" in page for each in (other, bobo)] == [False, True]
        assert client.get(f"{url}/block/{other.user.id}")["Location"] == url


def test_siblings_are_friends_at_one_word(ana, mia):
    leo = child_of(ana, "leo")
    ok(ana.put(f"{mia.path}/friends/leo"), 204)
    assert friends_of(leo) == {"ana": "friend", "mia": "friend"}
    assert notices.types(ana) == []


def test_nothing_parts_a_child_from_its_guardian(ana, mia):
    tries = [ana.delete("/me/friends/mia"), ana.delete(f"{mia.path}/friends/ana")]
    tries += [ana.put("/me/blocks/mia"), mia.put("/me/blocks/ana")]
    assert [refusal(each) for each in tries] == [FORBIDDEN] * 4


def test_every_pair_at_a_table_must_know_each_other(ana, mia, bobo):
    assert faults(ana.post("/matches", {"players": 3, "invite": ["mia", "бобо"]}))
    assert faults(ana.post("/matches", {"players": 3, "invite": ["бобо", "mia"]}))
    friends.make(mia.user, bobo.user)
    ana.create(players=3, invite=["бобо", "mia"])


@pytest.mark.parametrize("by_guardian", [True, False])
def test_a_match_does_not_start_with_someone_who_is_a_friend_no_more(ana, bobo, by_guardian):
    mia = child_of(ana, "mia", bobo)
    match = mia.create(players=3)
    bobo.join(match)
    ok(
        ana.delete(f"{mia.path}/friends/бобо") if by_guardian else bobo.delete("/me/friends/mia"),
        204,
    )
    assert [seat["username"] for seat in ana.join(match)["seats"]] == ["mia", "ana", None]


def test_a_former_friend_gets_no_rematch_but_can_still_block_and_report(ana, bobo):
    mia = child_of(ana, "mia", bobo)
    match = start(bobo, mia)
    ok(mia.post(f"/matches/{match['id']}/resign"))
    ok(ana.delete(f"{mia.path}/friends/бобо"), 204)
    again = ok(bobo.post(f"/matches/{match['id']}/rematch"))
    assert [seat["username"] for seat in again["seats"]] == ["бобо", None]
    assert refusal(mia.post(f"/matches/{match['id']}/rematch")) == FORBIDDEN
    assert refusal(bobo.get("/users/mia")) == NOT_FOUND
    ok(bobo.post("/reports", {"username": "mia", "reason": "abuse"}), 201)
    ok(bobo.put("/me/blocks/mia"), 204)


def test_a_child_sits_with_its_club_and_chats_only_with_friends(ana, mia, bobo):
    admit(ana, mia, clubs.found(bobo))
    match = start(bobo, mia, ana)
    for player in (ana, bobo, mia):
        ok(player.post(f"/matches/{match['id']}/messages", {"text": player.user.username}), 201)
    assert heard(mia, match) == ["ana", "mia"]
    assert heard(bobo, match) == ["ana", "бобо"]
    assert heard(ana, match) == ["ana", "бобо", "mia"]
    assert mia.view(match)["unread_messages"] == 1
    assert Notification.objects.get(user=mia.user, type="message").actor == ana.user


def test_a_club_sees_no_more_of_a_child_who_has_left(ana, mia, bobo, stranger):
    admit(ana, mia, club := clubs.found(bobo, stranger))
    assert ana.every(f"{mia.path}/clubs") == [{"id": club["id"], "name": club["name"]}]
    match = start(bobo, mia, club=club["id"])
    ids = [stranger.view(match)["id"]], [ana.user.id, stranger.user.id]
    assert {user for _, user in access.private_watchers(*ids)} == set(ids[1])
    ok(ana.delete(f"{mia.path}/clubs/{club['id']}"), 204)
    assert refusal(stranger.get(f"/matches/{match['id']}")) == NOT_FOUND
    assert stranger.every(f"{club['path']}/matches") == []
    assert {user for _, user in access.private_watchers(*ids)} == {ana.user.id}
    assert len(bobo.every(f"{club['path']}/matches")) == 1


def test_the_guardian_hears_of_each_turn_that_runs_out(ana, bobo, clock, monkeypatch):
    post, mia = notices.Post(monkeypatch), child_of(ana, "mia", bobo)
    notices.verify(ana)
    ok(ana.patch("/me/preferences", {"digest": {"at": "18:00"}}))
    late = [start(mia, bobo, turn_seconds=86400) for _ in range(4)]
    mia.move(start(mia, bobo, turn_seconds=86400))
    notices.deliver_after(clock, hours=1)
    assert notices.types(ana) == []
    notices.deliver_after(clock, hours=22, minutes=30)
    notices.deliver_after(clock, minutes=1)
    told = notices.inbox(ana)
    assert sorted(each["match"] for each in told) == sorted(each["id"] for each in late)
    assert (told[0]["title"], told[0]["lines"]) == (
        "Time is running out for mia",
        ["mia has until Friday 8 January 2027, 12:00 (UTC) to move."],
    )
    assert post.types("email") == ["child_deadline_near"] * 4
    page = browser_of(ana).get("/inbox").text
    assert page.count(f'href="/family/{mia.user.id}"><bdi>Time is running out') == 4
    mia.move(late[0])
    assert ok(ana.get("/me/notifications"))["unread"] == 3


def test_the_guardians_export_has_no_hand_or_plan_of_a_running_match(ana, bobo):
    mia = child_of(ana, "mia", bobo)
    over = start(mia, bobo)
    play_out(over, mia, bobo)
    running = start(bobo, mia)
    card = mia.view(running)["game"]["hand"][0]
    plan = {"turn": 1, "options": [{"animal": card, "count": 1, "min_chase": 0}]}
    ok(mia.put(f"/matches/{running['id']}/plan", plan))
    own, given = ok(mia.get("/me/export")), ok(ana.get(f"{mia.path}/export"))
    assert given["account"]["guardian"] == str(ana.user.id)
    assert given["matches"] == [
        own["matches"][0],
        ana.view(running) | {"events": ana.events(running)},
    ]
    assert own["matches"][1]["game"]["hand"]
    assert own["matches"][1]["plan"]
    assert (given["matches"][1]["game"]["hand"], given["matches"][1]["plan"]) == (None, None)
    assert [each["username"] for each in ok(ana.get("/me/export"))["children"]] == ["mia"]


def rows_naming(user):
    found = [(model, str(list(model.objects.values()))) for model in apps.get_models()]
    marks = (str(user.id), repr(user.username))
    return [model._meta.label for model, rows in found if any(mark in rows for mark in marks)]


def test_erasing_a_child_leaves_nothing_of_it_and_nobodys_standing_changes(ana, bobo, stranger):
    mia = child_of(ana, "mia", bobo)
    admit(ana, mia, club := clubs.found(bobo, stranger))
    ok(stranger.put("/me/friends/mia"), 204)
    match = start(mia, bobo, club=club["id"])
    ok(mia.post(f"/matches/{match['id']}/messages", {"text": "Hello"}), 201)
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    before = bobo.every(f"{club['path']}/standings")
    assert notices.types(ana) == ["child_friend_request"]
    assert "accounts.Friendship" in rows_naming(mia.user)
    ok(ana.post(f"{mia.path}/deletion", PROOF), 204)
    assert (rows_naming(mia.user), notices.types(ana)) == ([], [])
    after = bobo.every(f"{club['path']}/standings")
    assert (after[0]["username"], after[0]["points"], after[1]) == (None, 1, before[1])
    assert log.load(match["id"]).state.is_over


def test_a_guardian_is_erased_only_after_its_children(ana, mia):
    assert refusal(ana.post("/me/deletion", PROOF)) == FORBIDDEN
    erasure.close(mia.user)  # an erasure that the sweep has yet to finish
    ok(ana.post("/me/deletion", PROOF), 204)
    erasure.sweep()
    erasure.sweep()
    assert not User.objects.exists()


def test_a_suspended_guardian_still_has_the_family_page(ana, mia, client):
    User.objects.filter(pk=ana.user.pk).update(suspended_until=FOR_GOOD)
    client.force_login(ana.user)
    assert 'href="/family"' in client.get("/").text
    assert "The account of <bdi>mia" in client.get("/family").text


def test_moderators_see_who_is_whose_guardian(ana, mia, client, settings):
    settings.STAFF_MFA = False
    client.force_login(operator := User.objects.create_superuser("operator"))
    of_child, of_guardian = (client.get(f"/admin/people/{it.user.id}/").text for it in (mia, ana))
    assert f'Its guardian is <a href="/admin/people/{ana.user.id}/">' in of_child
    assert f'Guardian of <a href="/admin/people/{mia.user.id}/">' in of_guardian
    assert conflicts.with_person(ana.user, mia.user) == conflicts.Conflict.OWN_CHILD
    with pytest.raises(Refusal, match="child cannot be a moderator"):
        staff.appoint(operator, mia.user, "Keen.", moderator=True)
