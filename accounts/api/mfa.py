"""Setting up a second factor, and giving it up."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.auth import PROOF_ERRORS, Proof, password_field
from accounts.api_base.endpoint import Endpoint, operation
from accounts.auth import mfa
from accounts.lib.api.serializers import Answer, Body, Json, Text, example, strings
from accounts.services import second_factor


@example(on=True, recovery_codes_left=10)
class SecondFactor(Answer):
    on = serializers.BooleanField()
    recovery_codes_left = serializers.IntegerField()


@example(password="zebras-drink-at-dusk")  # noqa: S106
class SecondFactorRequest(Body):
    password = password_field()


@example(secret="K5QXIZLS…", uri="otpauth://totp/Kariba:ana@kariba.example?secret=K5QXIZLS…")  # noqa: S106
class SecondFactorSetup(Answer):
    secret = serializers.CharField(help_text="In base 32, to type into an authenticator app.")
    uri = serializers.CharField(help_text="The same, to show as a QR code.")


@example(code="492039")
class AppCode(Body):
    code = Text(max_length=64)


@example(recovery_codes=["20571846", "93310572"])
class RecoveryCodes(Answer):
    recovery_codes = strings(help_text="Each works once. They are not shown again.")


class MfaEndpoint(Endpoint):
    @operation("get_mfa", scope="account", answers={200: SecondFactor})
    def get(self, request: Request) -> Response:
        """Whether you have a second factor."""
        left = mfa.recovery_codes_left(self.user)
        return Response({"on": mfa.is_on(self.user), "recovery_codes_left": left})

    @operation(
        "begin_mfa",
        scope="account",
        body=SecondFactorRequest,
        answers={200: SecondFactorSetup},
        errors=PROOF_ERRORS,
    )
    def post(self, request: Request, body: Json) -> Response:
        """Get a secret for an authenticator app. Confirm it within 15 minutes."""
        return Response(second_factor.begin(self.user, **body)._asdict())


class ConfirmEndpoint(Endpoint):
    @operation("confirm_mfa", scope="account", body=AppCode, answers={200: RecoveryCodes})
    def post(self, request: Request, body: Json) -> Response:
        """Turn the second factor on, with the code that the app shows."""
        return Response({"recovery_codes": mfa.confirm(self.user, body["code"])})


class RecoveryCodesEndpoint(Endpoint):
    @operation(
        "replace_recovery_codes",
        scope="account",
        body=Proof,
        answers={200: RecoveryCodes},
        errors=PROOF_ERRORS,
    )
    def post(self, request: Request, body: Json) -> Response:
        """Get new recovery codes. The old ones end."""
        return Response({"recovery_codes": second_factor.replace_recovery_codes(self.user, **body)})


class OffEndpoint(Endpoint):
    @operation("turn_off_mfa", scope="account", body=Proof, errors=PROOF_ERRORS)
    def post(self, request: Request, body: Json) -> None:
        """Turn the second factor off."""
        second_factor.turn_off(self.user, **body)
