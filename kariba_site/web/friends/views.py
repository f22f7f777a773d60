"""The Friends page, the buttons that ask and answer on any page, and names to suggest."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts import friends, operations, preferences
from games import people
from games.services import friendships
from kariba_site.web import pages
from kariba_site.web.forms import Form, posted
from kariba_site.web.home.lists import page_of
from kariba_site.web.pages import FORM, POST, Request, back, faults_on, page, rate_limited

ADD_FRIEND = operations.declared("add_friend")
PAGE_SIZE = 30
SUGGESTIONS = 8


class AskForm(Form):
    username = forms.CharField(
        label=gettext_lazy("The player's name"),
        max_length=150,
        widget=forms.TextInput(
            {"autocapitalize": "none", "autocomplete": "off", "dir": "auto", "list": "names"}
        ),
    )


@page(FORM, operation="list_friends")
def friends_page(request: Request) -> HttpResponse:
    form = AskForm(posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, operation=ADD_FRIEND):
            _ask(request, form.cleaned_data["username"])
            return redirect("friends")
    found = page_of(request, people.friendships(request.user), PAGE_SIZE)
    context = {
        "groups": {
            name: [row.other for row in found if row.status == name] for name in friends.SHOWN
        },
        "page": found,
        "form": form,
        "link": None
        if request.user.is_child
        else friendships.url_of(friendships.link_of(request.user)),
        "friends_only": preferences.friends_only(request.user),
    }
    return render(request, "web/friends/friends.html", context)


@page(POST, operation="add_friend")
def add(request: Request) -> HttpResponse:
    with rate_limited(request):
        _ask(request, request.POST.get("username", ""))
    return back(request, "/friends")


@page(POST, operation="remove_friend")
def remove(request: Request) -> HttpResponse:
    friendships.end(request.user, request.POST.get("username", ""))
    return back(request, "/friends")


@page(POST, operation="change_preferences")
def choose_contact(request: Request) -> HttpResponse:
    friendships.choose_contact(request.user, request.POST.get("contact", ""))
    return pages.done(request, _("Your choice is saved."), "friends")


@page(operation="search_users")
def suggest_names(request: Request) -> HttpResponse:
    with rate_limited(request):
        found = people.search(request.user, request.GET.get("q", "")[:150])[:SUGGESTIONS]
        return JsonResponse({"names": [person.username for person in found]})


def say_how_it_stands(request: HttpRequest, name: str, status: str) -> None:
    if status == friends.FRIEND:
        messages.success(request, _("%(name)s is now your friend") % {"name": name})
    else:
        messages.success(request, _("You have asked %(name)s to be your friend") % {"name": name})


def _ask(request: Request, username: str) -> None:
    with pages.not_found_at("username"):
        status = friendships.ask(request.user, username)
    say_how_it_stands(request, username, status)
