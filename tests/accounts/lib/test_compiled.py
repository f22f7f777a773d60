from datetime import UTC
from unittest.mock import patch

import pytest
from django.db import IntegrityError, connection, transaction
from django.forms import model_to_dict

from accounts.lib import compiled
from accounts.models import Token, User
from tests.support.queries import statements


def person(name, **fields):
    return {"username": name, "username_key": name, **fields}


def test_a_query_gives_what_its_queryset_gives(ana, bobo):
    tokens = Token.objects.select_related("user").filter(user__is_active=True)
    query = compiled.Query(tokens.filter(user=compiled.Argument(0, User, "id")))
    for player in (ana, bobo) * 4:  # often enough for PostgreSQL to keep the plan
        [found], wanted = query.rows(player.user.id), tokens.get(user=player.user)
        assert (found.pk, model_to_dict(found)) == (wanted.pk, model_to_dict(wanted))
        assert vars(found.user) | {"_state": 0} == vars(wanted.user) | {"_state": 0}


def test_rows_are_inserted_and_only_the_named_fields_updated(db):
    rows = [person(name, preferences={"a": [1]}) for name in ("ab", "вг")]
    compiled.insert(User, rows)
    users = list(User.objects.order_by("username"))
    users[0].preferences, users[0].email = {}, "unsaved@example.com"
    compiled.update(users[0], ["preferences"])
    stored = User.objects.order_by("username").values_list("preferences", "email", "time_zone")
    assert list(stored) == [({}, "", "UTC"), ({"a": [1]}, "", "UTC")]
    with pytest.raises(IntegrityError), transaction.atomic():
        compiled.insert(User, rows)


def test_compiling_leaves_the_shared_queryset_as_it_was(db):
    tokens = Token.objects.select_related("user")
    compiled.Query(tokens).rows()
    assert not tokens.query.alias_map


def test_a_missing_relation_is_none_and_a_found_row_can_be_saved(ana, django_assert_num_queries):
    [token] = compiled.Query(Token.objects.select_related("app", "user")).rows()
    with django_assert_num_queries(0):
        assert (token.app, token.user.joined_at.tzinfo) == (None, UTC)
    token.name = "phone"
    token.save()
    assert Token.objects.get().name == "phone"


def test_a_long_statement_stores_each_value_in_its_place(db):
    rows = [person(f"100%s ${n}", preferences={"n": n}) for n in range(12)]
    compiled.insert(User, rows)
    stored = User.objects.values("username", "username_key", "preferences")
    assert sorted(stored, key=lambda row: row["preferences"]["n"]) == rows
    assert len(set(User.objects.values_list("id"))) == 12


@pytest.mark.parametrize("value", [{}, {"вода": ['"', None, 1.5, True]}, {1: (2, 3)}, "text", 0])
def test_json_is_stored_and_read_as_the_orm_does_it(db, value):
    compiled.insert(User, [person("compiled", preferences=value)])
    wanted = User.objects.create(**person("usual", preferences=value))
    wanted.refresh_from_db()
    assert User.objects.filter(preferences=value).count() == 2
    found = compiled.Query(User.objects.all()).rows()
    assert [each.preferences for each in found] == [wanted.preferences] * 2


@pytest.mark.django_db(transaction=True)
def test_two_queries_give_the_same_at_the_start_of_a_transaction_and_within_it(ana):
    user = compiled.Argument(0, User, "id")
    locked = compiled.Query(User.objects.select_for_update().filter(pk=user))
    tokens = compiled.Query(Token.objects.filter(user=user))
    wanted = [model_to_dict(User.objects.get())], [model_to_dict(Token.objects.get())]
    with transaction.atomic():
        for on_its_own in (0 if connection.vendor == "postgresql" else 2, 2):
            with patch.object(compiled, "_run", wraps=compiled._run) as run:
                found = locked.rows_and_then(tokens, ana.user.id)
            assert tuple([*map(model_to_dict, rows)] for rows in found) == wanted
            assert run.call_count == on_its_own

    with transaction.atomic(), statements() as seen:
        locked.rows_and_then(tokens, ana.user.id)
    assert len(seen) == 2
