from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import FormerName
from accounts.services import profile
from kariba_site.ops import pruning
from kariba_site.users import erasure


def found(moderator, typed):
    return [user.username for user in moderator.page("people", q=typed).context["rows"]]


@pytest.mark.parametrize(
    ("typed", "names"),
    [("ana", ["ana", "Adriana"]), ("RIA", ["Adriana"]), ("ОБО", ["бобо"]), ("%", []), ("_", [])],
)
def test_any_part_of_a_name_finds_it_and_the_whole_name_comes_first(
    moderator, ana, bobo, sign_up, typed, names
):
    sign_up("Adriana")
    assert found(moderator, typed) == names


def test_former_names_are_found_whoever_changed_them(moderator, bobo):
    given = moderator.give(bobo, "rename").given_name
    assert found(moderator, "ОБО") == [given]
    for name in ("Zebra", "Okapi"):
        profile.update(bobo.user, username=name)
    assert found(moderator, "боб") == found(moderator, "ebr") == ["Okapi"]
    assert "was <bdi>Zebra</bdi>" in moderator.page("people", q="ebr").text
    assert "Was <bdi>бобо</bdi>" in moderator.page("person", bobo.user.id).text


def test_a_name_kept_only_as_a_reservation_is_found_whole(moderator, ana):
    profile.update(ana.user, username="Okapi")
    FormerName.objects.all().delete()  # as 0.1.0 left it
    assert found(moderator, "ANA") == ["Okapi"]


def test_former_names_go_as_soon_as_an_erasure_begins(moderator, ana):
    profile.update(ana.user, username="Okapi")
    erasure.close(ana.user)
    assert (found(moderator, "ana"), FormerName.objects.count()) == ([], 0)


def test_a_former_name_is_kept_for_a_year(ana):
    for days in (364, 366):
        ana.user.former_names.create(name=days, until=timezone.now() - timedelta(days=days))
    pruning.prune()
    assert FormerName.objects.get().name == "364"
