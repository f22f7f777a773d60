from django.urls import include, path

from kariba_site.web.room import actions, chat, invitations, reporting, waiting

at_a_table = [
    path("seats", waiting.seats),
    path("join", waiting.join),
    path("leave", waiting.leave),
    path("invite", waiting.invite),
    path("remove", waiting.remove),
    path("bots", waiting.fill_with_bots),
    path("code", waiting.replace_code),
    path("chat", chat.chat),
    path("chat/read", chat.read),
    path("actions", actions.actions),
    path("resign", actions.resign),
    path("more-time", actions.give_time),
    path("abort", actions.offer_abort),
    path("abort/withdraw", actions.withdraw_abort),
    path("abort/decline", actions.decline_abort),
    path("rematch", actions.rematch),
    path("block/<uuid:user_id>", actions.block),
]

urlpatterns = [
    path("matches/<uuid:match_id>/", include(at_a_table)),
    path("join", invitations.enter_code),
    path("join/<str:code>", invitations.invitation),
    path("report", reporting.report),
]
