"""The `Vary` header, to which three middlewares add on every call of the API."""

from django.http import HttpResponseBase


def vary_on(response: HttpResponseBase, header: str) -> None:
    """As `patch_vary_headers`, which parses the whole list each time."""
    if not (named := response.get("Vary", "")):
        response["Vary"] = header
    elif named != "*" and f",{header.lower()}," not in f",{named.lower().replace(' ', '')},":
        response["Vary"] = f"{named}, {header}"
