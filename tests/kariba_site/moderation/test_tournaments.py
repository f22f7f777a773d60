"""What moderators and operators do about tournaments."""

from games.tournaments.models import Tournament
from kariba_site.moderation import audit
from kariba_site.moderation.models import AuditEntry
from tests.support.api import ok
from tests.support.tournaments import active, organise, swept


def test_a_moderator_finds_renames_and_cancels_one_on_the_record(ana, bobo, moderator):
    made = organise(ana, ana, bobo, start=True, name="Груба лига")
    for query in ({"q": "груба"}, {"player": bobo.user.username}, {"status": "running"}):
        assert made["id"] in moderator.page("tournaments", **query).text
    assert made["id"] not in moderator.page("tournaments", player="mod").text
    assert moderator.objection("rename_tournament", made["id"], name="x" * 61)
    moderator.do("rename_tournament", made["id"], name="Winter league")
    assert ok(bobo.get(made["path"]))["name"] == "Winter league"
    moderator.do("cancel_tournament", made["id"], sure="on")
    assert (swept(made).cancel_reason, active(made)) == ("moderator", [])
    assert "is over" in moderator.objection("cancel_tournament", made["id"], sure="on")
    assert list(AuditEntry.objects.order_by("id").values_list("action", "target", "user")) == [
        (action, made["id"], ana.user.id) for action in ("rename_tournament", "cancel_tournament")
    ]
    assert "Be kind." in moderator.page("audit", target=made["id"]).text


def test_a_moderator_who_plays_in_it_acts_only_if_nobody_else_can(ana, moderator, hire):
    made = organise(ana, moderator.player)
    moderator.do("rename_tournament", made["id"])
    assert AuditEntry.objects.get().detail == audit.DESPITE_CONFLICT
    hire("colleague")
    refused = moderator.objection("cancel_tournament", made["id"], sure="on")
    assert "You are in this tournament." in refused
    assert Tournament.objects.get().status == "open"


def test_only_an_operator_opens_the_monthly_league_which_anyone_can_join(ana, moderator, operator):
    form = {"name": "Monthly league", "days": 7}
    assert "Only an operator" in moderator.objection("open_league", **form)
    operator.do("open_league", **form)
    [league] = ok(ana.get("/tournaments"))["results"]
    assert (league["organiser"], league["repeat"]) == (None, True)
    assert 20 * 86400 < league["longest_seconds"] <= 21 * 86400
    assert ok(ana.post(f"/tournaments/{league['id']}/join"))["you"] == "playing"
    assert AuditEntry.objects.get().action == "open_league"
