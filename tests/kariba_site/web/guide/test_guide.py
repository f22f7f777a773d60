import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from django.contrib.staticfiles import finders

POLICIES = ["terms", "privacy"]


@pytest.fixture
def folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return tmp_path


def test_the_front_page_leads_a_visitor_to_a_first_match(browse):
    assert 'href="/signup?next=/first-match">Play now' in browse().get("/").text


def test_a_visitor_reads_the_rules_with_examples_drawn_in_cards(browse):
    figures = re.findall(r"<figure.*?</figure>", browse().get("/rules").text, re.DOTALL)
    piles = [re.findall(r'"heap" role="img" aria-label="(.*?)"', each) for each in figures]
    assert piles == [
        ["1 mouse", "4 meerkats", "1 ostrich", "2 ostriches", "4 meerkats"],
        ["4 meerkats", "1 ostrich", "1 ostrich"],
        ["3 meerkats", "2 elephants", "1 meerkat"],
        ["2 mice", "2 rhinos", "1 elephant", "1 mouse", "1 elephant"],
    ]
    assert [re.search(r'"gain">(.*?)<', each)[1] for each in figures] == ["+4", "0", "0", "+1"]
    assert [each.count('class="card ') for each in figures] == [12, 6, 6, 7]


def test_the_sprite_is_small_and_draws_eight_animals_without_styles():
    sprite = Path(finders.find("web/animals.svg")).read_bytes()
    names = [symbol.get("id") for symbol in ElementTree.fromstring(sprite)]
    assert names == [f"a{number}" for number in range(1, 9)]
    assert b"style" not in sprite
    assert len(sprite) < 20_000


@pytest.mark.parametrize(("name", "words"), [("terms", "Play kindly"), ("privacy", "What we keep")])
def test_an_operators_file_replaces_our_text_and_stays_text(browse, folder, name, words):
    assert words in browse().get(f"/{name}").text
    (folder / f"{name}.txt").write_text("Наши <b>{{ 1 }}</b>\n\nhttps://a.example", "utf-8-sig")
    page = browse().get(f"/{name}").text
    assert "<p>Наши &lt;b&gt;{{ 1 }}&lt;/b&gt;</p>" in page
    assert '<a href="https://a.example"' in page
    assert words not in page


@pytest.mark.parametrize(("language", "words"), [("bg", "За българи"), ("en", "For the rest")])
def test_a_file_in_the_readers_language_comes_first(browse, folder, language, words):
    (folder / "terms.txt").write_text("For the rest")
    (folder / "terms.bg.txt").write_text("За българи", "utf-8")
    assert words in browse().get("/terms", headers={"Accept-Language": language}).text


def test_a_file_that_cannot_be_read_is_named_in_the_log(browse, folder, caplog):
    (folder / "terms.txt").write_text("Условия", "cp1251")
    assert browse().get("/terms").status_code == 503
    assert "terms.txt cannot be read as UTF-8" in caplog.text


@pytest.mark.parametrize("name", POLICIES)
def test_an_operators_link_is_followed_unless_it_is_this_very_page(browse, settings, name):
    setattr(settings, f"{name.upper()}_URL", "https://kariba.example/legal")
    assert browse().get(f"/{name}")["Location"] == "https://kariba.example/legal"
    setattr(settings, f"{name.upper()}_URL", f"http://testserver/{name}")
    assert browse().get(f"/{name}").status_code == 200


def test_the_small_print_says_whom_to_contact(browse, settings):
    settings.CONTACT_URL = "https://kariba.example/contact"
    assert f'href="{settings.CONTACT_URL}"' in browse().get("/privacy").text
