from django.urls import path

from kariba_site.web.account import (
    details,
    export_and_erasure,
    notifications,
    second_factor,
    tokens_and_apps,
    vacation_and_blocks,
    webhooks,
)

WEBHOOK = "settings/webhooks/<uuid:webhook_id>"

urlpatterns = [
    path("settings", details.overview, name="settings"),
    path("settings/profile", details.my_profile, name="my_profile"),
    path("settings/email", details.address, name="address"),
    path("settings/email/resend", details.resend, name="resend_verification"),
    path("settings/password", details.password, name="password"),
    path("settings/second-factor/change", second_factor.change, name="change_second_factor"),
    path("settings/notifications", notifications.notifications, name="notifications"),
    path("settings/push", notifications.devices, name="devices"),
    path("settings/push/add", notifications.add_device, name="add_device"),
    path(
        "settings/push/<uuid:device_id>/remove", notifications.remove_device, name="remove_device"
    ),
    path("settings/webhooks", webhooks.listing, name="webhooks"),
    path(WEBHOOK, webhooks.one, name="webhook"),
    path(f"{WEBHOOK}/test", webhooks.send_test, name="test_webhook"),
    path(f"{WEBHOOK}/switch", webhooks.switch, name="switch_webhook"),
    path(f"{WEBHOOK}/delete", webhooks.delete, name="delete_webhook"),
    path("settings/vacation", vacation_and_blocks.plan_vacation, name="vacation"),
    path("settings/vacation/end", vacation_and_blocks.end_vacation, name="end_vacation"),
    path("settings/blocks", vacation_and_blocks.blocks, name="blocks"),
    path("settings/blocks/lift", vacation_and_blocks.unblock, name="lift_block"),
    path("settings/tokens", tokens_and_apps.tokens, name="tokens"),
    path(
        "settings/tokens/<uuid:token_id>/revoke", tokens_and_apps.revoke_token, name="revoke_token"
    ),
    path("settings/apps", tokens_and_apps.apps, name="apps"),
    path("settings/apps/<str:app_id>/delete", tokens_and_apps.delete_app, name="delete_app"),
    path(
        "settings/grants/<uuid:grant_id>/revoke", tokens_and_apps.revoke_grant, name="revoke_grant"
    ),
    path("settings/export", export_and_erasure.export, name="export"),
    path("settings/erase", export_and_erasure.erase, name="erase"),
]
