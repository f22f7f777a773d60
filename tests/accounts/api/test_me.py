import pytest

from accounts import reserved_names
from accounts.models import ReservedName
from tests.support.api import PASSWORD, faults, ok, start

PROOF = {"password": PASSWORD}


def test_a_change_leaves_the_other_fields_alone(ana):
    before = ok(ana.get("/me"))
    changes = {"language": "bg", "time_zone": "Europe/Sofia", "email": "ana@example.com"}
    assert ok(ana.patch("/me", {})) == before
    assert ok(ana.patch("/me", changes | PROOF)) == ok(ana.get("/me")) == before | changes
    assert ok(ana.patch("/me", {"email": None} | PROOF)) == before | changes | {"email": None}


def test_a_new_name_keeps_the_id(ana, visitor):
    ok(ana.patch("/me", {"username": "Анна"}))
    answer = ok(visitor.post("/auth/login", {"username": "анна", "password": PASSWORD}))
    assert (answer["user"]["id"], answer["user"]["username"]) == (str(ana.user.id), "Анна")


def test_an_old_name_is_kept_from_others_for_90_days(clock, ana, bobo, visitor):
    ok(ana.patch("/me", {"username": "Анна"}))
    clock.skip(days=89, hours=23)
    newcomer = {"username": "ANA", **PROOF}
    assert faults(visitor.post("/auth/register", newcomer)) == {"username": ["taken"]}
    assert faults(bobo.patch("/me", {"username": "Ana"})) == {"username": ["taken"]}
    clock.skip(hours=1)
    ok(visitor.post("/auth/register", newcomer), 201)


def test_its_owner_may_take_an_old_name_back(ana):
    for name in ("Анна", "ana", "ANA"):
        assert ok(ana.patch("/me", {"username": name}))["username"] == name
    assert ReservedName.objects.count() == 1


def test_a_reservation_outlives_the_account_and_does_not_hold_the_name(stranger, visitor):
    reserved_names.reserve("stranger", stranger.user)
    stranger.user.delete()
    assert "stranger" not in str(ReservedName.objects.values().get())
    newcomer = {"username": "stranger", **PROOF}
    assert faults(visitor.post("/auth/register", newcomer)) == {"username": ["taken"]}


def test_a_new_name_marks_ones_matches_as_changed_and_no_others(clock, ana, bobo):
    shared, other = start(ana, bobo), bobo.create()
    clock.skip(minutes=5)
    ok(ana.patch("/me", {"username": "Анна"}))
    assert bobo.view(shared)["seats"][0]["username"] == "Анна"
    assert bobo.view(shared)["updated_at"] > shared["updated_at"]
    assert bobo.view(other)["updated_at"] == other["updated_at"]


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
