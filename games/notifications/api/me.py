"""`/me`, with what accounts cannot know: reminders follow the time zone."""

from functools import wraps

from django.db import transaction
from django.http import HttpResponseBase
from rest_framework.request import Request

from accounts.api import me
from games.notifications import outbox


class MeEndpoint(me.MeEndpoint):
    @wraps(me.MeEndpoint.patch)
    def patch(self, request: Request) -> HttpResponseBase:
        zone = self.user.time_zone
        with transaction.atomic():
            response = super().patch(request)
            if self.user.time_zone != zone:
                outbox.reschedule_reminders(self.user)
        return response
