import pytest
from django.db import IntegrityError, transaction
from django.forms import model_to_dict

from accounts import compiled
from accounts.models import Token, User


def test_a_query_gives_what_its_queryset_gives(ana, bobo):
    tokens = Token.objects.select_related("user").filter(user__is_active=True)
    query = compiled.Query(tokens.filter(user=compiled.Argument(0, User, "id")))
    for player in (ana, bobo) * 4:  # often enough for PostgreSQL to keep the plan
        [found], wanted = query.rows(player.user.id), tokens.get(user=player.user)
        assert (found.pk, model_to_dict(found)) == (wanted.pk, model_to_dict(wanted))
        assert vars(found.user) | {"_state": 0} == vars(wanted.user) | {"_state": 0}


def test_rows_are_inserted_and_only_the_named_fields_updated(db):
    users = [
        User(username=name, username_key=name, preferences={"a": [1]}) for name in ("ab", "вг")
    ]
    compiled.insert(users)
    users[0].preferences, users[0].email = {}, "unsaved@example.com"
    compiled.update(users[0], ["preferences"])
    stored = User.objects.order_by("username").values_list("preferences", "email", "joined_at")
    assert list(stored) == [({}, "", users[0].joined_at), ({"a": [1]}, "", users[1].joined_at)]
    with pytest.raises(IntegrityError), transaction.atomic():
        compiled.insert(users)


def test_compiling_leaves_the_shared_queryset_as_it_was(db):
    tokens = Token.objects.select_related("user")
    compiled.Query(tokens).rows()
    assert not tokens.query.alias_map
