from django.contrib.auth.views import LogoutView
from django.urls import include, path

from accounts.operations import performs
from kariba_site.web.sign_in import sign_in

AREAS = (
    "home",
    "friends",
    "clubs",
    "tournaments",
    "table",
    "room",
    "replay",
    "account",
    "family",
    "guide",
    "shell",
)

urlpatterns = [
    *(path("", include(f"kariba_site.web.{area}.urls")) for area in AREAS),
    path("login", sign_in, name="login"),
    path("logout", performs("log_out", LogoutView.as_view()), name="logout"),
]
