from contextlib import suppress
from datetime import UTC

import pytest
from django.db import IntegrityError, connection, transaction
from django.forms import model_to_dict
from django.utils import timezone

from accounts.lib import compiled
from accounts.models import Tally, Token, User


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


def test_writes_to_different_tables_share_one_statement_on_postgres(ana, django_assert_num_queries):
    ana.user.language = "bg"
    statements = 1 if connection.vendor == "postgresql" else 2
    with django_assert_num_queries(statements), compiled.writing_together():
        compiled.update(ana.user, ["language"])
        compiled.insert(Tally, [{"digest": "a", "ends_at": timezone.now()}])
    assert (User.objects.get().language, Tally.objects.get().digest) == ("bg", "a")


def test_writing_together_changes_nothing_that_a_query_can_see(ana):
    with compiled.writing_together():
        for language in ("en", "bg"):
            ana.user.language = language
            compiled.update(ana.user, ["language"])
        with suppress(ZeroDivisionError), transaction.atomic():
            compiled.insert(Tally, [{"digest": "a", "ends_at": timezone.now()}])
            raise ZeroDivisionError
        assert (User.objects.get().language, Tally.objects.count()) == ("bg", 0)


def test_writes_that_an_error_cut_short_do_not_come_later(db):
    with suppress(ZeroDivisionError), transaction.atomic(), compiled.writing_together():
        compiled.insert(User, [person("ab")])
        raise ZeroDivisionError
    with compiled.writing_together():
        compiled.insert(User, [person("cd")])
    assert User.objects.get().username == "cd"
