"""Matches: the rules engine, the event log, and all that players do with them."""

import kariba_site  # noqa: F401 (it makes the released import paths work)
