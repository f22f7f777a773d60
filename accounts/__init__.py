"""People: their accounts, how they sign in, and the parts that the other packages build on."""

import kariba_site  # noqa: F401 (it makes the released import paths work)
