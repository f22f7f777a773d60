"""Django's settings. Operators set theirs in the environment: see docs/hosting/settings.md."""

import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from kariba_site.config.environment import Environment
from kariba_site.config.mail import mail_server, sender
from kariba_site.config.proxies import networks

os.umask(0o077)  # whatever we write is for its owner alone
env = Environment.load()

# Kariba's own

DATA_DIR = env.private_folder("KARIBA_DATA_DIR", platformdirs.user_data_path("kariba"))
BASE_URL = env.origin("KARIBA_BASE_URL")  # if empty, `serve` fills in the address it serves
MIN_TURN_SECONDS = env.number("KARIBA_MIN_TURN_SECONDS", 60, most=30 * 24 * 3600)
SWEEP_SECONDS = env.number("KARIBA_SWEEP_SECONDS", 5, most=3600)
OUTAGE_SECONDS = env.number(
    "KARIBA_OUTAGE_SECONDS", max(30, 2 * SWEEP_SECONDS), least=2 * SWEEP_SECONDS
)
EMAIL_DELAY_SECONDS = env.number("KARIBA_EMAIL_DELAY_SECONDS", 120, least=0)
MOST_CONNECTIONS = 200
CONNECTIONS = {  # that one worker has open at once, by channel
    "email": env.number("KARIBA_EMAIL_CONNECTIONS", 48, most=MOST_CONNECTIONS),
    "webhook": env.number("KARIBA_WEBHOOK_CONNECTIONS", 48, most=MOST_CONNECTIONS),
    "push": env.number("KARIBA_PUSH_CONNECTIONS", 48, most=MOST_CONNECTIONS),
}
WEBHOOK_ALLOW_PRIVATE = env.switch("KARIBA_WEBHOOK_ALLOW_PRIVATE", default=False)
VAPID_KEY = env.raw_key("KARIBA_VAPID_KEY")  # if empty, it is made from the secret key
RATE_LIMITS = env.switch("KARIBA_RATE_LIMITS", default=True)
STAFF_MFA = env.switch("KARIBA_STAFF_MFA", default=True)
TRUSTED_PROXIES = networks(env, "KARIBA_TRUSTED_PROXIES")
REGISTRATION = env.choice("KARIBA_REGISTRATION", "open", "invite", "closed")
NUDGES = True  # tests that have no worker turn them off
REDIS_URL = env.redis("REDIS_URL")
WEB_PROCESSES = env.number("KARIBA_WEB_PROCESSES", 2, most=64)
WEB_THREADS = env.number("KARIBA_WEB_THREADS", 4, most=64)
METRICS_TOKEN = env.token("KARIBA_METRICS_TOKEN")
LOG_FORMAT = env.choice("KARIBA_LOG_FORMAT", "auto", "text", "json")
LOG_REQUESTS = env.switch("KARIBA_LOG_REQUESTS", default=False)
CONTACT_URL = env.url("KARIBA_CONTACT_URL", "https", "http")
TERMS_URL = env.url("KARIBA_TERMS_URL", "https", "http")
PRIVACY_URL = env.url("KARIBA_PRIVACY_URL", "https", "http")

# Django

DEBUG = False
SECRET_KEY = env.secret_key("KARIBA_SECRET_KEY", DATA_DIR / "secret-key")
DATABASES = {"default": env.database("DATABASE_URL", DATA_DIR / "kariba.sqlite3")}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "kariba_site.urls"
APPEND_SLASH = False
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("bg", "Български")]
LOCALE_PATHS = [Path(__file__).parent / "locale"]

_host = urlsplit(BASE_URL).hostname or "*"
ALLOWED_HOSTS = [f"[{_host}]" if ":" in _host else _host, "localhost", "127.0.0.1", "[::1]"]

INSTALLED_APPS = [
    "kariba_site",
    "kariba_site.streams",
    "kariba_site.web",
    "kariba_site.oauth",
    "kariba_site.users",
    "games",
    "games.notifications",
    "games.ratings",
    "games.chat",
    "games.analysis",
    "games.tournaments",
    "games.clubs",
    "kariba_site.moderation",
    "accounts",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.idp.oidc",
    "corsheaders",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "kariba_site.web.shell.policy.guard_pages",
    "kariba_site.api.middleware.allow_other_origins",
    "kariba_site.api.middleware.ignore_trailing_slash",
    "kariba_site.api.middleware.speak_callers_language",
    "kariba_site.api.middleware.check_host",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "kariba_site.web.shell.static_files.serve_hashed",
    "kariba_site.web.shell.compression.compress",
    "kariba_site.api.middleware.answer_api",  # all that follows is for pages
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "kariba_site.web.sending.middleware.SendOnce",
    "kariba_site.web.shell.middleware.Sessions",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "kariba_site.web.shell.middleware.Locale",
    "kariba_site.web.shell.middleware.Limits",
    "kariba_site.web.shell.middleware.RepeatedParameters",
    "django.contrib.messages.middleware.MessageMiddleware",
    "kariba_site.web.account.sanctions.Suspensions",
    "kariba_site.web.shell.middleware.Children",
    "allauth.account.middleware.AccountMiddleware",  # allauth does not start without it
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "kariba_site.web.shell.context.frame",
            ],
            "builtins": ["kariba_site.web.sending.keys"],
        },
    }
]

CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}

LOGIN_URL = "/login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"
SESSION_COOKIE_AGE = 90 * 24 * 3600
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BASE_URL.startswith("https:")
CSRF_FAILURE_VIEW = "kariba_site.web.shell.errors.stale_form"
CSRF_TRUSTED_ORIGINS = [BASE_URL] if BASE_URL else []  # a proxy may hide the scheme

if BASE_URL.startswith("https:"):
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(BASE_URL).netloc
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)/?$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
SILENCED_SYSTEM_CHECKS = ["security.W021"]  # only a domain's owner may ask browsers to preload it

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the packages, so there is nothing to collect
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "kariba_site.web.shell.static_files.Storage"},
}

AUTH_USER_MODEL = "accounts.User"
PASSWORD_HASHERS = ["accounts.auth.passwords.Argon2Hasher"]
MFA_TOTP_TOLERANCE = 1  # a phone's clock may be one step off
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "accounts.auth.passwords.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
    {"NAME": "accounts.auth.passwords.SimilarityValidator"},
    {"NAME": "accounts.auth.passwords.TypableValidator"},
]

_readable = LOG_FORMAT == "text" or (LOG_FORMAT == "auto" and sys.stderr and sys.stderr.isatty())
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {"()": f"kariba_site.ops.monitoring.logs.{'Lines' if _readable else 'Json'}"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "kariba_site.ops.monitoring.requests": {"level": "INFO" if LOG_REQUESTS else "WARNING"},
        "django.request": {"level": "ERROR"},  # a refused request is the client's business
    },
}

# Mail

_smtp = mail_server(env, "EMAIL_URL")
EMAIL_HOST, EMAIL_PORT, EMAIL_HOST_USER, EMAIL_HOST_PASSWORD, EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp
EMAIL_BACKEND = "accounts.lib.smtp.Backend" if EMAIL_HOST else "accounts.lib.mail.FolderBackend"
EMAIL_FILE_PATH = DATA_DIR / "mail"
DEFAULT_FROM_EMAIL = sender(env, "KARIBA_EMAIL_FROM", BASE_URL)

# The API

CORS_ALLOW_ALL_ORIGINS = True
CORS_URLS_REGEX = r"^/(api/|oauth/(token|revoke|register)$|\.well-known/)"
CORS_ALLOW_HEADERS = [
    *("accept", "accept-language", "authorization", "content-type"),
    *("idempotency-key", "if-none-match", "last-event-id", "x-request-id"),
]
CORS_EXPOSE_HEADERS = ["ETag", "Location", "Retry-After", "WWW-Authenticate", "X-Request-ID"]

IDP_OIDC_ADAPTER = "kariba_site.oauth.adapter.Adapter"
IDP_OIDC_DCR_REQUIRES_INITIAL_ACCESS_TOKEN = False
IDP_OIDC_REFRESH_TOKEN_EXPIRES_IN = 180 * 24 * 3600

REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "kariba_site.api.problems.answer_with_problem",
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Kariba",
    "VERSION": "1",
    "DESCRIPTION": (
        "Play the card game Kariba by turns. This project is unofficial.\n\n"
        "Register or log in, then send `Authorization: Bearer TOKEN`. Answers may gain fields, "
        "and their enums (`x-extensible-enum`) may gain values: ignore what you do not know. "
        "A request body is JSON of at most 64 KiB and 20 levels, and an unknown field in it is "
        "refused. Errors are problem documents (RFC 9457) with a stable `code`."
    ),
    "LICENSE": {"name": "MIT"},
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_PATCH": False,
    "ENABLE_LIST_MECHANICS_ON_NON_2XX": False,
    "POSTPROCESSING_HOOKS": [],
    "PATH_CONVERTER_OVERRIDES": {"uuid": {"type": "string"}},  # to a client, ids are opaque
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}
