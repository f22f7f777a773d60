"""The Python that a release offers: its public names, and the arguments that each one takes.

A line is `module:name`, `module:function(a, b=, *, c)` or `module:Class.method(self)`.
"""

import ast
import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from tests.support.server import ROOT

FROZEN = Path(__file__).parent / "python"
# See "Python for outside use" in docs/architecture.md. The list of 0.1.0 holds much more.
FOR_OUTSIDE_USE = re.compile(
    r"games\.(engine|bots)(\..*)?|.*\.models|kariba_site\.(asgi|celery|cli|settings)"
)


def offered():
    for module, path in _modules():
        yield module
        for name in _defined_in(ast.parse(path.read_text())):
            value = getattr(import_module(module), name)
            if not isinstance(value, TypeVar):
                yield from _lines(f"{module}:{name}", value)


def fault_in(line):
    """How today's code fails someone who uses what `line` offered, or None."""
    path, _, arguments = line.removesuffix(")").partition("(")
    try:
        value = pkgutil.resolve_name(path if ":" in path else f"{path}:")
    except (ImportError, AttributeError) as error:
        return f"{path} is gone: {error}"
    if line.endswith(")") and not _takes(inspect.signature(value), arguments):
        return f"{line} now takes ({_arguments_of(value)})"
    return None


def _modules():
    for package in ("accounts", "games", "kariba_site"):
        for path in sorted(ROOT.glob(f"{package}/**/*.py")):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            module = module.removesuffix(".__init__")
            if FOR_OUTSIDE_USE.fullmatch(module):
                yield module, path


def _defined_in(tree):
    for node in tree.body:
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        parts = (part for target in targets for part in getattr(target, "elts", [target]))
        names = [part.id for part in parts if isinstance(part, ast.Name)]
        for name in [node.name] if hasattr(node, "name") else names:
            if not name.startswith("_") and name not in ("logger", "urlpatterns"):
                yield name


def _lines(path, value):
    if inspect.isfunction(value) or inspect.ismethod(value):
        yield f"{path}({_arguments_of(value)})"
    elif inspect.isclass(value) and path.startswith(f"{value.__module__}:"):
        made_by_us = {"__init__", "_fields"} & vars(value).keys()
        yield f"{path}({_arguments_of(value)})" if made_by_us else path
        [tree] = ast.parse(inspect.getsource(value)).body if _has_source(value) else [None]
        for node in tree.body if tree else ():
            if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
                yield from _lines(f"{path}.{node.name}", getattr(value, node.name))
    else:
        yield path


def _has_source(kind):
    try:
        return not inspect.getsource(kind).startswith(" ")
    except OSError:
        return False


def _arguments_of(function):
    words, parameters = [], inspect.signature(function).parameters.values()
    for each in parameters:
        if each.kind == each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        words.append(stars + each.name + ("" if each.default is each.empty else "="))
    if unnamed := sum(each.kind == each.POSITIONAL_ONLY for each in parameters):
        words.insert(unnamed, "/")
    return ", ".join(words)


def _takes(signature, arguments):
    """Whether every call that fitted `arguments` fits `signature`, and means the same."""
    words = [word for word in arguments.split(", ") if word]
    unnamed = words[: words.index("/")] if "/" in words else []
    words = [word for word in words if word != "/"]
    stars = next((place for place, word in enumerate(words) if word[0] == "*"), len(words))
    by_place = [word.rstrip("=") for word in words[:stars]]
    named = [word for word in words[len(unnamed) :] if word[0] != "*"]
    needed = [word for word in unnamed if not word.endswith("=")]
    kinds = {each.kind for each in signature.parameters.values()}
    wanted = {
        inspect.Parameter.VAR_KEYWORD if word.startswith("**") else inspect.Parameter.VAR_POSITIONAL
        for word in words
        if word[0] == "*" and word != "*"
    }
    try:
        signature.bind_partial(*by_place)
        signature.bind(*unnamed, **{word.rstrip("="): 0 for word in named})
        signature.bind(*needed, **{word: 0 for word in named if not word.endswith("=")})
    except TypeError:
        return False
    return list(signature.parameters)[:stars] == by_place and wanted <= kinds
