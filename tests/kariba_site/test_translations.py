"""Every word that a player reads is in the catalogue, and is translated."""

import gettext
import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest
from django.conf import settings
from django.template.base import Lexer, TokenType

from tests.support.programs import need

ROOT = Path(__file__).parents[2]
PACKAGES = ("accounts", "games", "kariba_site")
LANGUAGES = [code for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
SAME_IN_ANY_LANGUAGE = re.compile(r"Kariba|API|English|Български")
NOT_FOR_READING = re.compile(r"{% block (body_class|stream) %}.*?{% endblock %}")
each_language = pytest.mark.parametrize("language", LANGUAGES)


def catalogue(language, suffix=".po"):
    return ROOT / "kariba_site" / "locale" / language / "LC_MESSAGES" / f"django{suffix}"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr


def entries(compiled):
    with compiled.open("rb") as file:
        found = gettext.GNUTranslations(file)._catalog
    return {key: text for key, text in found.items() if key != ""}


@pytest.fixture(scope="module")
def in_source(tmp_path_factory):
    """The strings as they are now. From a copy, since makemessages writes beside what it reads."""
    need("xgettext")
    folder = tmp_path_factory.mktemp("source")
    left_out = shutil.ignore_patterns("locale", "static", "__pycache__")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, folder / name, ignore=left_out)
    (folder / "locale").mkdir()
    env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    command = ("makemessages", "--locale", "en", "--keep-pot")
    run(sys.executable, "-m", "django", *command, cwd=folder, env=env)
    return folder / "locale" / "django.pot"


@each_language
def test_no_string_is_missing_untranslated_or_fuzzy(language, in_source):
    run(need("msgcmp"), "--no-fuzzy-matching", catalogue(language), in_source)


@each_language
def test_the_compiled_catalogue_is_up_to_date_and_its_formats_fit(language, tmp_path):
    run(need("msgfmt"), "--check", "-o", tmp_path / "fresh.mo", catalogue(language))
    assert entries(catalogue(language, ".mo")) == entries(tmp_path / "fresh.mo")


def placeholders_and_tags(text):
    return sorted(re.findall(r"%\(\w+\)[a-z]|</?[a-z][^>]*>", text))


@each_language
def test_a_translation_keeps_every_placeholder_and_tag(language):
    """msgfmt knows nothing of tags, and lets a plural form drop a placeholder."""
    for key, text in entries(catalogue(language, ".mo")).items():
        english, form = key if isinstance(key, tuple) else (key, 0)
        expected, found = placeholders_and_tags(english), placeholders_and_tags(text)
        if form == 0:
            assert found == expected, text
        else:  # the English singular may spell its number out
            assert set(found) >= set(expected), text


class Shown(HTMLParser):
    """Collects what a person would read or hear."""

    SPOKEN = ("alt", "aria-label", "aria-description", "aria-valuetext", "placeholder", "title")

    def __init__(self):
        super().__init__()
        self.texts, self.is_literal = [], False

    def handle_starttag(self, tag, attrs):
        self.is_literal = tag in ("code", "kbd") or ("translate", "no") in attrs
        if not self.is_literal:
            self.texts += [value for name, value in attrs if name in self.SPOKEN and value]

    def handle_endtag(self, tag):
        self.is_literal = False

    def handle_data(self, data):
        if not self.is_literal:
            self.texts.append(data)


def without_tags(template):
    is_inside = False
    for token in Lexer(NOT_FOR_READING.sub("", template)).tokenize():
        if token.token_type == TokenType.BLOCK:
            if found := re.match(r"(end)?(blocktrans|comment)", token.contents):
                is_inside = not found[1]
        elif token.token_type == TokenType.TEXT and not is_inside:
            yield token.contents


def unmarked(template):
    shown = Shown()
    shown.feed(" ".join(without_tags(template)))
    shown.close()
    texts = (SAME_IN_ANY_LANGUAGE.sub("", text).strip() for text in shown.texts)
    return [text for text in texts if re.search(r"[^\W\d_]{2}", text)]


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("<p>{% if won %}You won{% endif %}</p>", ["You won"]),
        ('<a aria-label="Next move" class="button">→</a>', ["Next move"]),
        ("{% blocktranslate %}Hello{% endblocktranslate %} again", ["again"]),
        ('<p title="{% translate "Deck" %}">{{ deck }} · Kariba <code>kariba serve</code></p>', []),
    ],
)
def test_words_outside_a_translation_tag_are_noticed(template, words):
    assert unmarked(template) == words


def test_no_template_for_players_has_words_outside_a_translation_tag():
    templates = [
        path
        for name in PACKAGES
        for path in (ROOT / name).glob("**/templates/**/*.*")
        if path.suffix in (".html", ".txt") and "panel" not in path.relative_to(ROOT).parts
    ]
    assert ROOT / "kariba_site/web/templates/web/base.html" in templates
    found = {str(path.relative_to(ROOT)): unmarked(path.read_text()) for path in templates}
    assert {path: words for path, words in found.items() if words} == {}
