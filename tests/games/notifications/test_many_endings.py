"""A round's matches end close together, and their notices share a worker with the next round."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.notifications import channels
from games.notifications.models import Notification
from tests.support import tournaments


@pytest.mark.django_db
def test_the_notices_of_all_ended_matches_are_closed_in_one_query():
    *ended, running = tournaments.active(tournaments.running(tournaments.users(8)))
    for match in ended:
        tournaments.forfeit(match, 0)

    with CaptureQueriesContext(connection) as queries:
        channels.hand_out()

    assert sum('SET "read"' in each["sql"] for each in queries) == 1
    unread = Notification.objects.filter(type="match_started", read=False)
    assert {each.match_id for each in unread} == {running.id}
