"""Endpoints for leagues and tournaments."""

from functools import partial
from uuid import UUID

from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiExample, OpenApiResponse
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib import spreadsheets
from accounts.lib.api import pagination
from accounts.lib.api.serializers import Json
from accounts.lib.errors import invalid
from games import selectors as match_selectors
from games.api import tournament_fields as fields
from games.api.play import ETAG_HEADERS, with_etag
from games.api.responses import MatchPage
from games.engine.settings import Settings
from games.ratings.selectors import player_named
from games.services.creation import usual_turn
from games.tournaments import creation, selectors, services, spreadsheet
from games.tournaments.models import Tournament

THE_VIEW = {200: fields.Tournament}
NOT_NOW = ["not_found", "tournament_over"]
CSV_SAMPLE = spreadsheets.as_csv(
    spreadsheet.COLUMNS, [("1", "ana", "2.5", "3", "3.5", "84", "playing")]
)
CSV_EXAMPLE = OpenApiExample("example", CSV_SAMPLE.removeprefix("\ufeff"), media_type="text/csv")


class _TournamentEndpoint(Endpoint):
    def show(self, tournament: Tournament) -> Response:
        return Response(selectors.view(tournament, self.user))


class TournamentsEndpoint(Endpoint):
    @operation(
        "list_tournaments",
        scope="read",
        query=fields.TournamentsQuery,
        answers={200: fields.TournamentPage},
    )
    def get(self, request: Request, query: Json) -> Response:
        """Public tournaments and those of your clubs, newest first."""
        rows = selectors.listed(self.user, query.get("status", ()), query.get("club"))
        return pagination.page_at_once(
            request, query, rows, partial(selectors.views, user=self.user)
        )

    @operation(
        "create_tournament",
        scope="play",
        body=fields.NewTournament,
        answers={201: fields.Tournament},
        errors=["not_found", "muted"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Open a tournament. You are its organiser, and play only if you join it."""
        match = body.pop("match", {})
        has_clock = {"turn_seconds", "reserve_seconds"} & set(match)
        if body["round_seconds"] is not None and has_clock:
            detail = _("A round's length chooses the clocks. Send one or the other.")
            raise invalid("round_seconds", "unfit", detail)
        settings = Settings(**{"turn_seconds": usual_turn(), **match})
        if body["round_seconds"] is None and not has_clock:
            body["round_seconds"] = creation.usual_round(body["format"], settings)
        made = idempotency.once(
            request, lambda: creation.create(self.user, match=settings, **body).id
        )
        view = selectors.view(selectors.tournament_for(self.user, made), self.user)
        return Response(view, 201, headers={"Location": f"{request.path}/{made}"})


class MyTournamentsEndpoint(Endpoint):
    @operation(
        "list_my_tournaments",
        scope="read",
        query=fields.MyTournamentsQuery,
        answers={200: fields.TournamentPage},
    )
    def get(self, request: Request, query: Json) -> Response:
        """What you organise, play in or are invited to: running, then open, then past ones."""
        rows = selectors.of(self.user, query.get("status", ()))
        return pagination.page_at_once(
            request, query, rows, partial(selectors.views, user=self.user)
        )


class TournamentEndpoint(Endpoint):
    @operation(
        "get_tournament",
        scope="read",
        answers={200: fields.Tournament, 304: None},
        headers=ETAG_HEADERS,
    )
    def get(self, request: Request, tournament_id: UUID) -> HttpResponse:
        """A tournament. Poll it with its `ETag`: `updated_at` changes when its standings do."""
        tournament = selectors.tournament_for(self.user, tournament_id)
        return with_etag(request, selectors.view(tournament, self.user))


class PreviewEndpoint(_TournamentEndpoint):
    @operation("get_tournament_invite", scope="read", answers=THE_VIEW)
    def get(self, request: Request, code: str) -> Response:
        """The open tournament that a join code is for."""
        return self.show(selectors.by_code(code, self.user))


class JoinEndpoint(_TournamentEndpoint):
    @operation(
        "join_tournament",
        scope="play",
        body=fields.TournamentJoining,
        answers=THE_VIEW,
        errors=[*NOT_NOW, "tournament_started", "tournament_full"],
    )
    def post(self, request: Request, tournament_id: UUID, body: Json) -> Response:
        """Enter a tournament. A private one needs its `code`. Joining twice changes nothing."""
        return self.show(
            services.join(self.user, tournament_id, body["code"] or "", body["entropy"])
        )


class LeaveEndpoint(_TournamentEndpoint):
    @operation("leave_tournament", scope="play", answers=THE_VIEW)
    def post(self, request: Request, tournament_id: UUID) -> Response:
        """Give up your place, or decline a season. After the start, this resigns your matches."""
        return self.show(services.leave(self.user, tournament_id))


class StartEndpoint(_TournamentEndpoint):
    @operation(
        "start_tournament", scope="play", answers=THE_VIEW, errors=[*NOT_NOW, "too_few_players"]
    )
    def post(self, request: Request, tournament_id: UUID) -> Response:
        """Start your tournament now. In a large one, the last matches follow within seconds."""
        return self.show(services.start(self.user, tournament_id))


class CancelEndpoint(_TournamentEndpoint):
    @operation("cancel_tournament", scope="play", answers=THE_VIEW, errors=NOT_NOW)
    def post(self, request: Request, tournament_id: UUID) -> Response:
        """Cancel your tournament, and any later seasons. Its unrated matches are aborted."""
        return self.show(services.cancel(self.user, tournament_id))


class RemoveEndpoint(_TournamentEndpoint):
    @operation(
        "remove_from_tournament",
        scope="play",
        body=fields.TournamentRemoval,
        answers=THE_VIEW,
        errors=NOT_NOW,
    )
    def post(self, request: Request, tournament_id: UUID, body: Json) -> Response:
        """Take a player out of your tournament for good. They forfeit their unrated matches."""
        return self.show(services.remove(self.user, tournament_id, body["username"]))


class MatchesEndpoint(Endpoint):
    @operation(
        "list_tournament_matches",
        scope="read",
        query=fields.TournamentMatchesQuery,
        answers={200: MatchPage},
    )
    def get(self, request: Request, tournament_id: UUID, query: Json) -> Response:
        """The tournament's matches, by round, the leaders' tables first."""
        tournament = selectors.tournament_for(self.user, tournament_id)
        rows = selectors.matches(
            tournament, query.get("round"), self.user if query["mine"] else None
        )
        return pagination.page(
            request, query, rows, partial(match_selectors.summary, user=self.user)
        )


class StandingsEndpoint(Endpoint):
    @operation(
        "get_tournament_standings",
        scope="read",
        query=pagination.PageQuery,
        answers={200: fields.StandingPage},
    )
    def get(self, request: Request, tournament_id: UUID, query: Json) -> Response:
        """The players, best first: by `points`, then `opponents_points`, then `cards`."""
        tournament = selectors.tournament_for(self.user, tournament_id)
        named = partial(selectors.standings, tournament)
        return pagination.page_of_list(request, query, selectors.ranking(tournament), named)


class StandingsFileEndpoint(Endpoint):
    @operation(
        "download_tournament_standings",
        scope="read",
        answers={(200, "text/csv"): OpenApiResponse(str, "OK", [CSV_EXAMPLE])},
    )
    def get(self, request: Request, tournament_id: UUID) -> HttpResponse:
        """All the standings as CSV, in UTF-8 with a byte-order mark."""
        return spreadsheet.download(selectors.tournament_for(self.user, tournament_id))


class SeasonsEndpoint(Endpoint):
    @operation(
        "list_tournament_seasons",
        scope="read",
        query=pagination.PageQuery,
        answers={200: fields.SeasonPage},
    )
    def get(self, request: Request, tournament_id: UUID, query: Json) -> Response:
        """The finished seasons of this league with their winners, latest first."""
        seasons = selectors.past_seasons(selectors.tournament_for(self.user, tournament_id))
        return pagination.page_at_once(request, query, seasons, selectors.winners)


class ResultsEndpoint(Endpoint):
    @operation(
        "list_tournament_results",
        scope="read",
        query=pagination.PageQuery,
        answers={200: fields.ResultPage},
    )
    def get(self, request: Request, username: str, query: Json) -> Response:
        """A player's final places in the tournaments that you may see, latest first."""
        rows = selectors.results_of(player_named(username, self.user), self.user)
        return pagination.page(request, query, rows, selectors.result_view)
