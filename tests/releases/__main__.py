"""`python -m tests.releases freeze` keeps this version; `resume FOLDER` tries a kept one.

Either works on a scratch SQLite database of its own.
"""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

import django
from django.conf import settings

parser = ArgumentParser(description=__doc__)
parser.add_argument("action", choices=["freeze", "resume"])
parser.add_argument("folder", nargs="?", type=Path)
parser.add_argument("--replace", action="store_true", help="for a version not yet published")
options = parser.parse_args()

os.environ.pop("KARIBA_TEST_DATABASE_URL", None)
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
settings.SECRET_KEY = "the key of a frozen site, which guards nothing"
settings.PASSWORD_HASHERS = sys.modules["kariba_site.settings"].PASSWORD_HASHERS
django.setup()

from kariba_site import __version__  # noqa: E402
from tests.releases import promises, python_names, site  # noqa: E402

folder = options.folder or promises.HERE / __version__
if options.action == "resume":
    site.resume(folder)
elif folder in promises.RELEASES and not options.replace:
    parser.error(f"{__version__} is frozen already. Raise the version, or add --replace.")
else:
    site.freeze(folder)
    names = "".join(f"{line}\n" for line in python_names.offered())
    (python_names.FROZEN / f"{__version__}.txt").write_text(names)
