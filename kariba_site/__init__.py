"""The site: settings, routes, the server and the `kariba` command."""

from kariba_site import compat

__version__ = "0.2.0"

compat.install()
