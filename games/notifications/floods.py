"""How much mail and push one person can cause another. The inbox still gets everything."""

from datetime import timedelta

from django.db.models import Exists, OuterRef

from games.models import Seat
from games.notifications.models import CHILD_DEADLINE, Delivery, Notification

A_DAY = 3
# At a shared table, these can be repeated at will. A message cannot: it waits for its reader.
REPEATABLE = ("abort_offered", "abort_declined", "time_given")


def is_too_much(delivery: Delivery) -> bool:
    """Whether the person who caused this has had their day's share of the reader's channel.

    One share covers all the matches that the two have not both joined. In a match that they have,
    each repeatable type has a share of its own.
    """
    notice = delivery.notification
    if delivery.channel == "webhook" or notice.actor_id is None or notice.at is None:
        return False
    if notice.type == CHILD_DEADLINE:  # the clock causes it, and not the child
        return False
    caused = Notification.objects.filter(actor=notice.actor_id, user=notice.user_id)
    joined = Seat.objects.filter(match=OuterRef("match")).exclude(status="invited")
    both = Exists(joined.filter(user=notice.user_id)) & Exists(joined.filter(user=notice.actor_id))
    if notice.type in REPEATABLE:
        alike = caused.filter(match=notice.match_id, type=notice.type)
    elif caused.filter(both, pk=notice.pk).exists():
        return False
    else:
        alike = caused.exclude(both)
    went = Delivery.objects.filter(notification=OuterRef("pk"), channel=delivery.channel)
    earlier = alike.filter(at__gt=notice.at - timedelta(days=1), at__lte=notice.at)
    earlier = earlier.filter(Exists(went.exclude(status="cancelled")))
    return earlier.exclude(at=notice.at, pk__gte=notice.pk)[:A_DAY].count() == A_DAY
