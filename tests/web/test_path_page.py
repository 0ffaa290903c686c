"""The page of a path."""

import re

from tests.chains.building import chain, contract
from tests.triggers import building as triggers
from tests.web.walking import MARKUP, find_link, finish, read_text, start

NEEDY = {"directives/ship.yaml": {"description": "Ship", "requires_state": "tested == true"}}


def list_corners(page):
    return re.findall(r'<g class="corner">.*?<text[^>]*>([^<]*)', page)


def test_the_graph_counts_the_walks_at_a_step(repo, ui):
    start(repo, ["d"])
    repo.syncd("start", "p", "--project", "other")
    assert list_corners(ui.get("/paths/p")) == ["2 walks here"]


def test_a_step_shows_how_often_it_fails(repo, ui):
    start(repo, ["d"])
    finish(repo, "d", "--outcome", "failure")
    finish(repo, "d")
    assert "2 visits · 50% fail · median" in ui.get("/paths/p")


def test_a_step_links_to_its_directive(repo, ui):
    start(repo, [{"id": "first", "directive": "d"}])
    assert find_link(ui.get("/paths/p"), "/directives/").startswith("/directives/d?")


def test_a_counterexample_in_the_work_tree_is_numbered_in_order(repo, ui):
    start(repo, ["d"])
    repo.write(NEEDY | {"paths/p.yaml": {"steps": ["d", "ship"]}})
    page = ui.get("/paths/p?worktree=1")
    assert list_corners(page) == ["1", "2"]
    assert page.count('class="arrow traced"') == 1


def test_the_committed_path_points_to_the_work_trees_errors(repo, ui):
    start(repo, ["d"])
    repo.write(NEEDY | {"paths/p.yaml": {"steps": ["d", "ship"]}})
    assert "Work tree 1 error" in read_text(ui.get("/paths/p"))


def test_a_committed_counterexample_goes_through_a_call(repo, ui):
    start(repo, ["d"])
    repo.commit(NEEDY | {"paths/outer.yaml": {"steps": ["d", {"path": "p"}, "ship"]}})
    page = ui.get("/paths/outer")
    assert list_corners(page) == ["1", "2", "3"]
    assert page.count('class="arrow traced"') == 3


def test_a_path_that_does_not_parse_shows_its_error(repo, ui):
    repo.write({"paths/p.yaml": "steps: [d\n"})
    assert "paths/p.yaml:" in ui.get("/paths/p")


def test_the_walks_of_a_removed_path_are_still_listed(repo, ui):
    walk = start(repo, ["d"])
    repo.commit({"paths/p.yaml": None})
    assert walk in ui.get("/paths/p")


def test_a_condition_stays_text_in_the_graph(repo, ui):
    start(repo, [{"directive": "d", "waits_for": f"word == '{MARKUP}'"}])
    page = ui.get("/paths/p")
    assert MARKUP in read_text(page)
    assert MARKUP not in page


def test_a_chain_is_led_to_its_own_page(repo, ui):
    repo.commit(chain(contract("a")))
    assert ui.client.get(ui.url("/paths/c")).headers["location"].startswith("/chains/c?")


def test_a_path_that_calls_a_faulty_one_is_not_called_proved(repo, ui):
    repo.commit(NEEDY | {"paths/p.yaml": "steps: [ship]\n", "paths/o.yaml": "steps: [{path: p}]\n"})
    assert "It calls p , which has errors" in read_text(ui.get("/paths/o"))


def test_an_edit_to_a_directive_shows_in_the_paths_proof(repo, ui):
    start(repo, ["d"])
    repo.write({"directives/d.yaml": NEEDY["directives/ship.yaml"]})
    assert "Work tree 1 error" in read_text(ui.get("/paths/p"))


def test_a_firing_is_drawn_as_a_path(repo, ui):
    files = triggers.helper("act", command=["true"]) | triggers.directive(triggers.MANUAL, "act")
    triggers.activate(repo, files)
    repo.syncd("fire", "d")
    page = ui.get("/paths/d")
    assert "1 visit" in page
    assert "Walk of d" in ui.get(find_link(page, "/walks/"))
