from django.urls import include, path

from kariba_site.web.family import actions
from kariba_site.web.family.page import family_page

for_a_child = [
    path("friends/add", actions.add_friend, name="add_child_friend"),
    path("friends/remove", actions.remove_friend, name="remove_child_friend"),
    path("clubs/add", actions.add_to_club, name="add_child_to_club"),
    path("clubs/<uuid:club_id>/add", actions.add_to_club, name="add_child_to_club"),
    path("clubs/<uuid:club_id>/remove", actions.remove_from_club, name="remove_child_from_club"),
    path("password", actions.set_password, name="set_child_password"),
    path("export", actions.export, name="export_child"),
    path("release", actions.release, name="release_child"),
    path("erase", actions.erase, name="erase_child"),
]

urlpatterns = [
    path("family", family_page, name="family"),
    path("family/add", actions.add_child, name="add_child"),
    path("family/<uuid:child_id>", family_page, name="child"),
    path("family/<uuid:child_id>/", include(for_a_child)),
]
