"""The page on which a plan is made, and confirming and dropping one."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from games import selectors
from games.engine.errors import RuleError, StaleTurn
from games.engine.payloads import Json
from games.engine.plans import USUAL_CHASE, Option, option_from, preview
from games.services import plans
from kariba_site.api.problems import as_refusal
from kariba_site.web.forms import number_in, to_table
from kariba_site.web.pages import FORM, POST, Request, in_words, page, rate_limited
from kariba_site.web.table import plan_draft, plan_words


@page(FORM, operation="get_match", repeatable=True)
def edit(request: Request, match_id: UUID) -> HttpResponse:
    """Shows the draft. A POST edits it, and stores nothing."""
    view = selectors.view_for(request.user, match_id)
    if request.method != "POST":
        if not plan_words.can_plan(view):
            return to_table(match_id)
        ready = view["plan"]["options"] if view["plan"] else []
        return _page(request, view, [option_from(each) for each in ready])
    draft = plan_draft.read(request.POST)
    if _is_too_late(view, request.POST):
        return _too_late(request, view, draft)
    try:
        return _page(request, view, plan_draft.edited(draft, request.POST, view))
    except (Refusal, RuleError) as error:
        return _page(request, view, draft, _why(error))


@page(FORM, operation="set_plan")
def confirm(request: Request, match_id: UUID) -> HttpResponse:
    """Leaves the draft ready, but only as its player saw it, and on the table that they saw."""
    if request.method != "POST":  # as after a change of language on a refused draft
        return redirect("plan", match_id)
    form, draft = request.POST, plan_draft.read(request.POST)
    if not draft:
        notice = _("Choose at least one card.")
    elif "hand" in form or "open" in form:
        notice = _("You chose cards that are not in the plan. Add them or put them back first.")
    else:
        try:
            with rate_limited(request):
                plans.set_plan(request.user, match_id, number_in(form, "turn"), draft)
            return to_table(match_id)
        except StaleTurn:
            notice = _("Someone has just moved. Check your plan, and confirm it again.")
        except (Refusal, RuleError) as error:
            notice = _why(error)
    view = selectors.view_for(request.user, match_id)
    if _is_too_late(view, form):
        return _too_late(request, view, draft)
    return _page(request, view, draft, notice)


@page(POST, operation="drop_plan")
def drop(request: Request, match_id: UUID) -> HttpResponse:
    turn = number_in(request.POST, "turn")
    table = plans.drop_plan(request.user, match_id)
    last = selectors.own_view(table, request.user)["last_plan"]
    if last and last["outcome"] == "played" and last["turn"] >= turn:
        messages.error(request, _("Your turn came before the plan was dropped."))
    return to_table(match_id)


def _why(error: Exception) -> str:
    refusal = as_refusal(error)
    return in_words(refusal) if refusal else str(error)


def _is_too_late(view: Json, form: QueryDict) -> bool:
    turn = number_in(form, "turn")
    return not plan_words.can_plan(view) or plan_words.has_passed(view, turn)


def _too_late(request: Request, view: Json, draft: list[Option]) -> HttpResponse:
    """Says why no plan can be left. If the turn is here, the draft still helps to choose a move."""
    if view["game"] is None or view["you"] is None:
        return to_table(view["id"])
    if view["legal_moves"] and not plan_words.has_passed(view, number_in(request.POST, "turn")):
        notice = _("Your turn has come, so this plan was not left ready. Play at the table.")
        return _page(request, view, draft, notice, is_open=False)
    notice = _("This plan was made for a turn that has passed, so it was not left ready.")
    return _page(request, view, [], notice, is_open=False)


def _page(
    request: Request, view: Json, draft: list[Option], notice: str = "", *, is_open: bool = True
) -> HttpResponse:
    form = request.POST
    was_used = not notice and ("add" in form or "any_chase" in form)
    shown = {
        "view": view,
        "turn": view["turn"] if is_open else form["turn"],
        "can_plan": is_open,
        "notice": notice,
        "lines": plan_words.lines(preview(view, draft)),
        "always": form.get("when") == "always",
        "least": form.get("least", str(USUAL_CHASE)),
        "chase_sizes": [str(size) for size in range(1, plan_draft.MOST_CHASED + 1)],
    }
    for source in ("hand", "open"):
        shown[source] = _picks(view["game"][source], [] if was_used else form.getlist(source))
    return render(request, "web/plan/plan.html", shown)


def _picks(held: list[int], picked: list[str]) -> list[tuple[int, bool]]:
    """Pairs each card with whether it is one of those picked."""
    return [
        (animal, held[:place].count(animal) < picked.count(str(animal)))
        for place, animal in enumerate(held)
    ]
