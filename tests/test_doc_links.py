"""The documentation's links and paths lead somewhere."""

import re

import pytest

from tests.support.server import ROOT

PAGES = sorted(path for path in ROOT.glob("docs/**/*.md") if "node_modules" not in path.parts)
each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *PAGES], ids=lambda path: path.name
)


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors_in(page):
    """Each heading as GitHub turns it into an anchor."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links_in(page):
    for link in re.findall(r"\]\(([^):]+)\)", prose_of(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            yield link


@each_page
def test_links_lead_to_files_and_headings_that_exist(page):
    assert list(broken_links_in(page)) == []


@each_page
def test_the_source_files_that_it_names_exist(page):
    paths = re.findall(r"`((?:accounts|games|kariba_site|tests)/[a-z0-9_/.]+)`", prose_of(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# It's `so`\n```\n# code\n```\n[1](#its-so) [2](a.md#code) [3](#no) [4](b.md)")
    assert list(broken_links_in(page)) == ["a.md#code", "#no", "b.md"]
