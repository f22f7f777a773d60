import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.models import Event
from games.notifications import outbox
from games.notifications.channels import hand_out
from games.notifications.messages import compose
from games.notifications.models import NO_CALL_TO_MOVE, Notification
from games.services import rulings
from games.store import log
from tests.support.api import fields_at_fault, ok, play_out, refusal, start
from tests.support.notices import inbox, types

READ = "/me/notifications/read"


def test_the_unread_count_covers_every_page(ana, bobo):
    start(ana, bobo)
    first = ok(ana.get("/me/notifications?limit=1"))
    assert (first["unread"], first["results"][0]["type"]) == (2, "your_turn")
    assert len(ana.every("/me/notifications?limit=1")) == 2


def test_notices_are_read_by_id_by_match_or_all_at_once(ana, bobo):
    first, _ = start(ana, bobo), start(ana, bobo)
    assert ok(ana.post(READ, {"ids": []})) == {"unread": 4}
    assert ok(ana.post(READ, {"match": first["id"]})) == {"unread": 2}
    unread = ana.every("/me/notifications?unread=true")
    assert ok(ana.post(READ, {"ids": [unread[0]["id"]]})) == {"unread": 1}
    assert ok(ana.post(READ)) == {"unread": 0}
    assert all(each["read"] for each in inbox(ana))


def test_nobody_reads_for_another(ana, bobo, visitor):
    start(ana, bobo)
    ok(bobo.post(READ, {"ids": [each["id"] for each in inbox(ana)]}))
    ok(bobo.post(READ))
    assert not any(each["read"] for each in inbox(ana))
    assert refusal(visitor.get("/me/notifications"))[0] == 401


@pytest.mark.parametrize(
    "body", [{"ids": "all"}, {"ids": [7]}, {"ids": ["x"]}, {"ids": None}, {"match": 1}, {"id": 1}]
)
def test_a_bad_request_marks_nothing(ana, body):
    outbox.tell(ana.user, "warning")
    assert fields_at_fault(ana.post(READ, body))[0].startswith(next(iter(body)))
    assert (types(ana), inbox(ana)[0]["read"]) == (["warning"], False)


def unread(player):
    page = ok(player.get("/me/notifications?unread=true"))
    flagged = [each["type"] for each in inbox(player) if not each["read"]]
    assert (page["unread"], [each["type"] for each in page["results"]]) == (
        len(flagged),
        flagged[::-1],
    )
    return flagged


def act(player, match, action, body=None):
    assert player.post(f"/matches/{match['id']}/{action}", body).status_code < 300


def test_a_finished_match_leaves_only_its_result_unread(ana, bobo):
    play_out(start(ana, bobo), ana, bobo)
    assert unread(ana) == unread(bobo) == ["match_finished"]
    hand_out()
    assert unread(ana) == unread(bobo) == ["match_finished"]
    assert Notification.objects.filter(NO_CALL_TO_MOVE, read=False, at__isnull=False).count() == 2
    marked = Notification.objects.filter(read=True)
    assert {each.type for each in marked} == {"match_started"}  # no turn's row is written again


def test_a_turn_and_its_gift_count_as_read_once_it_is_played(ana, bobo):
    match = start(ana, bobo)
    act(bobo, match, "more-time")
    assert unread(ana) == ["match_started", "your_turn", "time_given"]
    ana.move(match), bobo.move(match)
    assert (unread(ana), unread(bobo)) == (["your_turn"], [])


def test_an_invitation_counts_as_read_once_answered_or_withdrawn(ana, bobo):
    match = ana.create(players=3, invite=["бобо"])
    act(ana, match, "remove", {"username": "бобо"})
    assert (types(bobo), unread(bobo)) == (["invited", "removed"], [])
    act(ana, match, "invite", {"username": "бобо"})
    assert unread(bobo) == ["invited"]
    bobo.join(match)
    assert unread(bobo) == []


def test_only_the_offer_that_stands_is_unread(ana, bobo):
    match = start(bobo, ana)
    ok(ana.post(READ))
    for _ in range(2):
        act(bobo, match, "abort")
        assert unread(ana) == ["abort_offered"]
        ok(bobo.delete(f"/matches/{match['id']}/abort"))
        assert unread(ana) == []


