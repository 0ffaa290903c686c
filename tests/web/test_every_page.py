"""What must hold of every page. Each is found by its links, in a repository full of markup."""

import re

import pytest

from tests.web.activity import add_activity, crawl, find_pattern, list_first_links, list_patterns
from tests.web.conftest import TOKEN

MARKUP = '"></textarea><x-text onclick=alert(1)>{{ 7 * 7 }}\u202e' + "long" * 30


@pytest.fixture
def pages(ui, repo):
    add_activity(repo, text=MARKUP)
    refs = repo.git("for-each-ref")
    links = [f"{link}token={TOKEN}" for link in list_first_links(repo)]
    found = dict(crawl(ui.client, ui.origin, links, most_of_a_view=2))
    assert (repo.git("for-each-ref"), repo.git("status", "--porcelain")) == (refs, "")
    return found


def test_every_link_leads_to_a_page_that_keeps_text_as_text(pages):
    assert set(list_patterns()) == set(map(find_pattern, pages))
    assert [link for link, response in pages.items() if response.status_code != 200] == []
    unsafe = re.compile(r"<x-text|\u202e|<[^<>]* style=|<style|<script>")
    for link, response in pages.items():
        is_plain_text = response.headers["content-type"].startswith("text/plain")
        assert is_plain_text or not unsafe.search(response.text), link


def test_no_page_is_wider_than_a_narrow_window(ui, pages, visit):
    tab = visit(ui.url(), viewport={"width": 360, "height": 700})
    too_wide = []
    for link in {find_pattern(link): link for link in pages}.values():
        tab.goto(ui.origin + link)
        if tab.evaluate("document.documentElement.scrollWidth") > 360:
            too_wide.append(link)
    assert too_wide == []
