"""Reading a query string, so that no value of a repeated parameter is silently dropped."""

from collections.abc import Container

from django.http import QueryDict
from django.utils.translation import gettext as _

from accounts.lib.errors import invalid


def flattened(parameters: QueryDict, lists: Container[str] = ()) -> dict[str, str]:
    """Gives one text for each parameter. The values of those in `lists` are joined by commas.

    Any other parameter is refused if it comes with different values.
    """
    for name, values in parameters.lists():
        if name not in lists and len(set(values)) > 1:
            raise invalid(name, "repeated", _("This parameter takes one value. It came twice."))
    return {name: ",".join(dict.fromkeys(values)) for name, values in parameters.lists()}
