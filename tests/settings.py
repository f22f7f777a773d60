"""The real settings, in a scratch data folder and untouched by the developer's own."""

import atexit
import contextlib
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="kariba-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)

_outside = dict(os.environ)
for _name in _outside:
    if _name.startswith("KARIBA_") or _name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
        del os.environ[_name]
os.environ["KARIBA_DATA_DIR"] = _scratch
os.environ["KARIBA_BASE_URL"] = "http://testserver"
os.environ["KARIBA_COMMAND_STATEMENT_SECONDS"] = "120"  # not an hour
os.environ["DATABASE_URL"] = _outside.get("KARIBA_TEST_DATABASE_URL", "")

with contextlib.chdir(_scratch):  # away from any .env file
    from kariba_site.settings import *  # noqa: F403
    from kariba_site.settings import DATABASES

os.environ.clear()
os.environ.update(_outside)

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would begin by listing every static file
NUDGES = False
