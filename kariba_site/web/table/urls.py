from django.urls import path

from kariba_site.web.table import views

urlpatterns = [
    path("matches/<uuid:match_id>", views.table, name="table"),
    path("matches/<uuid:match_id>/board", views.live_board, name="board"),
    path("matches/<uuid:match_id>/move", views.move, name="move"),
    path("matches/<uuid:match_id>/seen", views.mark_seen, name="seen"),
]
