"""Keeps Python that was written for an earlier release working. Our own code never uses it.

`MOVED` says where each released module and name is today. A released function that nothing needs
any more is kept at the end. This module is read before Django is set up, so those import what they
need when they are called.
"""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# From a released `module` or `module:name` to today's. A package takes its modules along, and a
# module its names, so a name is listed only if it was renamed or went elsewhere.
MOVED = {
    "accounts.addresses": "accounts.emails.addresses",
    "accounts.lib.background:one_at_a_time": "accounts.lib.background:on_one_thread",
    "accounts.api.authentication": "accounts.api_base.authentication",
    "accounts.api.codec": "accounts.lib.api.codec",
    "accounts.api.describe": "accounts.lib.api.openapi",
    "accounts.api.endpoint": "accounts.api_base.endpoint",
    "accounts.api.endpoint:OPEN_WHILE_SUSPENDED": "accounts.operations:OPEN_WHILE_SUSPENDED",
    "accounts.api.idempotency": "accounts.api_base.idempotency",
    "accounts.api.limited": "accounts.api_base.rate_limits",
    "accounts.api.limited:paying": "accounts.api_base.rate_limits:rate_limited",
    "accounts.api.limited:paying_once": "accounts.api_base.rate_limits:rate_limited_once",
    "accounts.api.paging": "accounts.lib.api.pagination",
    "accounts.api.shapes": "accounts.lib.api.serializers",
    "accounts.api.shapes:Query": "accounts.lib.api.serializers:QueryString",
    "accounts.api.shapes:Shape": "accounts.lib.api.serializers:Serializer",
    "accounts.background": "accounts.lib.background",
    "accounts.callers": "accounts.ratelimit.client_address",
    "accounts.charges": "accounts.ratelimit.rules",
    "accounts.charges:RULES": "accounts.operations:RULES",
    "accounts.charges:paying": "accounts.operations:rate_limited",
    "accounts.compiled": "accounts.lib.compiled",
    "accounts.compiled:STORED_AS_THEY_ARE": "accounts.lib.columns:STORED_AS_THEY_ARE",
    "accounts.compiled:writing_together": "kariba_site.compat:writing_together",
    "accounts.errors": "accounts.lib.errors",
    "accounts.failures": "accounts.lib.send_errors",
    "accounts.letters": "accounts.emails.account_mail",
    "accounts.letters:PROMPT_LETTERS_A_DAY": "accounts.emails.account_mail:UNDELAYED_PER_DAY",
    "accounts.letters:post": "accounts.emails.account_mail:queue",
    "accounts.letters:post_reset": "accounts.emails.account_mail:queue_password_reset",
    "accounts.letters:warn": "accounts.emails.account_mail:queue_security_alert",
    "accounts.limits": "accounts.ratelimit.limits",
    "accounts.limits:Charge": "accounts.ratelimit.limits:Hit",
    "accounts.limits:Meter": "accounts.ratelimit.limits:BatchedCounter",
    "accounts.links": "accounts.emails.links",
    "accounts.mail": "accounts.lib.mail",
    "accounts.mail:NOT_FINAL": "kariba_site.compat:NOT_FINAL",
    "accounts.mfa": "accounts.auth.mfa",
    "accounts.oauth": "accounts.auth.bearer",
    "accounts.pages": "accounts.email_link_pages",
    "accounts.passwords": "accounts.auth.passwords",
    "accounts.personal_tokens": "accounts.services.personal_tokens",
    "accounts.registration": "accounts.auth.registration_codes",
    "accounts.reservations": "accounts.reserved_names",
    "accounts.services:WrongCode": "accounts.auth.mfa:WrongCode",
    "accounts.services:admit": "accounts.services.sign_up:save_user",
    "accounts.services:change_password": "accounts.services.password_change:change_password",
    "accounts.services:checking": "accounts.lib.errors:as_faults_of",
    "accounts.services:confirm_identity": "accounts.services.sign_in:confirm_identity",
    "accounts.services:issue_token": "accounts.services.sign_in:issue_token",
    "accounts.services:log_in": "accounts.services.sign_in:log_in",
    "accounts.services:newcomer": "accounts.services.sign_up:prepare_user",
    "accounts.services:request_password_reset": "accounts.services.password_reset:request_link",
    "accounts.services:reset_password": "accounts.services.password_reset:reset_password",
    "accounts.services:update_profile": "kariba_site.compat:update_profile",
    "accounts.tallies": "accounts.ratelimit.counters",
    "accounts.text": "accounts.lib.text_files",
    "accounts.tickets": "accounts.auth.tickets",
    "accounts.tokens": "accounts.auth.tokens",
    "games.analysis.api": "games.api.analysis",
    "games.api.answers": "games.api.responses",
    "games.api.clocks:vacation_view": "games.clocks.vacation:vacation_view",
    "games.api.hosting": "games.api.invitations",
    "games.bots.visitors": "games.bots.external",
    "games.bots.visitors:PATIENCE_SECONDS": "games.bots.external:TIMEOUT_SECONDS",
    "games.bots.visitors:Visitor": "games.bots.external:ExternalBot",
    "games.bots.yardsticks": "games.bots.baselines",
    "games.bots.yardsticks:YARDSTICKS": "games.bots.baselines:BASELINES",
    "games.chat.api": "games.api.chat",
    "games.codes": "games.store.join_codes",
    "games.index": "games.store.index",
    "games.log": "games.store.log",
    "games.log:append": "kariba_site.compat:append_to_log",
    "games.notifications.api": "games.api.notifications",
    "games.notifications.api.inbox:Notice": "games.api.notifications.inbox:InboxItem",
    "games.notifications.api.inbox:ReadNotices": "games.api.notifications.inbox:MarkRead",
    "games.notifications.api.inbox:notice_view": "games.api.notifications.inbox:inbox_item_view",
    "games.notifications.api.urls": "games.api.urls",
    "games.notifications.api.webhooks:MISSING": "kariba_site.compat:MISSING",
    "games.notifications.delivery:send": "kariba_site.compat:send_delivery",
    "games.notifications.delivery:send_letter": "kariba_site.compat:send_letter",
    "games.notifications.leases:take_delivery": "kariba_site.compat:take_delivery",
    "games.notifications.messages:EVENTS_AT_A_TIME": "games.notifications.match_messages:LOOK_BACK",
    "games.notifications.inbox:unread": "kariba_site.compat:unread_notifications",
    "games.notifications.messages:title_of": "games.notifications.match_messages:title_of",
    "games.notifications.outbox:queue": "kariba_site.compat:queue_notifications",
    "games.notifications.reminders:LONGEST_WARNING": "games.engine.clock:LONGEST_WARNING",
    "games.notifications.reminders:due_at": "kariba_site.compat:reminder_due_at",
    "games.notifications.story": "games.wording",
    "games.notifications.sweep:AT_ONCE": "django.conf:settings.CONNECTIONS",
    "games.notifications.sweep:LOOK_AHEAD": "games.notifications.senders:LOOK_AHEAD",
    "games.notifications.sweep:ORDER": "games.notifications.senders:ORDER",
    "games.ordering": "games.store.locks",
    "games.ordering:PATIENCE": "games.store.locks:SETTLE_TIMEOUT",
    "games.positions": "games.store.position_cache",
    "games.ratings.api": "games.api.ratings",
    "games.ratings.services:MATCHES_A_WEEK": "games.ratings.weekly_limit:MATCHES_A_WEEK",
    "games.ratings.services:follow": "kariba_site.compat:follow_ratings",
    "games.services.clocks": "games.clocks.timeouts",
    "games.services.finish": "games.services.endings",
    "games.services.heartbeat": "games.clocks.heartbeat",
    "games.services.hosting": "games.services.invitations",
    "games.services.hosting:fill_with_bots": "games.services.lobby:fill_with_bots",
    "games.services.lobby:create": "games.services.creation:create",
    "games.services.lobby:guest_named": "games.services.invitations:guest_named",
    "games.services.lobby:is_blocked_at": "games.meeting_policy:is_blocked_at",
    "games.services.lobby:nobody": "games.services.invitations:refuse_name",
    "games.services.lobby:reserve": "games.services.invitations:reserve",
    "games.services.lobby:usual_turn": "games.services.creation:usual_turn",
    "games.services.pauses": "games.services.time_owed",
    "games.services.postponing": "games.store.broken_matches",
    "games.services.repairs:awaited": "games.services.repairs:set_aside_matches",
    "games.services.repairs:look_again": "games.services.repairs:recheck",
    "games.services.seen": "games.services.play",
    "games.services.sweep": "games.clocks.sweep",
    "games.services.thinking": "games.services.bot_moves",
    "games.services.vacation": "games.clocks.vacation",
    "games.services.verify": "games.store.verify",
    "games.table": "games.store.table",
    "games.table:CLOCK_STARTERS": "games.engine.clock:STARTERS",
    "kariba_site.api.account:time_zones": "accounts.services.profile:time_zones",
    "kariba_site.backup": "kariba_site.ops.backup",
    "kariba_site.backup.restoring:SIGNS_OF_USE": "kariba_site.ops.backup.contents:SIGNS_OF_USE",
    "kariba_site.doctor": "kariba_site.ops.doctor",
    "kariba_site.doctor:PATIENCE_SECONDS": "kariba_site.ops.probes:MAIL_TIMEOUT_SECONDS",
    "kariba_site.environment": "kariba_site.config.environment",
    "kariba_site.erasure": "kariba_site.users.erasure",
    "kariba_site.erasure:PATIENCE_SECONDS": "kariba_site.users.erasure:TIME_LIMIT_SECONDS",
    "kariba_site.export": "kariba_site.users.export",
    "kariba_site.export:everything_about": "kariba_site.compat:everything_about",
    "kariba_site.health": "kariba_site.ops.health",
    "kariba_site.health:MISSED_SWEEPS": "games.clocks.heartbeat:MISSED_SWEEPS",
    "kariba_site.health:sweep_is_late": "games.clocks.heartbeat:sweep_is_late",
    "kariba_site.joining": "kariba_site.users.registration",
    "kariba_site.mail_settings": "kariba_site.config.mail",
    "kariba_site.middleware": "kariba_site.api.middleware",
    "kariba_site.moderation.api:MAX_TEXT_LENGTH": "kariba_site.moderation.reports:MAX_TEXT_LENGTH",
    "kariba_site.moderation.appeals_api": "kariba_site.moderation.api",
    "kariba_site.moderation.appeals_api:MAX_APPEAL_LENGTH": (
        "kariba_site.moderation.cases:MAX_APPEAL_LENGTH"
    ),
    "kariba_site.moderation.appeals_api:TOLD": "kariba_site.moderation.api:PUBLIC_FIELDS",
    "kariba_site.moderation.cases:require_free_hand": (
        "kariba_site.moderation.cases:require_may_act"
    ),
    "kariba_site.moderation.operations": "kariba_site.moderation.site_tools",
    "kariba_site.moderation.operations:SENT_AS": "kariba_site.moderation.site_tools:OUTGOING",
    "kariba_site.monitoring": "kariba_site.ops.monitoring",
    "kariba_site.monitoring.meter": "kariba_site.ops.monitoring.request_stats",
    "kariba_site.monitoring.meter:Meter": "kariba_site.ops.monitoring.request_stats:RequestStats",
    "kariba_site.monitoring.requests:Watched": "kariba_site.ops.monitoring.requests:Monitored",
    "kariba_site.patience": "kariba_site.db.timeouts",
    "kariba_site.postgres": "kariba_site.db.postgres",
    "kariba_site.problems": "kariba_site.api.problems",
    "kariba_site.problems:is_api": "kariba_site.api.middleware:is_api",
    "kariba_site.profile": "kariba_site.users.profile",
    "kariba_site.profile:change": "kariba_site.compat:change_profile",
    "kariba_site.proxy_settings": "kariba_site.config.proxies",
    "kariba_site.pruning": "kariba_site.ops.pruning",
    "kariba_site.server.turns": "kariba_site.server.lanes",
    "kariba_site.server.turns:Turns": "kariba_site.server.lanes:Lanes",
    "kariba_site.sqlite": "kariba_site.db.sqlite",
    "kariba_site.web.context": "kariba_site.web.shell.context",
    "kariba_site.web.limited": "kariba_site.web.shell.middleware",
    "kariba_site.web.middleware": "kariba_site.web.shell.middleware",
    "kariba_site.web.pages:checked": "kariba_site.compat:checked",
    "kariba_site.web.pages:paying": "kariba_site.compat:paying",
}


