"""Who met whom, laid out for a template: a round robin's cross table, or a Swiss round's tables."""

from collections.abc import Iterable

from games.engine.payloads import Json

MARKS = {1.0: "1", 0.5: "½", 0.0: "0"}


def may_watch(view: Json) -> bool:
    """Says whether the reader of a tournament's view can open its matches, and so gets links."""
    has_played = view["you"] in ("playing", "left", "absent")
    is_public = view["match"]["visibility"] == "public"
    return bool(view["club"] or view["may_manage"] or has_played or is_public)


def cross_table(standings: list[Json], pairings: Iterable[Json], *, linked: bool) -> list[Json]:
    """Gives each row of the standings its `cells`: one for each row, and None for its own."""
    met = {frozenset(each["players"]): each for each in pairings}

    def cell(own: Json, other: Json) -> Json:
        pairing = met.get(frozenset((own["number"], other["number"])))
        if pairing is None:
            return {"other": other}
        points = pairing["points"] and pairing["points"][pairing["players"].index(own["number"])]
        return {
            "other": other,
            "mark": MARKS.get(points),
            "status": pairing["status"],
            "match": _link(pairing, [own, other], linked),
        }

    return [
        row | {"cells": [None if other is row else cell(row, other) for other in standings]}
        for row in standings
    ]


def tables(standings: list[Json], pairings: Iterable[Json], *, linked: bool) -> list[Json]:
    """Gives each pairing its `seats`: the players, with what the match was worth to each."""
    by_number = {row["number"]: row for row in standings}
    shown = []
    for pairing in pairings:
        people = [by_number[number] for number in pairing["players"]]
        points = pairing["points"] or [None] * len(people)
        seats = [person | {"won": won} for person, won in zip(people, points, strict=True)]
        shown.append(pairing | {"seats": seats, "match": _link(pairing, people, linked)})
    return shown


def _link(pairing: Json, people: list[Json], linked: bool) -> object:
    """A nameless player may be a child who has left the club, whose matches are closed."""
    return pairing["match"] if linked and all(each["username"] for each in people) else None
