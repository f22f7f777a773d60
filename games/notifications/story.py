"""The released names of `games.wording`."""

from games.wording import *  # noqa: F403
