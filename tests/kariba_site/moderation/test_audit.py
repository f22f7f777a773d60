import csv
import io
import re

import pytest
from django.db import DatabaseError, transaction

from accounts.services import profile
from kariba_site.moderation import audit
from kariba_site.moderation.models import AuditEntry
from tests.support.api import PASSWORD, ok, start
from tests.support.chat import say
from tests.support.staff import report


def exported(moderator, **query):
    text = moderator.page("audit_csv", **query).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_reading_a_private_chat_takes_a_reason_and_is_recorded(moderator, ana, bobo, clock):
    match = start(ana, bobo)
    say(ana, match, "between us")
    assert "required" in moderator.objection("chat", match["id"], reason="")
    assert "between us" in moderator.do("chat", match["id"], reason="A threat.").text
    assert exported(moderator) == [
        {
            "at": "2027-01-07T12:00:00.000000Z",
            "actor": str(moderator.user.id),
            "action": "read_chat",
            "user": "",
            "match": match["id"],
            "target": "",
            "reason": "A threat.",
            "detail": "",
            "actor_name": "mod",
            "user_name": "",
            "players": ", ".join(seat["username"] for seat in match["seats"]),
            "club": "",
            "club_name": "",
        }
    ]


def test_every_action_is_recorded_and_can_be_filtered(operator, ana, bobo):
    match, case = start(ana, bobo), report(ana, bobo)
    for route in ("claim", "release", "close"):
        operator.do(route, case, seen=1)
    operator.do("lift", operator.give(ana, "mute").id)
    for route in ("extend", "abort"):
        operator.do(route, match["id"], **({"hours": 1} if route == "extend" else {"sure": "on"}))
    operator.do("set_notice", text="Hello")
    operator.do("issue_code", uses=1, days=1)
    operator.do("appoint", bobo.user.id, moderator="on")

    def actions(**query):
        return " ".join(row["action"] for row in exported(operator, **query)[::-1])

    assert actions() == "claim release close mute lift extend abort set_notice issue_code appoint"
    assert actions(user="ana") == "mute lift extend abort"
    assert actions(match=match["id"], action="abort") == "abort"
    assert actions(until="2001-01-01") == ""


def test_the_database_refuses_to_change_the_trail_and_it_outlives_an_erasure(moderator, ana):
    moderator.give(ana, "warning")
    trail = AuditEntry.objects.all()
    for change in (trail.delete, lambda: trail.update(reason="")):
        with pytest.raises(DatabaseError, match="cannot be changed"), transaction.atomic():
            change()
    for each in (ana, moderator.player):
        ok(each.post("/me/deletion", {"password": PASSWORD}), 204)
    assert list(trail.values_list("actor", "user")) == [(moderator.user.id, ana.user.id)]


@pytest.mark.parametrize("kind", ["warning", "rename"])
def test_names_in_a_reason_become_ids(moderator, ana, bobo, kind):
    report(ana, bobo)
    moderator.give(bobo, kind, reason="БОБО called Ana a banana")
    expected = f"<{bobo.user.id}> called <{ana.user.id}> a banana"
    assert AuditEntry.objects.get().reason == expected


def test_a_name_that_was_taken_away_stays_out_of_the_trail(moderator, ana):
    moderator.do("lift", moderator.give(ana, "rename", reason="ana is rude").id, reason="ana is ok")
    assert [row["reason"].split()[0] for row in exported(moderator)] == [f"<{ana.user.id}>"] * 2


@pytest.mark.parametrize(
    "reason", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "a;=1", "a;\t=1", "a,\r\n=1", 'a,"=1']
)
def test_no_cell_begins_a_formula_however_the_file_is_split(moderator, reason):
    audit.record(moderator.user, "warning", reason)
    [row] = exported(moderator)
    assert row["reason"].replace("'", "") == reason
    for cell in re.split(r"[;,\t\r\n]", row["reason"]):
        assert not cell.lstrip(' "').startswith(tuple("=+-@"))


def test_a_persons_trail_is_whole(moderator, ana, bobo, stranger):
    theirs, others = start(ana, bobo), start(bobo, stranger)
    for match in (theirs, others):
        moderator.do("extend", match["id"], hours=36)
        moderator.do("chat", match["id"])
    moderator.do("lift", moderator.give(ana, "mute", hours=72).id)
    moderator.give(ana, "ban")
    rows = exported(moderator, user="ana")[::-1]
    assert [(row["action"], row["detail"]) for row in rows] == [
        ("extend", "by 36 hours"),
        ("read_chat", ""),
        ("mute", "mute for 3 days"),
        ("lift", "mute for 3 days"),
        ("ban", "ban with no end"),
    ]
    page = moderator.page("audit", user=ana.user.id).text
    assert all(row["detail"] in page for row in rows)


def test_a_notices_text_is_recorded(moderator):
    moderator.do("set_notice", text="Down at six")
    assert exported(moderator)[0]["detail"] == "Down at six"


def test_actions_are_chosen_from_a_list_and_the_export_sends_the_same_form(moderator, ana):
    moderator.give(ana, "mute")
    moderator.give(ana, "ban")
    audit.record(moderator.user, "some_day", "Why.")
    form = moderator.page("audit").text.split('<form class="banner filter">')[1].split("</form>")[0]
    assert '<option value="ban">Ban</option>' in form
    assert '<option value="some_day">Some day</option>' in form
    assert '<button formaction="/admin/audit.csv">' in form
    for typed in ("ban", "Ban"):
        assert [row["action"] for row in exported(moderator, action=typed)] == ["ban"]


def test_the_export_has_todays_names_and_none_is_a_formula(moderator, ana):
    moderator.give(ana, "warning", reason="Calm down, ana")
    profile.update(ana.user, username="-1-cmd")
    [row] = exported(moderator)
    assert (row["actor_name"], row["user_name"]) == ("mod", "'-1-cmd")
    assert row["reason"] == f"Calm down, <{ana.user.id}> (-1-cmd)"
    ok(ana.post("/me/deletion", {"password": PASSWORD}), 204)
    [row] = exported(moderator)
    assert (row["user"], row["user_name"]) == (str(ana.user.id), "")
    assert "cmd" not in str(row)


def test_entries_as_the_first_release_wrote_them_show_with_what_can_be_known(moderator, ana):
    mute = moderator.give(ana, "mute", hours=24)
    for target in (mute.id, "gone"):
        AuditEntry.objects.create(actor=moderator.user.id, action="lift", target=target)
    rows = exported(moderator, action="lift")
    assert [row["detail"] for row in rows] == ["", "mute for 24 hours"]
