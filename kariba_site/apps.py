from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "kariba_site"

    def ready(self) -> None:
        from kariba_site.celery import app  # noqa: PLC0415 (it reads the settings)

        app.set_default()  # for nudges, which are sent from a thread
