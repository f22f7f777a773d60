import uuid

from django.db import models

from accounts.models import User
from games.models import Match
from games.ratings import scale


class Rating(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="rating")
    mu = models.FloatField(default=scale.FIRST.mu)
    sigma = models.FloatField(default=scale.FIRST.sigma)
    matches = models.IntegerField(default=0)
    provisional = models.BooleanField(default=True)

    class Meta:
        indexes = [models.Index(fields=["provisional", "-mu", "user"], name="leaderboard")]

    def __str__(self) -> str:
        return f"rating of {self.user_id}"


class RatingChange(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="rating_changes", db_index=False)
    match = models.ForeignKey(Match, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField()
    mu_before = models.FloatField()
    mu_after = models.FloatField()
    sigma_change = models.FloatField()
    reversed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "user"], name="one_change_a_seat")]
        indexes = [models.Index(fields=["user", "-at"], name="rating_history")]

    def __str__(self) -> str:
        return f"rating change {self.id}"


class RatedStart(models.Model):
    """The start of a rated match, kept to limit how often the same people play one."""

    match = models.OneToOneField(Match, models.PROTECT, primary_key=True, related_name="+")
    people = models.CharField(max_length=64)  # a digest of their ids
    at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["people", "at"], name="rated_starts")]

    def __str__(self) -> str:
        return f"rated start of {self.match_id}"
