"""Something of every kind that a user can own, made only when a test asks for it."""

from functools import cached_property

from allauth.idp.oidc.models import Client, Token
from allauth.mfa.totp.internal import auth as totp
from django.contrib.auth.models import Group, Permission

from accounts import friends, reserved_names
from accounts.auth import mfa, tokens
from accounts.models import FriendLink, User
from games.api.notifications.push import NewPushSubscription
from games.notifications import channels
from games.services import friendships
from games.store import log
from kariba_site.moderation import sanctions
from kariba_site.users import export_jobs
from tests.support import clubs, tournaments
from tests.support.api import ok, start
from tests.support.family import child_of

ADDRESS = "kept-to-herself@mail.example"
HOOK = "https://relay.example/kept-to-herself"
APP = {"name": "An app", "redirect_uris": ["https://app.example/"], "confidential": True}
WORDS = "only for the table"
WARNING = "between her and the moderators"
NOTE = "what the moderators keep to themselves"
SUBSCRIPTION = {**NewPushSubscription.sample, "endpoint": "https://push.example/kept-to-herself"}


class Belongings:
    """Its items are named as the parameters of paths are."""

    def __init__(self, owner, other, status="active", visibility="private"):
        self.owner, self.other, self.status, self.visibility = owner, other, status, visibility

    def __getitem__(self, name):
        return getattr(self, name)

    @cached_property
    def child(self):
        return child_of(self.owner, f"kid-{self.visibility}")

    @property
    def child_id(self):
        return self.child.user.id

    @cached_property
    def club(self):
        """The owner is its organiser, and the other a member."""
        return clubs.found(self.owner, self.other, visibility=self.visibility)

    @property
    def club_id(self):
        return self.club["id"]

    @cached_property
    def tournament(self):
        """It is open. The owner is its organiser, and both play."""
        return tournaments.organise(self.owner, self.owner, self.other, **self.options)

    @property
    def tournament_id(self):
        return self.tournament["id"]

    @property
    def options(self):
        """Those of its match."""
        return {"visibility": self.visibility}

    @cached_property
    def match(self):
        if self.status == "waiting":
            match = self.owner.create(players=4, **self.options)
            self.other.join(match)
            return match
        match = start(self.owner, self.other, **self.options)
        if self.status == "finished":
            ok(self.other.post(f"/matches/{match['id']}/resign"))
        return match

    @property
    def match_id(self):
        return self.match["id"]

    @property
    def code(self):
        coded = self.status if self.status in ("club", "tournament") else "match"
        return self[coded]["join_code"]

    @property
    def move(self):
        return self.match["legal_moves"][0]

    @property
    def username(self):
        return self.owner.user.username

    @property
    def user_id(self):
        return self.owner.user.id

    @cached_property
    def message(self):
        return ok(self.owner.post(f"/matches/{self.match_id}/messages", {"text": WORDS}), 201)

    @cached_property
    def friend_code(self):
        return friendships.link_of(self.owner.user).code

    @cached_property
    def webhook(self):
        return ok(self.owner.post("/me/webhooks", {"url": HOOK}), 201)

    @property
    def webhook_id(self):
        return self.webhook["id"]

    @cached_property
    def subscription_id(self):
        return ok(self.owner.post("/me/push-subscriptions", SUBSCRIPTION), 201)["id"]

    @cached_property
    def token_id(self):
        return tokens.issue(self.owner.user, ["read"], "A bot").token.id

    @cached_property
    def app_id(self):
        return ok(self.owner.post("/me/apps", APP), 201)["id"]

    @cached_property
    def grant_id(self):
        return self.owner.user.tokens.create(
            app_id=self.app_id, digest=tokens.digest_of(self.app_id), scopes="read"
        ).id

    @cached_property
    def moderator(self):
        return User.objects.get_or_create(username="keeper", is_staff=True)[0]

    @cached_property
    def sanction_id(self):
        user = self.owner.user
        return sanctions.give(self.moderator, user, "warning", f"{user.username}: {WARNING}").id

    def secrets_in(self, answer):
        """What the answer tells that no other player may know."""
        secrets = [ADDRESS, HOOK, WARNING, NOTE, SUBSCRIPTION["endpoint"], self.owner.token]
        if "match" in vars(self):
            secrets += log.load(self.match_id).state.secrets
        return [secret for secret in secrets if secret.encode() in answer.content]


def second_factor(player):
    """Turns it on, and gives the recovery codes."""
    secret = mfa.begin(player.user).secret
    step = next(totp.yield_hotp_counters_from_time())
    return mfa.confirm(player.user, totp.format_hotp_value(totp.hotp_value(secret, step)))


def one_of_everything(owner, friend, foe):
    its, user = Belongings(owner, friend), owner.user
    for name in ("webhook", "subscription_id", "message", "token_id", "grant_id"):
        assert its[name]
    rated = start(owner, friend, rated=True, first_seat=None)
    ok(friend.post(f"/matches/{rated['id']}/resign"))
    ok(owner.post(f"/matches/{its.match_id}/messages/read"))
    ok(owner.post("/matches", {}, {"Idempotency-Key": "once"}), 201)
    ok(owner.post(f"/matches/{friend.create(invite=[user.username])['id']}/leave"))
    ok(owner.patch(its.club["path"], {"about": WORDS, "notice": WORDS}))
    ok(foe.put(f"{clubs.found(foe)['path']}/bars/{user.username}"), 204)
    assert its.tournament
    channels.hand_out()

    complaint = {"text": "what bobo told the moderators", "message": its.message["id"]}
    ok(friend.post("/reports", {"username": user.username, "reason": "abuse", **complaint}), 201)
    ok(owner.post("/reports", {"username": foe.user.username, "reason": "name"}), 201)
    ok(owner.post(f"/me/sanctions/{its.sanction_id}/appeal", {"text": "It was a joke."}))
    sanctions.give(its.moderator, user, "note", NOTE)
    ok(owner.put(f"/me/blocks/{foe.user.username}"), 204)
    ok(foe.put(f"/me/blocks/{user.username}"), 204)

    app = Client.objects.get(pk=its.app_id)
    Token.objects.create(type=Token.Type.ACCESS_TOKEN, hash="a1b2" * 16, client=app, user=user)
    user.groups.add(Group.objects.create(name="Referees"))
    user.user_permissions.add(Permission.objects.first())
    friends.make(user, friend.user)
    FriendLink.objects.create(user=user, code=f"link-of-{user.pk.hex[:8]}")
    reserved_names.reserve("an-earlier-name", user)
    user.former_names.create(name="former", key="former")
    export_jobs.ask_for(user, user)
    its.recovery_codes = second_factor(owner)
    return its
