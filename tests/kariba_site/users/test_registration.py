import pytest
from django.core.management import CommandError, call_command

from accounts.auth.registration_codes import issue_code
from tests.support.api import PASSWORD, faults, ok, refusal

UNKNOWN = {"code": ["unknown"]}


@pytest.fixture
def register(visitor, settings):
    settings.REGISTRATION = "invite"

    def register(code, name="newcomer"):
        body = {"username": name, "password": PASSWORD, "code": code}
        return visitor.post("/auth/register", body)

    return register


def test_a_closed_server_takes_no_code_and_says_that_it_is_closed(register, settings, visitor):
    settings.REGISTRATION = "closed"
    assert refusal(register(issue_code())) == (403, "forbidden")
    assert ok(visitor.get("/server"))["registration"] == "closed"


def test_without_a_code_nobody_learns_which_names_are_taken(register, ana):
    assert faults(register(None, "ana")) == {"code": ["required"]}
    assert faults(register("---", "ana")) == UNKNOWN


def test_a_matchs_code_lets_people_in_until_it_starts(register, ana, bobo):
    match = ana.create()
    ok(register(match["join_code"].lower().replace("-", " ")), 201)
    bobo.join(match)
    assert faults(register(match["join_code"], "latecomer")) == UNKNOWN


def test_an_operators_code_is_used_up_only_by_accounts_that_were_opened(register, ana, capsys):
    call_command("invite", "--uses", "2")
    code = capsys.readouterr().out.strip()
    assert faults(register(code, "ana")) == {"username": ["taken"]}
    ok(register(code, "first"), 201)
    ok(register(code.lower().replace("-", ""), "second"), 201)
    assert faults(register(code, "third")) == UNKNOWN


def test_an_operators_code_lapses(register, clock):
    code = issue_code()
    clock.skip(days=14)
    assert faults(register(code)) == UNKNOWN


def test_the_command_names_a_bad_number():
    with pytest.raises(CommandError, match="--days"):
        call_command("invite", "--days", "0")
