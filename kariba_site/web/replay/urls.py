from django.urls import path

from kariba_site.web.replay import analysis, views

urlpatterns = [
    path("matches/<uuid:match_id>/replay", views.replay, name="replay"),
    path("matches/<uuid:match_id>/replay/frame", views.frame, name="replay_frame"),
    path("matches/<uuid:match_id>/replay/analysis", analysis.panel, name="replay_analysis"),
    path("matches/<uuid:match_id>/record", views.record, name="record"),
]
