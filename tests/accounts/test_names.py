import pytest

from tests.support.api import PASSWORD, faults, ok


def register(visitor, username):
    return visitor.post("/auth/register", {"username": username, "password": PASSWORD})


@pytest.mark.parametrize(
    "name",
    ["A.b-c_9", "x" * 30, "Бобо", "Νίκος", "山田太郎", "हिन्दी", "مريم", "Jose\u0301", "ana山"],
)
def test_a_name_in_any_script_is_shown_as_typed(visitor, name):
    assert ok(register(visitor, name), 201)["user"]["username"] == name


@pytest.mark.parametrize(
    ("name", "code"),
    [
        (" ab ", "length"),
        ("x" * 31, "length"),
        ("a b", "characters"),
        ("ana@home", "characters"),
        ("ana🐘", "characters"),
        ("an\u200ba", "characters"),
        ("ana\u3164", "characters"),
        ("\u0301ana", "characters"),
        ("an\u0430", "mixed_scripts"),
        ("b\u03bfb", "mixed_scripts"),
        ("б\u03bfб", "mixed_scripts"),
    ],
)
def test_a_bad_name_is_refused_with_the_reason(visitor, name, code):
    assert faults(register(visitor, name)) == {"username": [code]}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ana", " ANA "),
        ("ana", "ａｎａ"),
        ("Straße", "STRASSE"),
        ("José", "jose\u0301"),
        ("Νίκος", "ΝΊΚΟΣ"),
    ],
)
def test_names_that_differ_only_in_case_or_form_are_one_name(visitor, first, second):
    ok(register(visitor, first), 201)
    assert faults(register(visitor, second)) == {"username": ["taken"]}
