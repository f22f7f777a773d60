"""Reading problem documents."""

from tests.support.api import refusal


def faults(response):
    """The codes of an `invalid` answer, by field."""
    assert refusal(response) == (400, "invalid")
    errors = response.json()["errors"]
    return {field: [fault["code"] for fault in errors[field]] for field in errors}
