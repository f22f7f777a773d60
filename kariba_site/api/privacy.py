"""Endpoints that export and erase the caller's data."""

from django.http import StreamingHttpResponse
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request

from accounts.api.auth import PROOF_ERRORS, Proof
from accounts.api.me import Me
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import Answer, Json, example
from kariba_site.users import erasure, export


@example(
    format=export.FORMAT,
    version=export.VERSION,
    exported_at="2027-01-09T08:00:00Z",
    account=Me.sample,
    **{name: [] for name in ("matches", *export.SECTIONS)},
)
class Export(Answer):
    format = serializers.CharField()
    version = serializers.IntegerField()
    exported_at = serializers.DateTimeField()
    account = serializers.DictField()

    def get_fields(self) -> Json:
        names = ("matches", *export.SECTIONS)
        lists = {name: serializers.ListField(child=serializers.DictField()) for name in names}
        return super().get_fields() | lists


class ExportEndpoint(Endpoint):
    @operation("export_me", scope="account", answers={200: Export})
    def get(self, request: Request) -> StreamingHttpResponse:
        """Everything that is held about you, but for secrets. It is sent as it is made."""
        return export.as_download(export.pieces(self.user))


class DeletionEndpoint(Endpoint):
    @operation("erase_me", scope="account", body=Proof, errors=PROOF_ERRORS)
    def post(self, request: Request, body: Json) -> None:
        """Erase your account. This cannot be undone.

        You forfeit your running matches, and your name and your messages leave every match.
        """
        erasure.confirm_and_erase(self.user, **body)


urlpatterns = [
    path("me/export", ExportEndpoint.as_view()),
    path("me/deletion", DeletionEndpoint.as_view()),
]
