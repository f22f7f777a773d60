"""The pages that a person may pass on the way to the consent page, such as signing in.

Each has the consent page as its `next`, so its address says that an app is waiting.
"""

from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings

CONSENT_PATH = "/oauth/authorize"
STOPS = ("/login", "/signup", "/forgot-password", "/sanctions")
MAX_STEPS = 3  # as from the page of sanctions, to signing in, to the consent page


def app_request(url: str) -> dict[str, str] | None:
    """Gives the app's parameters, if `url` is the consent page or leads on to it."""
    for _ in range(MAX_STEPS):
        try:
            parts = urlsplit(url)
        except ValueError:
            break
        query = dict(parse_qsl(parts.query))
        if parts.path == CONSENT_PATH:
            return query
        url = query.get("next", "") if parts.path in STOPS else ""
    return None


def language_asked(url: str) -> str | None:
    """Gives the first of the waiting app's `ui_locales` that the site speaks."""
    tags = (app_request(url) or {}).get("ui_locales", "").lower().split()
    languages = (tag.partition("-")[0] for tag in tags)
    return next((each for each in languages if each in dict(settings.LANGUAGES)), None)


def without_language(url: str) -> str:
    """Drops `ui_locales` from such an address, for a person who chooses a language themselves."""
    if not language_asked(url):
        return url
    parts = urlsplit(url)
    query = [
        (name, without_language(value) if name == "next" else value)
        for name, value in parse_qsl(parts.query)
        if name != "ui_locales"
    ]
    return parts._replace(query=urlencode(query)).geturl()
