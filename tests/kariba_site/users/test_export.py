import pytest
from allauth.idp.oidc.models import Client, Token
from allauth.mfa.models import Authenticator
from django.apps import apps

from accounts.models import User
from games.store import log
from kariba_site.users.export import SECTIONS
from tests.support.api import ok, start
from tests.support.belongings import ADDRESS, NOTE, WORDS, one_of_everything

# Relations to a user that have no section of their own, and why.
NO_SECTION = {
    "games.Seat.user": "in `matches`",
    "accounts.User_groups.user": "in `groups`",
    "accounts.User_user_permissions.user": "in `permissions`",
    "accounts.Block.blocked": "it is the blocker's business",
    "accounts.Friendship.other": "it is the other side of a row in `friendships`",
    "moderation.Report.reported": "it would tell who reported them",
    "moderation.Report.claimed_by": "it is the service's work, and about other people",
    "moderation.Sanction.by": "it is the service's work, and about other people",
    "moderation.Cleanup.by": "it is the service's work, and about other people",
    "moderation.CleanupStep.by": "it is the service's work, and about other people",
    "moderation.CleanupStep.user": "what it did is in `sanctions`, `messages` and `matches`",
    "accounts.Submission.user": "it is encrypted, with a key that only their browser has",
    "notifications.Notification.actor": "it is someone else's inbox",
    "users.Export.subject": "it is in the `exports` of whoever asked",
    "admin.LogEntry.user": "Django's table, which nothing fills",
    "account.EmailAddress.user": "allauth's table, which nothing fills",
}
# Rows that outlive an erased user, with the relation emptied. All others are deleted.
OUTLIVE = {
    "games.Seat.user",
    "chat.Message.author",
    *("tournaments.Tournament.organiser", "tournaments.Tournament.name_by"),
    "tournaments.Entry.user",
    *("clubs.Club.name_by", "clubs.Club.about_by", "clubs.Club.notice_by"),
    "notifications.Notification.actor",
    "moderation.Report.reporter",
    "moderation.Report.reported",
    "moderation.Report.claimed_by",
    "moderation.Sanction.by",
    "moderation.Cleanup.by",
    "moderation.CleanupStep.by",
    "accounts.ReservedName.owner",
}
# Besides ids and the relation itself: secrets, others' words, and what is the same for everyone.
WITHHELD = {
    "tokens": "digest",
    "second_factors": "data",
    "apps": "secret default_scopes grant_types cors_origins allow_uri_wildcards response_types "
    "skip_consent data",
    "app_tokens": "hash data",
    "permissions": "name content_type",
    "letters": "due_at",
    "idempotency_keys": "digest body_digest",
    "reserved_names": "digest",
    "former_names": "key",
    "friend_links": "code",
    "club_names": "about about_by notice notice_by visibility join_code closed_at",
    "club_abouts": "name name_by notice notice_by visibility join_code closed_at",
    "club_notices": "name name_by about about_by visibility join_code closed_at",
    "tournaments": "name name_by by_site join_code updated_at has_work due_at outages_until",
    "tournament_names": "organiser by_site club visibility join_code format rounds match_settings "
    "bots longest_seconds repeat series season status cancel_reason round updated_at starts_at "
    "ends_by finished_at has_work due_at outages_until",
    "webhooks": "secret",
    "push_subscriptions": "p256dh auth",
    "notifications": "actor",
    "deliveries": "due_at held_for",
    "exports": "tries worked_at",
    "reports": "copy about claimed_by",
    "sanctions": "by note lift_note report due_at",
}
RELATIONS = {
    f"{each.related_model._meta.label}.{each.field.name}": each.on_delete.__name__
    for each in User._meta.get_fields(include_hidden=True)
    if each.auto_created and not each.concrete
}


def test_every_relation_to_a_user_is_exported_or_has_a_reason_not_to_be():
    exported = {f"{section.model}.{section.owner}" for section in SECTIONS.values()}
    assert set(RELATIONS) - exported == set(NO_SECTION)


def test_every_relation_to_a_user_is_deleted_with_them_or_known_to_outlive_them():
    kept = {name: rule for name, rule in RELATIONS.items() if rule != "CASCADE"}
    assert kept.pop("accounts.User.guardian") == "RESTRICT"  # children go first
    assert kept == dict.fromkeys(OUTLIVE, "SET_NULL")


@pytest.mark.parametrize("name", sorted(SECTIONS.keys() - {"children"}))  # each has its own export
def test_every_column_is_exported_or_withheld_on_purpose(name):
    model, owner, columns, _ = SECTIONS[name]
    held = {field.name for field in apps.get_model(model)._meta.concrete_fields}
    assert held - {"id", owner, *columns.split()} == set(WITHHELD.get(name, "").split())


def test_every_column_of_the_account_is_exported_or_withheld_on_purpose(ana):
    shown = ok(ana.get("/me/export"))["account"]
    assert {field.name for field in User._meta.concrete_fields} - set(shown) == {
        *("password", "username_key", "is_active", "erasing_since"),
        "looks_changed_at",  # a note for the sweep
        *("vacation_spent", "vacation_counted_at", "vacation_visit_at"),  # shown as what is left
        *("suspended_until", "suspended_reason", "muted_until", "muted_reason"),  # in `sanctions`
        "former_name_key",  # a rename's `former_name`
        *("held_from", "held_until"),  # the first hour of a ban
    }


def test_it_holds_something_of_every_kind_and_no_secret(sign_up, bobo, stranger):
    ana = sign_up("ana", email=ADDRESS)
    its = one_of_everything(ana, bobo, stranger)
    assert its.child
    answer = ana.get("/me/export")
    export = ok(answer)
    assert [name for name in SECTIONS if not export[name]] == []
    assert (export["account"]["email"], export["messages"][0]["text"]) == (ADDRESS, WORDS)
    secrets = [
        *(ana.token, User.objects.get(pk=ana.user.pk).password, its.webhook["secret"]),
        *ana.user.tokens.values_list("digest", flat=True),
        *ana.user.push_subscriptions.values_list("auth", flat=True),
        *Client.objects.values_list("secret", flat=True),
        *Token.objects.values_list("hash", flat=True),
        Authenticator.objects.get(type="totp").data["secret"],
        *its.recovery_codes,
        *log.load(its.match_id).state.secrets,
        "what bobo told the moderators",
        *(NOTE, its.moderator.username, str(its.moderator.id)),
    ]
    assert [secret for secret in secrets if secret in answer.content.decode()] == []


def test_a_match_is_exported_just_as_its_seat_sees_it(ana, bobo):
    match = start(ana, bobo)
    ana.move(match)
    bobo.move(match)
    for player in (ana, bobo):
        seen = {**player.view(match), "events": player.events(match)}
        assert ok(player.get("/me/export"))["matches"] == [seen]


def test_it_holds_nothing_of_another_account(ana, bobo, stranger, sign_up):
    one_of_everything(ana, bobo, stranger)
    export = ok(sign_up("newcomer").get("/me/export"))
    assert [name for name in ("matches", *SECTIONS) if export[name]] == ["tokens"]
    assert len(export["tokens"]) == 1
