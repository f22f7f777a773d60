from django.urls import include, path

from kariba_site.web.account import (
    bot,
    details,
    export_and_erasure,
    notifications,
    sanctions,
    second_factor,
    tokens_and_apps,
    vacation_and_blocks,
    webhooks,
)

WEBHOOK = "webhooks/<uuid:webhook_id>"

pages = [
    path("profile", details.my_profile, name="my_profile"),
    path("email", details.address, name="address"),
    path("email/resend", details.resend, name="resend_verification"),
    path("password", details.password, name="password"),
    path("second-factor", second_factor.second_factor, name="second_factor"),
    path("second-factor/change", second_factor.change, name="change_second_factor"),
    path("notifications", notifications.notifications, name="notifications"),
    path("push", notifications.devices, name="devices"),
    path("push/add", notifications.add_device, name="add_device"),
    path("push/<uuid:device_id>/remove", notifications.remove_device, name="remove_device"),
    path("webhooks", webhooks.listing, name="webhooks"),
    path(WEBHOOK, webhooks.one, name="webhook"),
    path(f"{WEBHOOK}/test", webhooks.send_test, name="test_webhook"),
    path(f"{WEBHOOK}/switch", webhooks.switch, name="switch_webhook"),
    path(f"{WEBHOOK}/types", webhooks.choose_types, name="webhook_types"),
    path(f"{WEBHOOK}/delete", webhooks.delete, name="delete_webhook"),
    path("vacation", vacation_and_blocks.plan_vacation, name="vacation"),
    path("vacation/end", vacation_and_blocks.end_vacation, name="end_vacation"),
    path("blocks", vacation_and_blocks.blocks, name="blocks"),
    path("blocks/lift", vacation_and_blocks.unblock, name="lift_block"),
    path("tokens", tokens_and_apps.tokens, name="tokens"),
    path("tokens/<uuid:token_id>/revoke", tokens_and_apps.revoke_token, name="revoke_token"),
    path("bot", bot.become_bot, name="become_bot"),
    path("apps", tokens_and_apps.apps, name="apps"),
    path("apps/<str:app_id>/delete", tokens_and_apps.delete_app, name="delete_app"),
    path("grants/<uuid:grant_id>/revoke", tokens_and_apps.revoke_grant, name="revoke_grant"),
    path("export", export_and_erasure.export, name="export"),
    path("export/new", export_and_erasure.ask_for_export, name="ask_for_export"),
    path("export/<uuid:export_id>", export_and_erasure.download_export, name="download_export"),
    path("erase", export_and_erasure.erase, name="erase"),
]

urlpatterns = [
    path("settings", details.overview, name="settings"),
    path("settings/", include(pages)),
    path("sanctions", sanctions.sanctions, name="sanctions"),
    path("sanctions/over", sanctions.is_over, name="sanctions_over"),
    path("sanctions/<uuid:sanction_id>/appeal", sanctions.appeal, name="appeal"),
]
