"""No error lacks a translation. `test_translations` checks whatever is marked for one."""

import ast
import re

import pytest
from django.urls import get_resolver
from rest_framework import exceptions, serializers

from accounts.lib.api.serializers import Body, QueryString
from games.engine.errors import RuleError
from tests.kariba_site.test_translations import PACKAGES, ROOT, each_language, left_in_english

# Each way to make an error, and the place of the argument that holds its words.
ERRORS = {"Refusal": 1, "refusal": 1, "invalid": 2, "Fault": 2, "ErrorDetail": 0}
ERRORS |= dict.fromkeys(["ValidationError", "BadAddress"], 0)
ERRORS |= {kind.__name__: 0 for kind in RuleError.__subclasses__()}
MARKS = {"_", "gettext", "gettext_lazy", "gettext_noop", "ngettext", "pgettext", "npgettext"}
# The staff share one language, and so do the schema's examples and the metrics. A request whose
# head cannot be read names no language, and OAuth allows only ASCII in an error (RFC 6749, 5.2).
IN_ENGLISH = re.compile(
    r"moderation/(panel/|cleanups/)"
    r"|moderation/(cases|reset_links|rulings|sanctions|site_tools|staff|tournaments)\.py"
    r"|ops/|lib/api/openapi\.py|server/protocol\.py|oauth/registration\.py"
)


def name_of(call):
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def values_named(name, scope):
    """What a variable of this name is set to, or what a function of this name returns."""
    for node in ast.walk(scope):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr):
            targets = getattr(node, "targets", None) or [node.target]
            if node.value and any(getattr(each, "id", "") == name for each in targets):
                yield node.value
        elif isinstance(node, ast.FunctionDef) and node.name == name:
            yield from (n.value for n in ast.walk(node) if isinstance(n, ast.Return) and n.value)


def unmarked(node, scopes, followed=()):
    """Yields the phrases that can reach an expression without passing through the catalogue."""
    if isinstance(node, ast.Call) and name_of(node) in MARKS:
        return
    if isinstance(node, ast.Constant) and re.search(r"\w \w|^[A-Z][a-z]+[ .]", str(node.value)):
        yield node.value
    if isinstance(node, ast.Name) and node.id not in followed:
        found = next(filter(None, (list(values_named(node.id, each)) for each in scopes)), [])
        for value in found:
            yield from unmarked(value, scopes, (*followed, node.id))
    for child in ast.iter_child_nodes(node):
        yield from unmarked(child, scopes, followed)


def unmarked_errors(source):
    module, found = ast.parse(source), set()
    for scope in module.body:
        for call in (node for node in ast.walk(scope) if isinstance(node, ast.Call)):
            place = ERRORS.get(name_of(call))
            if name_of(call) == "__init__" and "Refusal" in ast.unparse(scope).partition(":")[0]:
                place = 1
            if place is not None:
                named = [each.value for each in call.keywords if each.arg in ("detail", "message")]
                for words in (*call.args[place : place + 1], *named):
                    found.update(unmarked(words, [scope, module]))
    return sorted(found)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("raise Refusal('forbidden', 'Not yours.')", ["Not yours."]),
        ("def f(n):\n why = f'Only {n}'\n raise invalid('a', 'b', why)", ["Only "]),
        ("def why():\n return 'No way.'\nraise IllegalMove(why())", ["No way."]),
        ("class No(Refusal):\n def f(s):\n  super().__init__('a', 'No way.')", ["No way."]),
        ("raise invalid('a', 'b', _('Only %(n)d.') % {'n': 2})", []),
    ],
)
def test_words_outside_the_catalogue_are_noticed(source, words):
    assert unmarked_errors(source) == words


def test_every_error_that_a_player_can_meet_is_in_the_catalogue():
    paths = [path for name in PACKAGES for path in (ROOT / name).rglob("*.py")]
    found = {
        name: unmarked_errors(path.read_text())
        for path in paths
        if not IN_ENGLISH.search(name := path.relative_to(ROOT).as_posix())
    }
    assert "games/engine/game.py" in found
    assert {name: words for name, words in found.items() if words} == {}


def kinds_of(base):
    return [each for child in base.__subclasses__() for each in (child, *kinds_of(child))]


def fields_in(field):
    yield field
    inner = field.fields.values() if isinstance(field, serializers.Serializer) else []
    for each in (*inner, *filter(None, [getattr(field, "child", None)])):
        yield from fields_in(each)


def refusals_of_serializers():
    """Gives all that DRF can say about any field of any request."""
    assert get_resolver().url_patterns  # which imports every serializer
    kinds = (*kinds_of(Body), *kinds_of(QueryString))
    fields = [field for kind in kinds for field in fields_in(kind())]
    texts = [text for field in fields for text in field.error_messages.values()]
    texts += [getattr(each, "message", "") for field in fields for each in field.validators]
    texts += [exceptions.MethodNotAllowed.default_detail]
    return [re.sub(r"{[\w:]+}|true|false|null", "", str(text)) for text in texts if text]


@each_language
def test_what_serializers_say_is_translated(language):
    assert left_in_english(language, refusals_of_serializers) == []
