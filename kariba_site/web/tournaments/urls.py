from django.urls import include, path

from kariba_site.web.tournaments import joining, lists, organising, tournament_page

in_a_tournament = [
    path("news", tournament_page.news, name="tournament_news"),
    path("mine", tournament_page.my_matches, name="my_tournament_matches"),
    path("standings", tournament_page.standings, name="tournament_standings"),
    path("standings.csv", tournament_page.standings_csv, name="tournament_csv"),
    path("rounds/<int:number>", tournament_page.one_round, name="tournament_round"),
    path("seasons", tournament_page.seasons, name="tournament_seasons"),
    path("join", joining.join, name="join_tournament"),
    path("leave", joining.leave, name="leave_tournament"),
    path("start", organising.start, name="start_tournament"),
    path("players", organising.players, name="tournament_players"),
    path("remove", organising.remove, name="remove_from_tournament"),
    path("cancel", organising.cancel, name="cancel_tournament"),
]

urlpatterns = [
    path("tournaments", lists.tournaments, name="tournaments"),
    path("tournaments/new", organising.create, name="new_tournament"),
    path("tournaments/new/demands", organising.preview, name="tournament_demands"),
    path("tournaments/club/<uuid:club_id>", lists.of_a_club, name="club_tournaments"),
    path("tournaments/club/<uuid:club_id>/new", organising.create, name="new_club_tournament"),
    path("tournaments/join/<str:code>", joining.invitation, name="tournament_invitation"),
    path("tournaments/<uuid:tournament_id>", tournament_page.tournament, name="tournament"),
    path("tournaments/<uuid:tournament_id>/", include(in_a_tournament)),
]
