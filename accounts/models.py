import uuid
from datetime import timedelta
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from accounts import names
from accounts.lib.models import PlainModel

ANIMAL_COUNT = 8


class UserManager(BaseUserManager["User"]):
    def named(self, username: str) -> "User | None":
        """Finds a user by name. It may come from a URL, and PostgreSQL cannot search for NUL."""
        return self.filter(username_key=names.key_of(username.replace("\0", " "))).first()

    def formerly_named(self, username: str) -> "User | None":
        """Finds the user who does not know yet that a moderator took this name from them."""
        key = names.key_of(username.replace("\0", " "))
        return self.filter(former_name_key=key).first() if key else None

    def verified_at(self, address: str) -> "User | None":
        verified = self.filter(email_verified=True).alias(address=Lower("email"))
        return verified.filter(address=address.strip().lower()).first()

    def locked(self, user: "User") -> "User":
        """Locks the user's row until this transaction ends, and gives the user as stored."""
        return self.select_for_update(no_key=True).get(pk=user.pk)

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username_key=names.key_of(username or ""))

    def create_user(self, username: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(username=username.strip(), **fields)
        user.set_password(password)
        user.save(force_insert=True)
        return user

    def create_superuser(self, username: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(username, password, is_staff=True, is_superuser=True, **fields)


class User(AbstractBaseUser, PermissionsMixin):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    username = models.CharField(max_length=150, unique=True, validators=[names.check])
    username_key = models.TextField(unique=True, editable=False)
    # The name that a moderator took. It signs in until they have seen what they are called.
    former_name_key = models.TextField(blank=True, default="", db_default="", db_index=True)
    email = models.EmailField(blank=True)
    email_verified = models.BooleanField(default=False)
    preferences = models.JSONField(default=dict, blank=True)  # only what differs from the defaults
    language = models.CharField(max_length=8, blank=True)  # empty: not chosen
    time_zone = models.CharField(max_length=64, default="UTC")
    chosen_animal = models.SmallIntegerField(null=True)  # read `animal`
    is_active = models.BooleanField(default=True)
    is_staff = models.BooleanField(default=False)
    is_bot = models.BooleanField(
        default=False, db_default=False
    )  # see `games.services.bot_accounts`
    # Set on a child's account: see `accounts.children`. A child goes before its guardian can.
    guardian = models.ForeignKey("self", models.RESTRICT, null=True, related_name="children")
    joined_at = models.DateTimeField(default=timezone.now)
    erasing_since = models.DateTimeField(null=True, db_index=True)  # until the row is deleted
    vanished_at = models.DateTimeField(null=True)  # see `accounts.presence`
    # When their name or picture changed, until every match of theirs is marked as changed too.
    looks_changed_at = models.DateTimeField(null=True, db_index=True)
    results_read_before = models.DateTimeField(null=True)  # see `games.notifications.inbox`

    # See `accounts.vacation`. They are here because every view of a match shows who is away.
    vacation_from = models.DateTimeField(null=True)
    vacation_until = models.DateTimeField(null=True)
    vacation_spent = models.DurationField(default=timedelta)
    vacation_counted_at = models.DateTimeField(null=True)
    vacation_visit_at = models.DateTimeField(null=True, db_index=True)

    # What the sanctions in force come to: see `accounts.restrictions`.
    suspended_until = models.DateTimeField(null=True)
    suspended_reason = models.TextField(blank=True)
    muted_until = models.DateTimeField(null=True)
    muted_reason = models.TextField(blank=True)
    held_from = models.DateTimeField(null=True)  # their clocks stand still, just after a ban
    held_until = models.DateTimeField(null=True)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        # Anyone may claim an address, so a refusal never tells who else has it.
        constraints = [
            models.UniqueConstraint(
                Lower("email"), condition=models.Q(email_verified=True), name="one_owner_of_address"
            )
        ]
        indexes = [
            models.Index(fields=["id"], condition=models.Q(is_staff=True), name="staff"),
            models.Index(fields=["username_key"], condition=models.Q(is_bot=True), name="bots"),
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.username_key = names.key_of(self.username)
        super().save(*args, **kwargs)

    @property
    def animal(self) -> int:
        """The animal that stands for this person, 1 to 8. Until they choose, their id decides."""
        return self.chosen_animal or self.id.int % ANIMAL_COUNT + 1

    @property
    def is_child(self) -> bool:
        return self.guardian_id is not None

    @classmethod
    def normalize_username(cls, username: Any) -> Any:
        return username  # shown as typed; `username_key` is what gets compared


class Token(PlainModel):
    """A bearer token. Only its digest is kept, so a copy of the database signs nobody in."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=60, blank=True)  # empty: it came from logging in
    scopes = models.CharField(max_length=100)  # separated by spaces
    # Set for an OAuth grant: see `accounts.auth.bearer`.
    app = models.ForeignKey("allauth_idp_oidc.Client", models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(default=timezone.now)


class IdempotencyKey(models.Model):
    """The id of what a request made, for retries. A stored answer would keep names and hands."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)  # of the path and the key
    body_digest = models.CharField(max_length=64)
    made = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "digest"], name="one_use_of_a_key")]

    def __str__(self) -> str:
        return f"key {self.pk}"


