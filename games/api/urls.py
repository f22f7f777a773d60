from django.urls import path

from games.api import matches, play

MATCH = "matches/<uuid:match_id>"

urlpatterns = [
    path(f"{MATCH}/moves", play.MovesEndpoint.as_view()),
    path(MATCH, play.MatchEndpoint.as_view()),
    path(f"{MATCH}/events", play.EventsEndpoint.as_view()),
    path(f"{MATCH}/record", play.RecordEndpoint.as_view()),
    path(f"{MATCH}/join", matches.JoinEndpoint.as_view()),
    path(f"{MATCH}/leave", matches.LeaveEndpoint.as_view()),
    path("matches", matches.MatchesEndpoint.as_view()),
    path("lobby", matches.LobbyEndpoint.as_view()),
    path("invites/<str:code>", matches.InviteEndpoint.as_view()),
]
