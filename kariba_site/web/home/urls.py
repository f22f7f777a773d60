from django.urls import path
from django.views.generic import RedirectView

from accounts.operations import performs
from kariba_site.web import reach
from kariba_site.web.home import inbox, lists, lobby, new_match, players, sign_up

urlpatterns = [
    path("", lists.home, name="home"),
    path("new-match", new_match.new_match, name="new_match"),
    # Only signing up starts one.
    path("first-match", performs("list_matches", RedirectView.as_view(url="/"))),
    path("signup", sign_up.sign_up, name="sign_up"),
    path("forgot-password", sign_up.forgotten, name="forgotten"),
    path("no-notices", reach.decline, name="decline_notices"),
    path("lobby", lobby.lobby, name="lobby"),
    path("watch", lobby.watch, name="watch"),
    path("inbox", inbox.show_inbox, name="inbox"),
    path("bots", players.bots, name="bots"),
    path("leaderboard", players.leaderboard, name="leaderboard"),
    path("users/<str:username>", players.profile, name="profile"),
    path("users/<str:username>/together", players.together, name="together"),
    path("users/<str:username>/block", players.block, name="block_player"),
]
