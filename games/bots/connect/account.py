"""Checking, before any play, that the address and the token are those of a bot."""

import logging
import time
from uuid import UUID

from games.bots.connect.agenda import pause_after
from games.bots.connect.server import CannotPlay, Refused, Server, Unavailable

logger = logging.getLogger(__name__)

NO_MATCH = UUID(int=0)


def sign_in(server: Server, *, become_bot: bool = False) -> str:
    """Gives the bot's name. It waits for a server only if that says how long."""
    while True:
        try:
            return _checked_name(server, become_bot)
        except Refused as error:
            raise CannotPlay(f"{server.url} refuses KARIBA_TOKEN: {error}") from None
        except Unavailable as error:
            if error.retry_after is None:
                raise CannotPlay(str(error)) from None
            logger.warning("%s", error)
            time.sleep(pause_after(1, error.retry_after))


def _checked_name(server: Server, become_bot: bool) -> str:
    try:
        features = server.get("/server").get("features")
    except Refused:
        features = None
    if not isinstance(features, list):
        raise CannotPlay(f"{server.url} does not answer as a Kariba server does.")
    if "bot_accounts" not in features:
        raise CannotPlay(f"{server.url} runs a release of Kariba that has no bots' accounts.")
    me = server.get("/me")
    _require_may_play(server)
    if not (me["is_bot"] or become_bot):
        raise CannotPlay(
            f"{me['username']} is a person's account. To make it a bot's for good, "
            f"add --become-bot, or open {server.url}/settings/bot."
        )
    if not me["is_bot"]:
        _become_bot(server, me["username"])
    return str(me["username"])


def _become_bot(server: Server, name: str) -> None:
    try:
        server.post("/me/bot")
    except Refused as error:
        # Both a narrow token and an unfit account get `forbidden`; only the words tell them apart.
        way_out = f" Or open {server.url}/settings/bot." if "`account`" in str(error) else ""
        raise CannotPlay(f"{name} was not made a bot's account: {error}{way_out}") from None


def _require_may_play(server: Server) -> None:
    """Tries the scope `play` where it can change nothing, since no route tells a token's scopes."""
    try:
        server.post(f"/matches/{NO_MATCH}/seen")
    except Refused as error:
        if error.code != "not_found":
            raise
