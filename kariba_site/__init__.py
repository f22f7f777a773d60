"""The site: settings, routes, the server and the `kariba` command."""

__version__ = "0.1.0"
