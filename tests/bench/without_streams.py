"""The `kariba` command with nothing in front of the bridge, to compare with."""

import sys
from types import SimpleNamespace

from kariba_site.cli import main

if __name__ == "__main__":
    sys.modules["kariba_site.streams.app"] = SimpleNamespace(Streams=lambda bridge: bridge)
    sys.exit(main())
