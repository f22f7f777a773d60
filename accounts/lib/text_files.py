"""Decodes text files in whichever encoding an editor saved them."""

import json


def decode_saved_file(data: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Raises `UnicodeError`.

    Without a mark, the zero bytes in the first character tell the encoding, so it must be ASCII.
    """
    return data.decode(json.detect_encoding(data)).lstrip("\ufeff")
