"""A shuffle that is fixed before play and that players can check afterwards."""

import hashlib
import hmac
from collections.abc import Sequence

from games.engine.cards import ALL_CARDS, Cards

SECRET_BYTES = 32
MAX_ENTROPY_LENGTH = 64


def commitment_to(secret: str) -> str:
    """The SHA-256 of a secret, published before play. Both are written in hex."""
    return hashlib.sha256(bytes.fromhex(secret)).hexdigest()


def shuffled_deck(secret: str, entropy: Sequence[str]) -> Cards:
    key = bytes.fromhex(secret)
    prefix = "\n".join(entropy)

    def place(card: int) -> bytes:
        return hmac.digest(key, f"{prefix}\n{card}".encode(), "sha256")

    return tuple(ALL_CARDS[card] for card in sorted(range(len(ALL_CARDS)), key=place))
