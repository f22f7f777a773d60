"""A member of staff at the panel."""

from django.contrib.auth import SESSION_KEY
from django.contrib.messages import get_messages
from django.test import Client
from django.urls import reverse

from kariba_site.moderation import staff
from tests.support.api import Player, ok


class Staff(Client):
    """`player` is the same person, at the API."""

    @classmethod
    def hired(cls, username, operator=False):
        browser = cls()
        browser.player = Player.signed_up(username)
        browser.user = user = browser.player.user
        user.is_staff, user.is_superuser = True, operator
        user.save()
        if not operator:
            user.groups.add(staff.moderators())
        browser.force_login(user)
        return browser

    def page(self, route, *ids, **query):
        return self.get(reverse(f"admin:{route}", args=ids), query)

    def objection(self, route, *ids, **form):
        """Sends a form, and gives the errors that the panel would show."""
        if SESSION_KEY not in self.session:  # it does not outlast the time that some tests skip
            self.force_login(self.user)
        answer = self.post(reverse(f"admin:{route}", args=ids), {"reason": "Be kind."} | form)
        assert answer.status_code in (200, 302), answer.status_code
        assert "login" not in answer.get("Location", "")
        self.answer, self.said = answer, list(get_messages(answer.wsgi_request))
        self.cookies.pop("messages", None)
        return " ".join(each.message for each in self.said if each.level_tag == "error")

    def do(self, route, *ids, **form):
        assert self.objection(route, *ids, **form) == ""
        return self.answer

    def give(self, player, kind, **form):
        earlier = list(player.user.sanctions.values_list("pk", flat=True))
        self.do("give", player.user.id, kind=kind, **form)
        return player.user.sanctions.exclude(pk__in=earlier).get()


def report(reporter, about, **fields):
    """Gives the report's id."""
    body = {"username": about.user.username, "reason": "abuse"} | fields
    return ok(reporter.post("/reports", body), 201)["id"]
