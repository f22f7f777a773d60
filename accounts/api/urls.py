from django.urls import path

from accounts.api import auth, email, me, ticket

urlpatterns = [
    path("auth/register", auth.RegisterEndpoint.as_view()),
    path("auth/login", auth.LoginEndpoint.as_view()),
    path("auth/logout", auth.LogoutEndpoint.as_view()),
    path("auth/ticket", ticket.TicketEndpoint.as_view()),
    path("auth/verify-email", email.VerifyEndpoint.as_view()),
    path("me/email-verification", email.VerificationEndpoint.as_view()),
    path("me", me.MeEndpoint.as_view()),
]
