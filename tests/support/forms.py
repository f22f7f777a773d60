"""Reads a page's forms and sends them as a browser would, with Django's test client."""

from urllib.parse import urljoin

from django.test import Client

from kariba_site.web.sending import keys
from kariba_site.web.sending.typed import Forms

KEY = {keys.FIELD: keys.new_key(None)}  # for a test that makes a form up


def browser_of(player=None):
    """Gives a client that is held to CSRF tokens, and names its origin as browsers do."""
    client = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver"})
    if player:
        client.force_login(player.user)
    return client


def form_on(page, action):
    """Gives the hidden fields of the page's first form that posts to `action`."""
    for form, tags in Forms(page.text).found:
        if urljoin(page.wsgi_request.path, form.attributes.get("action") or "") == action:
            hidden = [tag.attributes for tag in tags if tag.attributes.get("type") == "hidden"]
            return {each["name"]: each.get("value") or "" for each in hidden}
    raise AssertionError(f"no form posts to {action}")


def tap_twice(client, url, fields):
    """Sends a form twice. The browser drops the first answer, and so never sees its cookies."""
    before = client.cookies.output(header="", attrs=[], sep=";")
    first = client.post(url, fields)
    client.cookies.clear()
    client.cookies.load(before)
    return first, client.post(url, fields)


def form_for(view, move=None):
    """The fields with which the table sends a move."""
    move = move or view["legal_moves"][-1]
    return {
        "turn": view["turn"],
        "seq": view["seq"],
        "hand": [move["animal"]] * (move["count"] - move["from_open"]),
        "open": [move["animal"]] * move["from_open"],
        "next": f"/matches/{view['id']}",
    }