def install() -> None:
    """Makes the old paths importable. Importing any of our three packages calls it, once."""
    sys.meta_path.insert(0, _Finder())


def _today(module: str) -> str:
    """Where a released module is today."""
    package, _, last = module.rpartition(".")
    return MOVED.get(module) or (f"{_today(package)}.{last}" if package else module)


class _Finder(MetaPathFinder):
    """Answers for a module that moved, and for one that lost or renamed a released name."""

    def __init__(self) -> None:
        self.old_names: dict[str, dict[str, str]] = {}
        for old, new in MOVED.items():
            module, _, name = old.partition(":")
            if name:
                self.old_names.setdefault(_today(module), {})[name] = new

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if _today(name) != name:
            return ModuleSpec(name, _Alias())
        if name in self.old_names and (spec := PathFinder.find_spec(name, path)):
            spec.loader = _WithOldNames(name, str(spec.origin), self.old_names[name])
            return spec
        return None


class _Alias(Loader):
    """Gives the very module of today, so that no model or state exists twice."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_today(module.__name__))


class _WithOldNames(SourceFileLoader):
    """Loads a module as usual, and lets it answer to the names that it once had."""

    def __init__(self, name: str, path: str, old_names: dict[str, str]) -> None:
        super().__init__(name, path)
        self.old_names = old_names

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = self.look_up
        super().exec_module(module)

    def look_up(self, name: str) -> Any:
        if name == "__all__":  # `import *` asks for it
            names = (*vars(sys.modules[self.name]), *self.old_names)
            return [each for each in names if not each.startswith("_")]
        if name not in self.old_names:
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        return resolve_name(self.old_names[name])


# Released functions that nothing needs any more


def writing_together() -> AbstractContextManager[None]:
    """Does nothing: each write is sent at once."""
    return nullcontext()


NOT_FINAL = {("RCPT", 530), ("DATA", 530), ("RCPT", 552)}  # see `accounts.lib.smtp.Reply.is_final`
MISSING = ["not_found"]


def paying(request: Any, operation: str, fields: Any = None) -> Any:
    return resolve_name("kariba_site.web.pages:rate_limited")(request, fields, operation)


def append_to_log(table: Any, events: Any, at: Any, deadline: Any) -> list[Any]:
    before = table.state
    added = [entry._replace(deadline=deadline) for entry in table.add(events, at)]
    table.position = table.position._replace(last=added[-1])
    import_module("games.store.log").save(table, before, added)
    return added


def queue_notifications(table: Any, added: Any) -> None:
    writes = import_module("games.notifications.outbox").caused_by(table, added)
    import_module("accounts.lib.compiled").write(*writes)


def unread_notifications(user: Any) -> Any:
    return resolve_name("games.notifications.inbox:unread_with_count")(user)[0]


def follow_ratings(table: Any, appended: Any) -> Any:
    ratings = import_module("games.ratings.services")
    if any(event.type in ("match_finished", "match_annulled") for event in appended):
        ratings.match_ended(table)
    started = any(event.type == "game_started" and event.game_number == 1 for event in appended)
    return ratings.match_started(table) if started else []


def reminder_due_at(user: Any, deadline: Any, turn_seconds: int, now: Any) -> Any:
    settings = resolve_name("games.engine.settings:Settings")(turn_seconds=turn_seconds)
    return resolve_name("games.notifications.reminders:remind_at")(user, deadline, settings, now)


def take_delivery(delivery: Any) -> Any:
    leases = import_module("games.notifications.leases")
    return leases.take(
        type(delivery).objects.select_related(*leases.RELATED).filter(pk=delivery.pk)
    )


def send_delivery(delivery: Any) -> None:
    _send_now(resolve_name("games.notifications.delivery:take")([delivery.pk], delivery.channel))


def send_letter(letter: Any) -> None:
    _send_now(resolve_name("games.notifications.delivery:take_letters")([letter.pk]))


def _send_now(taken: Any) -> None:
    delivery = import_module("games.notifications.delivery")
    with import_module("concurrent.futures").ThreadPoolExecutor(1) as thread:
        for attempt in delivery.prepare(taken):
            delivery.finish([(attempt.rows, thread.submit(attempt.send).exception())])


def update_profile(user: Any, **changes: str) -> None:
    resolve_name("accounts.services.profile:update")(user, **changes)


def change_profile(user: Any, changes: dict[str, str], *, just_signed_in: bool = False) -> None:
    resolve_name("kariba_site.users.profile:update")(user, **changes, just_signed_in=just_signed_in)


def everything_about(user: Any) -> dict[str, Any]:
    export = import_module("kariba_site.users.export")
    now = resolve_name("django.utils.timezone:now")
    whole = {"format": export.FORMAT, "version": export.VERSION, "exported_at": now()}
    for batch in export.batches(user):
        whole.setdefault(batch.section, []).extend(export.rows_of(batch, user, False))
    return whole | {"account": whole["account"][0]}


def checked(shape: Any, fields: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(shape().run_validation(fields))
    except Exception as error:
        raise resolve_name("kariba_site.api.problems:as_refusal")(error) or error from None
