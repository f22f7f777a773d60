from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "kariba_site"

    def ready(self) -> None:
        from accounts.services.password_change import password_replaced  # noqa: PLC0415 (models)
        from games.notifications import origins  # noqa: PLC0415
        from kariba_site.celery import app  # noqa: PLC0415 (it reads the settings)

        app.set_default()  # for nudges, which are sent from a thread
        password_replaced.connect(origins.point_out_unknown)
