"""Confirming an email address."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base.endpoint import Endpoint, operation
from accounts.emails import addresses
from accounts.lib.api.serializers import Answer, Body, Json, OpenEnum, Text, example
from accounts.models import User


@example(key="5d0f6c1e8f5b4f0e9a570c7d4a1b2e93.1vQm2c.…")
class VerificationKey(Body):
    key = Text(max_length=200, help_text="The last path segment of the link in the mail.")


@example(email="ana@example.com", email_verified=False, status="sent", error=None, due_at=None)
class Verification(Answer):
    email = serializers.CharField(allow_null=True)
    email_verified = serializers.BooleanField()
    status = OpenEnum(
        ["waiting", "sent", "failed", "cancelled", "disowned"],
        allow_null=True,
        help_text="Of the last mail:",
    )
    error = serializers.CharField(allow_null=True, help_text="Why the last attempt failed.")
    due_at = serializers.DateTimeField(allow_null=True, help_text="The next attempt.")


def verification_view(user: User) -> Json:
    last = addresses.last_verification_mail(user)
    return {
        "email": user.email or None,
        "email_verified": user.email_verified,
        "status": last and last.status,
        "error": (last and last.error) or None,
        "due_at": last and last.due_at,
    }


class VerifyEndpoint(Endpoint):
    @operation("verify_email", scope=None, body=VerificationKey, answers={200: Verification})
    def post(self, request: Request, body: Json) -> Response:
        """Confirm an address. A key works for a week, and again changes nothing."""
        return Response(verification_view(addresses.verify(body["key"])))


class VerificationEndpoint(Endpoint):
    @operation("get_verification", scope="read", answers={200: Verification})
    def get(self, request: Request) -> Response:
        """Whether your address is confirmed, and what became of the mail that asks you to."""
        return Response(verification_view(self.user))

    @operation("resend_verification", scope="account", answers={202: Verification})
    def post(self, request: Request) -> Response:
        """Send the mail that confirms your address again, unless it is confirmed."""
        addresses.resend(self.user)
        return Response(verification_view(self.user), 202)
