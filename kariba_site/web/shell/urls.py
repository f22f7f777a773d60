from django.urls import path

from kariba_site.web.shell import install, language, live

urlpatterns = [
    path("language", language.choose, name="language"),
    path("ticket", live.ticket),
    path("turns", live.turns),
    path("manifest.webmanifest", install.manifest, name="manifest"),
    path("sw.js", install.service_worker, name="service_worker"),
    path("offline", install.offline, name="offline"),
]
