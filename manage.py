#!/usr/bin/env python3
"""The `kariba` command, for use in a checkout."""

from kariba_site.cli import main

if __name__ == "__main__":
    main()
