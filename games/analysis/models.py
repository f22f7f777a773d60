from django.db import models

from games.models import Match


class Analysis(models.Model):
    """A match's moves as `hard` judges them, filled in a few at a time. It holds no names."""

    match = models.OneToOneField(Match, models.PROTECT, primary_key=True, related_name="+")
    moves = models.JSONField(default=list)
    done = models.IntegerField(default=0)
    total = models.IntegerField()
    due_at = models.DateTimeField(null=True, db_index=True)  # null once it is whole

    def __str__(self) -> str:
        return f"analysis of match {self.match_id}"
