"""The services refuse by themselves, with no form or serializer in front of them."""

import pytest

from accounts.lib.errors import Invalid, Refusal
from kariba_site.moderation import audit, cases, matches, reports, sanctions, site_tools
from kariba_site.moderation.models import AuditEntry, Report, Sanction
from tests.support.api import start
from tests.support.staff import Staff

BAD_CALLS = [
    ("reason", lambda by, user, match: sanctions.give(by, user, "ban", " ")),
    ("reason", lambda by, user, match: sanctions.give(by, user, "note", "x" * 501)),
    ("kind", lambda by, user, match: sanctions.give(by, user, "exile", "Why.")),
    ("hours", lambda by, user, match: matches.extend(by, match, 721, "Why.")),
    ("hours", lambda by, user, match: matches.extend(by, match, 0, "Why.")),
    ("reason", lambda by, user, match: matches.extend(by, match, 1, "")),
    ("reason", lambda by, user, match: matches.read_chat(by, match, "")),
    ("uses", lambda by, user, match: site_tools.issue_code(by, 1001, 1, "Why.")),
    ("days", lambda by, user, match: site_tools.issue_code(by, 1, 366, "Why.")),
    ("text", lambda by, user, match: site_tools.set_notice(by, "x" * 301, "Why.")),
    ("reason", lambda by, user, match: site_tools.set_notice(by, "Hello.", "")),
    ("reason", lambda by, user, match: reports.create(by, user.username, "dislike")),
    ("text", lambda by, user, match: reports.create(by, user.username, "spam", "x" * 4001)),
    ("text", lambda by, user, match: reports.create(by, user.username, "spam", "\x1b[2J")),
    ("text", lambda by, user, match: cases.appeal(user, match, "x" * 2001)),
]


@pytest.mark.parametrize(("field", "call"), BAD_CALLS)
def test_bad_input_is_refused_and_changes_nothing(moderator, ana, bobo, field, call):
    match = start(ana, bobo)
    with pytest.raises(Invalid) as refused:
        call(moderator.user, ana.user, match["id"])
    assert [fault.field for fault in refused.value.faults] == [field]
    assert not any(each.objects.exists() for each in (AuditEntry, Report, Sanction))
    assert (ana.view(match)["seq"], site_tools.notice()) == (match["seq"], None)


def test_a_claimed_case_is_its_claimants_to_act_on(moderator, ana, bobo):
    case, other = reports.create(ana.user, bobo.user.username, "spam"), Staff.hired("other").user
    cases.claim(other, case)
    with pytest.raises(Refusal, match="has claimed this"):
        sanctions.give(moderator.user, bobo.user, "warning", "Spam.", case=case)
    assert sanctions.give(other, bobo.user, "warning", "Spam.", case=case).by == other


def test_a_moderator_reads_no_note_or_case_about_themselves(moderator, ana):
    operator, me = Staff.hired("chief", operator=True).user, moderator.user
    note = sanctions.give(operator, me, "note", "Hasty.")
    cases.claim(operator, reports.create(ana.user, me.username, "other"))
    assert (list(sanctions.readable_by(me)), list(sanctions.readable_by(operator))) == ([], [note])
    assert not audit.readable_by(me).filter(action="claim").exists()
    assert audit.readable_by(operator).filter(action="claim").exists()
