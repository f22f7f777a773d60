from django.urls import path

from kariba_site.web.replay import views

urlpatterns = [
    path("matches/<uuid:match_id>/replay", views.replay, name="replay"),
    path("matches/<uuid:match_id>/replay/frame", views.frame, name="replay_frame"),
    path("matches/<uuid:match_id>/record", views.record, name="record"),
]
