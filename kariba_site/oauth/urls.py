from allauth.idp.oidc.views import jwks
from django.urls import path
from django.views.decorators.cache import never_cache

from accounts.operations import performs
from kariba_site.oauth import protocol
from kariba_site.oauth.consent import ConsentPage
from kariba_site.oauth.registration import RegistrationView

discovery = performs("oauth_discover", protocol.discovery)

urlpatterns = [
    path("oauth/authorize", performs("oauth_authorize", never_cache(ConsentPage.as_view()))),
    path("oauth/register", performs("oauth_register", RegistrationView.as_view())),
    path("oauth/token", performs("oauth_token", protocol.token)),
    path("oauth/revoke", performs("oauth_revoke", protocol.revoke)),
    path(".well-known/oauth-authorization-server", discovery),
    path(".well-known/openid-configuration", discovery),
    path(".well-known/jwks.json", performs("oauth_discover", jwks)),
]
