"""Reading a query string, so that no value of a repeated parameter is silently dropped."""

from collections.abc import Container, Sequence
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _

from accounts.lib.errors import Fault, Invalid


class Repeated(Invalid):
    def __init__(self, name: str) -> None:
        detail = _("The address may give only one value for “%(name)s”.") % {"name": name}
        super().__init__(Fault(name, "repeated", detail))


class StrictQuery(QueryDict):
    """A page's query. `getlist` gives all of a parameter's values, and `get` refuses to pick."""

    def __getitem__(self, name: str) -> Any:
        _require_one(name, self.getlist(name))
        return super().__getitem__(name)


def flattened(parameters: QueryDict, lists: Container[str] = ()) -> dict[str, str]:
    """Gives one text for each parameter. The values of those in `lists` are joined by commas.

    Any other parameter is refused if it comes with different values.
    """
    for name, values in parameters.lists():
        if name not in lists:
            _require_one(name, values)
    return {name: ",".join(dict.fromkeys(values)) for name, values in parameters.lists()}


def _require_one(name: str, values: Sequence[str]) -> None:
    if len(set(values)) > 1:
        raise Repeated(name)
