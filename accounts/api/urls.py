from django.urls import path

from accounts.api import auth, me

urlpatterns = [
    path("auth/register", auth.RegisterEndpoint.as_view()),
    path("auth/login", auth.LoginEndpoint.as_view()),
    path("auth/logout", auth.LogoutEndpoint.as_view()),
    path("me", me.MeEndpoint.as_view()),
]
