from django.urls import path

from games.api import analysis, blocks, chat, clocks, invitations, matches, plans, play, ratings
from games.api.notifications import inbox, preferences, push, webhooks

MATCH, WEBHOOK = "matches/<uuid:match_id>", "me/webhooks/<uuid:webhook_id>"

urlpatterns = [
    path(f"{MATCH}/moves", play.MovesEndpoint.as_view()),
    path(MATCH, play.MatchEndpoint.as_view()),
    path(f"{MATCH}/plan", plans.PlanEndpoint.as_view()),
    path(f"{MATCH}/events", play.EventsEndpoint.as_view()),
    path(f"{MATCH}/record", play.RecordEndpoint.as_view()),
    path(f"{MATCH}/analysis", analysis.AnalysisEndpoint.as_view()),
    path(f"{MATCH}/join", matches.JoinEndpoint.as_view()),
    path(f"{MATCH}/leave", matches.LeaveEndpoint.as_view()),
    path(f"{MATCH}/resign", play.ResignEndpoint.as_view()),
    path(f"{MATCH}/abort", play.AbortEndpoint.as_view()),
    path(f"{MATCH}/abort/decline", play.DeclineAbortEndpoint.as_view()),
    path(f"{MATCH}/more-time", clocks.MoreTimeEndpoint.as_view()),
    path(f"{MATCH}/seen", play.SeenEndpoint.as_view()),
    path(f"{MATCH}/rematch", matches.RematchEndpoint.as_view()),
    path(f"{MATCH}/invite", invitations.InviteEndpoint.as_view()),
    path(f"{MATCH}/remove", invitations.RemoveEndpoint.as_view()),
    path(f"{MATCH}/bots", invitations.BotsEndpoint.as_view()),
    path(f"{MATCH}/code", invitations.CodeEndpoint.as_view()),
    path("matches/find", matches.FindEndpoint.as_view()),
    path("users/<str:username>", ratings.ProfileEndpoint.as_view()),
    path("users/<str:username>/matches", ratings.PublicMatchesEndpoint.as_view()),
    path("users/<str:username>/ratings", ratings.HistoryEndpoint.as_view()),
    path("leaderboard", ratings.LeaderboardEndpoint.as_view()),
    path(f"{MATCH}/messages", chat.MessagesEndpoint.as_view()),
    path(f"{MATCH}/messages/read", chat.ReadEndpoint.as_view()),
    path("me/blocks", blocks.BlocksEndpoint.as_view()),
    path("me/blocks/<str:username>", blocks.BlockEndpoint.as_view()),
    path("me/vacation", clocks.VacationEndpoint.as_view()),
    path("me/notifications", inbox.InboxEndpoint.as_view()),
    path("me/notifications/read", inbox.ReadEndpoint.as_view()),
    path("me/preferences", preferences.PreferencesEndpoint.as_view()),
    path("me/webhooks", webhooks.WebhooksEndpoint.as_view()),
    path(WEBHOOK, webhooks.WebhookEndpoint.as_view()),
    path(f"{WEBHOOK}/test", webhooks.WebhookTestEndpoint.as_view()),
    path(f"{WEBHOOK}/deliveries", webhooks.WebhookDeliveriesEndpoint.as_view()),
    path("me/push-subscriptions", push.SubscriptionsEndpoint.as_view()),
    path("me/push-subscriptions/<uuid:subscription_id>", push.SubscriptionEndpoint.as_view()),
    path("matches", matches.MatchesEndpoint.as_view()),
    path("lobby", matches.LobbyEndpoint.as_view()),
    path("invites/<str:code>", invitations.PreviewEndpoint.as_view()),
]
