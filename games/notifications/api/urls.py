from django.urls import path

from games.notifications.api import inbox, preferences

urlpatterns = [
    path("me/notifications", inbox.InboxEndpoint.as_view()),
    path("me/notifications/read", inbox.ReadEndpoint.as_view()),
    path("me/preferences", preferences.PreferencesEndpoint.as_view()),
]
