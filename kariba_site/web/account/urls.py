from django.urls import path

from kariba_site.web.account import (
    access,
    company,
    identity,
    leaving,
    notifications,
    second_factor,
    webhooks,
)

WEBHOOK = "settings/webhooks/<uuid:webhook_id>"

urlpatterns = [
    path("settings", identity.overview, name="settings"),
    path("settings/profile", identity.my_profile, name="my_profile"),
    path("settings/email", identity.address, name="address"),
    path("settings/email/resend", identity.resend, name="resend_verification"),
    path("settings/password", identity.password, name="password"),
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
    path("settings/vacation", company.plan_vacation, name="vacation"),
    path("settings/vacation/end", company.end_vacation, name="end_vacation"),
    path("settings/blocks", company.blocks, name="blocks"),
    path("settings/blocks/lift", company.unblock, name="lift_block"),
    path("settings/tokens", access.tokens, name="tokens"),
    path("settings/tokens/<uuid:token_id>/revoke", access.revoke_token, name="revoke_token"),
    path("settings/apps", access.apps, name="apps"),
    path("settings/apps/<str:app_id>/delete", access.delete_app, name="delete_app"),
    path("settings/grants/<uuid:grant_id>/revoke", access.revoke_grant, name="revoke_grant"),
    path("settings/export", leaving.export, name="export"),
    path("settings/erase", leaving.erase, name="erase"),
]
