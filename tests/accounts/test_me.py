import pytest

from tests.support.api import PASSWORD, ok
from tests.support.problems import faults


def test_a_change_leaves_the_other_fields_alone(ana):
    before = ok(ana.get("/me"))
    changes = {"language": "bg", "time_zone": "Europe/Sofia", "email": "ana@example.com"}
    assert ok(ana.patch("/me", {})) == before
    assert ok(ana.patch("/me", changes)) == ok(ana.get("/me")) == before | changes
    assert ok(ana.patch("/me", {"email": None})) == before | changes | {"email": None}


def test_a_new_name_keeps_the_id_and_frees_the_old_name(ana, visitor, sign_up):
    ok(ana.patch("/me", {"username": "Анна"}))
    answer = ok(visitor.post("/auth/login", {"username": "анна", "password": PASSWORD}))
    assert (answer["user"]["id"], answer["user"]["username"]) == (str(ana.user.id), "Анна")
    assert sign_up("ana").user != ana.user


@pytest.mark.parametrize(
    ("field", "value", "code"),
    [
        ("username", "БОБО", "taken"),
        ("username", "a b c", "characters"),
        ("email", "nowhere", "invalid"),
        ("language", "xx", "invalid_choice"),
        ("time_zone", "Europe/Atlantis", "unknown"),
        ("is_staff", True, "unknown_field"),
    ],
)
def test_a_bad_change_is_named_and_changes_nothing(ana, bobo, field, value, code):
    before = ok(ana.get("/me"))
    assert faults(ana.patch("/me", {"language": "bg", field: value})) == {field: [code]}
    assert ok(ana.get("/me")) == before
