from allauth.idp.oidc.views import jwks
from django.urls import path
from django.views.decorators.cache import never_cache

from kariba_site.oauth import protocol
from kariba_site.oauth.consent import ConsentPage

urlpatterns = [
    path("oauth/authorize", never_cache(ConsentPage.as_view())),
    path("oauth/token", protocol.token),
    path("oauth/revoke", protocol.revoke),
    path(".well-known/oauth-authorization-server", protocol.discovery),
    path(".well-known/openid-configuration", protocol.discovery),
    path(".well-known/jwks.json", jwks),
]
