"""The language switch at the foot of every page."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from accounts.lib.errors import invalid
from accounts.models import User
from accounts.services import profile
from kariba_site.oauth import detour
from kariba_site.web.pages import POST, back, page

YEAR = 365 * 24 * 3600


@page(POST, operation="choose_language", public=True)
def choose(request: HttpRequest) -> HttpResponse:
    if (language := request.POST.get("language", "")) not in dict(settings.LANGUAGES):
        raise invalid("language", "invalid_choice", _("This site does not speak that language."))
    if isinstance(request.user, User):
        profile.update(request.user, language=language)
    response = back(request)
    response["Location"] = detour.without_language(response["Location"])
    name, secure = settings.LANGUAGE_COOKIE_NAME, settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, language, YEAR, secure=secure, httponly=True, samesite="Lax")
    return response