def test_a_chat_has_one_unread_notice_and_reading_the_chat_reads_it(ana, bobo):
    match = start(bobo, ana)
    ok(ana.post(READ))
    for _ in range(2):
        for _ in range(3):
            act(bobo, match, "messages", {"text": "Hello"})
        assert unread(ana) == ["message"]
        act(ana, match, "messages/read")
        assert unread(ana) == []
    assert (types(ana).count("message"), types(bobo).count("message")) == (2, 0)


def test_a_blocked_players_message_is_not_told(ana, bobo):
    match = start(ana, bobo)
    ok(ana.put("/me/blocks/бобо"), 204)
    act(bobo, match, "messages", {"text": "Hello"})
    assert "message" not in types(ana)


def test_a_notice_has_the_words_of_its_mail_in_the_readers_language(ana, bobo):
    ok(bobo.patch("/me", {"language": "bg"}))
    match = start(ana, bobo)
    ana.move(match)
    shown = inbox(bobo)[-1]
    sent = compose(Notification.objects.get(pk=shown["id"]))
    assert (shown["title"], shown["lines"], shown["url"]) == (sent.title, [*sent.lines], sent.url)
    assert shown["lines"][1].startswith("ana изигра")
    assert shown["url"] == f"http://testserver/matches/{match['id']}"
    bobo.move(match), ana.move(match)
    assert inbox(bobo)[-2]["lines"] == shown["lines"][1:]  # the same move, and no deadline


def test_one_who_was_removed_learns_nothing_later(ana, bobo, stranger):
    match = ana.create(invite=["бобо"])
    act(ana, match, "remove", {"username": "бобо"})
    stranger.join(match)
    assert "stranger" not in str(inbox(bobo))
    sent = compose(Notification.objects.get(type="removed"))
    assert (sent.url, sent.data["status"], sent.data["deadline"]) == (
        "http://testserver/",
        "waiting",
        None,
    )


def test_a_page_takes_a_fixed_number_of_queries_and_no_replay(ana, bobo, monkeypatch):
    def queries():
        with monkeypatch.context() as patch, CaptureQueriesContext(connection) as made:
            patch.delattr(log, "_position")
            ok(ana.get("/me/notifications?limit=200"))
        return len(made)

    act(bobo, start(ana, bobo), "abort")
    few = queries()
    for _ in range(4):
        match = start(bobo, ana)
        bobo.move(match)
        act(bobo, match, "messages", {"text": "Hello"})
    assert queries() <= few


def test_a_damaged_log_costs_the_inbox_only_its_moves(ana, bobo):
    ana.move(start(ana, bobo))
    Event.objects.filter(type="move_played").update(payload={})
    assert [line[:7] for line in inbox(bobo)[-1]["lines"]] == ["Move by"]


def test_an_annulment_takes_only_the_winner_from_the_notice_of_the_result(ana, bobo):
    match = play_out(start(ana, bobo), ana, bobo)

    def results():
        told = [each for each in inbox(ana) if each["type"] == "match_finished"]
        return sorted([each["title"], *each["lines"]] for each in told)

    [(title, _winner, *story)] = results()
    with log.locked(match["id"]) as table:
        rulings.annul(table)
    annulment = [
        "A moderator has annulled your match against бобо",
        "A moderator annulled the result.",
    ]
    assert results() == [annulment, [title, *story]]


def test_an_annulment_says_that_the_rating_is_put_back(ana, bobo):
    match = play_out(start(ana, bobo, rated=True, first_seat=None), ana, bobo)
    with log.locked(match["id"]) as table:
        rulings.annul(table)
    [told] = [each for each in inbox(ana) if "annulled" in each["title"]]
    assert told["lines"][-1] == "It no longer counts for your rating."


def test_an_invitation_within_the_weekly_limit_has_no_warning(ana, bobo):
    ana.create(rated=True, invite=[bobo.user.username])
    [invitation] = inbox(bobo)
    assert "will not be rated" not in " ".join(invitation["lines"])
