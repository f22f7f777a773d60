from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from accounts.operations import performs
from games.api import urls as games_api
from kariba_site.api import account, bots, server
from kariba_site.moderation.panel.site import site as panel
from kariba_site.ops import health
from kariba_site.ops.monitoring.metrics import metrics
from kariba_site.web.shell import errors

api: list[URLPattern | URLResolver] = [
    *games_api.urlpatterns,  # not by `include`, which would cost each move one more resolver
    path("", include("accounts.api.urls")),
    path("", include("kariba_site.streams.api")),
    path("", include("kariba_site.api.privacy")),
    path("", include("kariba_site.api.children")),
    path("", include("kariba_site.moderation.api")),
    path("auth/register", account.RegisterEndpoint.as_view()),
    path("me", account.MeEndpoint.as_view()),
    path("me/bot", bots.BecomeBotEndpoint.as_view()),
    path("bots", bots.BotAccountsEndpoint.as_view()),
    path("", include("kariba_site.oauth.api")),
    path("server", server.ServerEndpoint.as_view()),
    path("schema", server.SchemaEndpoint.as_view()),
    path("docs", performs("get_schema", server.DocsPage.as_view())),
]

urlpatterns = [
    path("api/v1/", include(api)),
    path("", include("accounts.email_link_pages")),
    path("", include("kariba_site.web.urls")),
    path("", include("kariba_site.oauth.urls")),
    path("admin/", panel.urls),
    path("admin", performs("moderate", RedirectView.as_view(url="/admin/"))),
    path("healthz", performs("check_health", health.healthz)),
    path("readyz", performs("check_health", health.readyz)),
    path("metrics", performs("check_health", metrics)),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
