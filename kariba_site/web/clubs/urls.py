from django.urls import include, path

from kariba_site.web.clubs import club_page, joining, organising

in_a_club = [
    path("tables", club_page.open_tables, name="club_tables"),
    path("new-table", club_page.open_table, name="open_club_table"),
    path("matches/<str:status>", club_page.matches, name="club_matches"),
    path("standings", club_page.standings, name="club_standings"),
    path("members", club_page.members, name="club_members"),
    path("join", joining.join, name="join_club"),
    path("leave", joining.leave, name="leave_club"),
    path("report", joining.report, name="report_club"),
    path("manage", organising.manage, name="manage_club"),
    path("notice", organising.pin_notice, name="pin_club_notice"),
    path("code", organising.replace_code, name="replace_club_code"),
    path("remove", organising.remove, name="remove_from_club"),
    path("bars", organising.bars, name="club_bars"),
    path("bar", organising.bar, name="bar_from_club"),
    path("unbar", organising.unbar, name="unbar_from_club"),
    path("appoint", organising.appoint, name="appoint_in_club"),
    path("dismiss", organising.dismiss, name="dismiss_in_club"),
    path("close", organising.close, name="close_club"),
]

urlpatterns = [
    path("clubs", joining.clubs, name="clubs"),
    path("clubs/new", joining.found, name="found_club"),
    path("clubs/join/<str:code>", joining.invitation, name="club_invitation"),
    path("clubs/<uuid:club_id>", club_page.club, name="club"),
    path("clubs/<uuid:club_id>/", include(in_a_club)),
]
