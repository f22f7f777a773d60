"""Every word that a player reads is in the catalogue, and is translated."""

import gettext
import os
import re
import shutil
import subprocess
import sys
from datetime import timedelta
from html.parser import HTMLParser
from pathlib import Path

import pytest
from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.template.base import Lexer, TokenType
from django.urls import get_resolver
from django.utils import timezone, translation
from django.utils.timesince import timeuntil

from accounts.lib import send_errors
from accounts.models import User
from kariba_site.web.forms import Form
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


def left_in_english(language, say):
    """Gives what `say` words alike in English and in the language, or with English words in it."""
    with translation.override("en"):
        english = [str(each) for each in say()]
    with translation.override(language):
        theirs = [str(each) for each in say()]
    assert english

    def words(text):
        return set(re.findall(r"[a-z]{4,}", re.sub(r"%\(\w+\)", "", text)))

    pairs = zip(english, theirs, strict=True)
    return [text for source, text in pairs if words(source) & words(text) or source == text]


def forms_like(base):
    return [each for child in base.__subclasses__() for each in (child, *forms_like(child))]


def refusals_of_fields():
    """Gives what Django says for each field of each page's form, with its validators."""
    assert get_resolver().url_patterns  # which imports every form
    fields = [field for form in forms_like(Form) for field in form.base_fields.values()]
    assert any(isinstance(field, forms.EmailField) for field in fields)
    for field in fields:
        yield from field.error_messages.values()
        for validator in field.validators:
            text = getattr(validator, "message", "")
            if hasattr(validator, "limit_value"):  # its message may depend on the number
                text %= {"limit_value": validator.limit_value, "show_value": 2}
            if text:
                yield text


def refusals_of_passwords():
    user = User(username="anastasia", email="stamenova@mail.example")
    found = []
    for password in ("123", "anastasia1", user.email, "a good phrase\0"):
        with pytest.raises(ValidationError) as refused:
            validate_password(password, user)
        found += refused.value.error_list
    assert len({each.code for each in found}) == len(settings.AUTH_PASSWORD_VALIDATORS)
    return [text for each in found for text in each]


def times_left():
    now = timezone.now()
    spans = (timedelta(minutes=n) for n in (1, 2, 61, 122, 1440, 2880, 10080, 20160, 10**5, 10**6))
    return [timeuntil(now + span, now) for span in spans]


def stored_failures():
    """Every reason that 0.1.0 could store for a webhook's delivery, as it stored them."""
    stored = (
        "The address answered with status 502.",
        "The address answered with status 301. Redirects are not followed.",
        "The last attempt was cut short.",
        "Something went wrong on this server.",
        "The message is too large.",
        "No answer came in time.",
        "No secure connection could be made. Check the certificate.",
        "No connection could be made.",
        "The answer was cut off, too large, or not HTTP.",
        "The host's name could not be found.",
        "The address is not on the public internet.",
        "The address may not hold a user name or password.",
    )
    return map(send_errors.translated, stored)


@each_language
@pytest.mark.parametrize(
    "say", [refusals_of_fields, refusals_of_passwords, times_left, stored_failures]
)
def test_what_libraries_say_and_what_is_stored_is_translated(language, say):
    assert left_in_english(language, say) == []


def test_a_stored_reason_keeps_its_status_and_an_unknown_one_stays_as_it_is():
    with translation.override("bg"):
        assert "502" in send_errors.translated("The address answered with status 502.")
        assert [send_errors.translated(each) for each in ("", "100% odd")] == ["", "100% odd"]
