"""Says why a form did nothing, and offers to send it again."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render

from kariba_site.web.sending import keys, typed


def is_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def in_plain_words(status: int, text: str) -> HttpResponse:
    """Answers a script with a sentence, for it to show where the person is looking."""
    return HttpResponse(text, "text/plain; charset=utf-8", status=status)


def can_be_offered_again(request: HttpRequest) -> bool:
    """Says whether one of our own forms was sent. Another site's must not be lent a token."""
    return keys.FIELD in request.POST and keys.is_from_our_page(request)


def explain(request: HttpRequest, status: int, text: str, *, sign_in: bool = False) -> HttpResponse:
    """Shows why nothing was done, with the same form to send again.

    A script is told to reload instead, and the page that comes then says why.
    """
    if is_script(request):
        messages.error(request, text)
        response = in_plain_words(status, text)
        response["HX-Refresh"] = "true"
        return response
    shown: dict[str, object] = {"text": text, "sign_in": sign_in}
    needs_secret = any(typed.is_secret(name) and "csrf" not in name for name in request.POST)
    if can_be_offered_again(request) and not needs_secret:
        # The key stays, so the form still acts once, and only for whom it was shown to.
        fields = typed.typed_in(request) | {"csrfmiddlewaretoken": [get_token(request)]}
        shown |= {"fields": list(fields.items()), "words": request.POST.get("text", "")}
    return render(request, "web/unsent.html", shown, status=status)
