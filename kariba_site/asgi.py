"""What the web server runs."""

import django
from django.conf import settings

from kariba_site.ops.monitoring.requests import Handler, Monitored
from kariba_site.server.bridge import Bridge

django.setup(set_prefix=False)

# Django's WSGI handler, because synchronous views are much slower under its ASGI one.
bridge = Bridge(
    Handler(),
    threads=settings.WEB_THREADS,
    max_body=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
)

from kariba_site.streams.app import Streams  # noqa: E402 (its models need Django set up)

application = Monitored(Streams(bridge))
