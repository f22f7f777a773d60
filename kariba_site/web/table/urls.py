from django.urls import path

from kariba_site.web.table import plan_views, views

urlpatterns = [
    path("matches/<uuid:match_id>", views.table, name="table"),
    path("matches/<uuid:match_id>/board", views.live_board, name="board"),
    path("matches/<uuid:match_id>/move", views.move, name="move"),
    path("matches/<uuid:match_id>/plan", plan_views.edit, name="plan"),
    path("matches/<uuid:match_id>/plan/confirm", plan_views.confirm, name="confirm_plan"),
    path("matches/<uuid:match_id>/plan/drop", plan_views.drop, name="drop_plan"),
    path("matches/<uuid:match_id>/seen", views.mark_seen, name="seen"),
]
