"""What the Family page's buttons do."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from accounts import children, friends
from accounts.models import User
from games.clubs import selectors as clubs
from kariba_site.users import export_jobs, family
from kariba_site.web.account.common import FinalForm
from kariba_site.web.family.forms import ChildForm, PasswordForm, ReleaseForm
from kariba_site.web.family.page import show
from kariba_site.web.pages import POST, Request, done, faults_on, not_found_at, page, rate_limited


@page(POST, operation="create_child")
def add_child(request: Request) -> HttpResponse:
    form = ChildForm(request.POST, auto_id="child_%s")
    if form.is_valid():
        with faults_on(form), rate_limited(request):
            child = family.add_child(request.user, **form.cleaned_data)
            return _done(request, child, _("%(name)s can now sign in with that name and password."))
    return show(request, None, child_form=form)


@page(POST, operation="add_child_friend")
def add_friend(request: Request, child_id: UUID) -> HttpResponse:
    child, name = children.own_child(request.user, child_id), request.POST.get("username", "")
    with not_found_at("username"), rate_limited(request):
        status = family.add_friend(child, name.strip())
    if status == friends.FRIEND:
        return _done(request, child, _("%(name)s has a new friend."))
    return _done(request, child, _("The request is sent. They are friends once it is accepted."))


@page(POST, operation="remove_child_friend")
def remove_friend(request: Request, child_id: UUID) -> HttpResponse:
    child = children.own_child(request.user, child_id)
    family.remove_friend(child, request.POST.get("username", ""))
    return _done(request, child, _("Saved."))


@page(POST, operation="add_child_to_club")
def add_to_club(request: Request, child_id: UUID, club_id: UUID | None = None) -> HttpResponse:
    """Takes one of the guardian's own clubs, or else a club's code or link."""
    child = children.own_child(request.user, child_id)
    code = request.POST.get("code", "").strip().rstrip("/").rpartition("/")[2][:64]
    with not_found_at("code"), rate_limited(request, {"code": code}):
        family.let_into_club(child, club_id or clubs.by_code(code).id, code)
    return _done(request, child, _("%(name)s is in the club."))


@page(POST, operation="remove_child_from_club")
def remove_from_club(request: Request, child_id: UUID, club_id: UUID) -> HttpResponse:
    child = children.own_child(request.user, child_id)
    family.take_out_of_club(child, club_id)
    return _done(request, child, _("%(name)s has left the club."))


@page(POST, operation="set_child_password")
def set_password(request: Request, child_id: UUID) -> HttpResponse:
    child = children.own_child(request.user, child_id)
    form = PasswordForm(request.user, request.POST, auto_id="password_%s")
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            family.set_password(child, **form.cleaned_data)
            return _done(request, child, _("%(name)s can now sign in with the new password."))
    return show(request, child, password_form=form)


@page(POST, operation="export_child")
def export(request: Request, child_id: UUID) -> HttpResponse:
    child = children.own_child(request.user, child_id)
    with rate_limited(request):
        export_jobs.ask_for(request.user, child)
    return redirect("export")


@page(POST, operation="make_child_ordinary")
def release(request: Request, child_id: UUID) -> HttpResponse:
    child = children.own_child(request.user, child_id)
    form = ReleaseForm(request.user, request.POST, auto_id="release_%s")
    if form.is_valid():
        given = {name: value for name, value in form.cleaned_data.items() if name != "sure"}
        with faults_on(form), rate_limited(request, given):
            family.make_ordinary(child, **given)
            words = _("%(name)s has an ordinary account now.") % {"name": child.username}
            return done(request, words, "family")
    return show(request, child, release_form=form)


@page(POST, operation="erase_child")
def erase(request: Request, child_id: UUID) -> HttpResponse:
    child = children.own_child(request.user, child_id)
    form = FinalForm(request.user, request.POST, auto_id="erase_%s")
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            family.erase(child, form.cleaned_data["password"], form.cleaned_data.get("code"))
            return done(request, _("The child's account is erased."), "family")
    return show(request, child, erase_form=form)


def _done(request: Request, child: User, words: str) -> HttpResponse:
    return done(request, words % {"name": child.username}, "child", child.id)
