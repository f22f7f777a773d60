"""A club, its members, and those whom it has barred."""

import uuid

from django.db import models
from django.utils import timezone

from accounts.lib.models import PlainModel
from accounts.models import User

MAX_NAME_LENGTH, MAX_ABOUT_LENGTH, MAX_NOTICE_LENGTH = 60, 1000, 500
VISIBILITIES = ("private", "public")
ORGANISER, MEMBER = ROLES = ("organiser", "member")
TEXTS = {"name": MAX_NAME_LENGTH, "about": MAX_ABOUT_LENGTH, "notice": MAX_NOTICE_LENGTH}


class Club(PlainModel):
    """A club. Show its texts through `selectors.texts`, which leaves out what is withheld."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    about = models.TextField(blank=True)
    notice = models.TextField(blank=True)  # pinned to the top of its page
    # Who wrote each text, so that a sanction or an erasure reaches it.
    name_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    about_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    notice_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    visibility = models.CharField(max_length=16, default="private")
    join_code = models.CharField(max_length=16, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, db_index=True)  # then it has no members

    class Meta:
        indexes = [
            models.Index(
                fields=["created_at", "id"],
                condition=models.Q(visibility="public", closed_at=None),
                name="public_clubs",
            )
        ]

    @property
    def neutral_name(self) -> str:
        """What the club is called when its own name may not be shown."""
        return f"#{self.id.hex[:6]}"


class Membership(PlainModel):
    club = models.ForeignKey(Club, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, default=MEMBER)
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["club", "user"], name="one_membership")]


class Bar(PlainModel):
    """Someone who may not join a club, even with its code."""

    club = models.ForeignKey(Club, models.CASCADE, related_name="bars", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="club_bars")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["club", "user"], name="one_bar")]
