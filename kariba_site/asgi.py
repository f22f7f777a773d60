"""What the web server runs."""

import django
from django.conf import settings

django.setup(set_prefix=False)

# These import models, which need Django set up.
from kariba_site.ops.monitoring.requests import Handler, Monitored  # noqa: E402
from kariba_site.server.bridge import Bridge  # noqa: E402
from kariba_site.streams.app import Streams  # noqa: E402
from kariba_site.web.shell.errors import busy_page  # noqa: E402

# Django's WSGI handler, because synchronous views are much slower under its ASGI one.
bridge = Bridge(
    Handler(),
    threads=settings.WEB_THREADS,
    max_body=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    busy_page=busy_page,
)
application = Monitored(Streams(bridge))
