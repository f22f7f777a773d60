from django.urls import path

from accounts.api import auth, email, mfa, password, ticket, tokens

urlpatterns = [
    path("auth/login", auth.LoginEndpoint.as_view()),
    path("auth/logout", auth.LogoutEndpoint.as_view()),
    path("auth/ticket", ticket.TicketEndpoint.as_view()),
    path("auth/verify-email", email.VerifyEndpoint.as_view()),
    path("me/email-verification", email.VerificationEndpoint.as_view()),
    path("auth/password-reset", password.ResetRequestEndpoint.as_view()),
    path("auth/password-reset/confirm", password.ResetEndpoint.as_view()),
    path("me/password", password.PasswordEndpoint.as_view()),
    path("me/mfa", mfa.MfaEndpoint.as_view()),
    path("me/mfa/confirm", mfa.ConfirmEndpoint.as_view()),
    path("me/mfa/recovery-codes", mfa.RecoveryCodesEndpoint.as_view()),
    path("me/mfa/off", mfa.OffEndpoint.as_view()),
    path("me/tokens", tokens.TokensEndpoint.as_view()),
    path("me/tokens/<uuid:token_id>", tokens.TokenEndpoint.as_view()),
]