class Submission(PlainModel):
    """A form that was sent from a page, with its answer, so that it acts once."""

    digest = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")  # null: a visitor
    sealed = models.TextField(blank=True)  # the encrypted answer; empty while it is being made
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class Letter(models.Model):
    """A queued email about an account. The key in its link is made on sending, and not stored."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        User, models.CASCADE, null=True, related_name="letters"
    )  # null: a decoy
    kind = models.CharField(max_length=32)
    address = models.EmailField(db_index=True)
    status = models.CharField(max_length=16, default="waiting")  # then sent, failed or cancelled
    attempts = models.SmallIntegerField(default=0)
    error = models.CharField(max_length=200, blank=True)  # why the last attempt failed
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True)  # the next attempt, or the end of a lease
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="letters_due"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} letter {self.id}"


class Block(PlainModel):
    blocker = models.ForeignKey(User, models.CASCADE, related_name="blocks", db_index=False)
    blocked = models.ForeignKey(User, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blocker", "blocked"], name="one_block")]


class Friendship(PlainModel):
    """How one person stands with another. Each side has a row: see `accounts.friends`."""

    user = models.ForeignKey(User, models.CASCADE, related_name="friendships", db_index=False)
    other = models.ForeignKey(User, models.CASCADE, related_name="+")
    status = models.CharField(max_length=16)  # friend, sent, received; or none, after a refusal
    refusals = models.IntegerField(default=0)  # how often `user` has declined or parted
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "other"], name="one_friendship")]
        indexes = [
            models.Index(
                fields=["changed_at"], condition=~models.Q(status="friend"), name="not_friends"
            )
        ]


class FriendLink(PlainModel):
    """The code in a link that makes whoever follows it a friend of its owner."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    code = models.CharField(max_length=32, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Tally(PlainModel):
    """A rate limit's counter: how much of it someone has used. See `accounts.ratelimit`."""

    digest = models.CharField(max_length=64, primary_key=True)
    used = models.IntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)


class ReservedName(PlainModel):
    """A name that was given up. Only a digest, so that it can outlive an erased account."""

    digest = models.CharField(max_length=64, unique=True)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    until = models.DateTimeField(db_index=True)


class FormerName(PlainModel):
    """A name that a user gave up or lost, by which moderators can still find them."""

    user = models.ForeignKey(User, models.CASCADE, related_name="former_names")
    name = models.CharField(max_length=150)
    key = models.TextField()
    until = models.DateTimeField(default=timezone.now, db_index=True)


class RegistrationCode(PlainModel):
    digest = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=200, blank=True)
    uses_left = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
