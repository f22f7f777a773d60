"""A tournament's standings as a CSV file, for the API and the pages."""

from django.http import HttpResponse

from accounts.lib import spreadsheets
from games.tournaments import selectors
from games.tournaments.models import Tournament

COLUMNS = ("rank", "username", "points", "played", "opponents_points", "cards", "status")


def download(tournament: Tournament) -> HttpResponse:
    rows = ([_cell(row[name]) for name in COLUMNS] for row in selectors.standings(tournament))
    headers = {"Content-Disposition": 'attachment; filename="kariba-standings.csv"'}
    text = spreadsheets.as_csv(COLUMNS, rows)
    return HttpResponse(text, spreadsheets.MEDIA_TYPE, headers=headers)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3):g}"
    return "" if value is None else str(value)
