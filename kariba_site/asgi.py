"""What the web server runs."""

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from kariba_site.server.bridge import Bridge

# Django's WSGI handler, because synchronous views are much slower under its ASGI one.
bridge = Bridge(
    get_wsgi_application(),
    threads=settings.WEB_THREADS,
    max_body=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
)

from kariba_site.streams.app import Streams  # noqa: E402 (its models need Django set up)

application = Streams(bridge)
