"""Home, the lists and the library."""

import re

import pytest

from tests.evals.suites import PATH_FILES
from tests.web.conftest import TOKEN


def list_rows(page):
    return re.findall(r'class="cover" href="[^"]*">([^<]*)', page)


def read_section(page, name):
    return re.search(rf'<section id="{name}">.*?</section>', page, re.DOTALL)[0]


@pytest.fixture
def walked(repo):
    """The project `busy` is active, `held` waits, and `over` has stopped."""
    repo.commit(PATH_FILES)
    for project in ("busy", "held", "over"):
        repo.syncd("start", "p", "--set", "ready=true", "--project", project)
    repo.syncd("done", "make", "--set", "more=false", "--project", "held")
    repo.syncd("stop", "--project", "over")


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("/", "syncd init --starter"),
        ("/paths", "paths/NAME.yaml"),
        ("/walks", "syncd start"),
        ("/suites", "syncd eval"),
        ("/library", "syncd import instructions"),
    ],
)
def test_an_empty_page_says_what_to_do(serve, bare_repo, path, advice):
    assert advice in serve(bare_repo).get(path)


def test_home_sorts_walks_by_what_they_need(ui, walked):
    page = ui.get("/")
    assert "p in held" in read_section(page, "waiting")
    assert re.findall(r"<p>(\w+) ·", read_section(page, "under-way")) == ["busy"]
    assert re.findall(r"<p>(\w+) ·", read_section(page, "ended")) == ["over"]


@pytest.mark.parametrize(
    ("query", "projects"),
    [
        ("", ["over", "held", "busy"]),
        ("path=p", ["over", "held", "busy"]),
        ("path=other", []),
        ("status=unfinished", ["held", "busy"]),
        ("status=waiting&path=p", ["held"]),
    ],
)
def test_walks_are_filtered(ui, walked, query, projects):
    assert re.findall(r"<p>(\w+) ·", ui.get(f"/walks?{query}")) == projects


def test_a_path_that_is_broken_is_listed_as_such(ui, repo):
    repo.commit({"paths/lost.yaml": "steps: [absent]\n"})
    page = ui.get("/paths")
    assert "Not served" in page
    assert list_rows(page) == ["lost"]


def test_a_suite_with_no_results_says_how_to_get_some(ui, repo):
    cases = [{"id": "a", "prompt": "a", "assertions": [{"contains": "a"}]}]
    repo.commit({"evals/s.yaml": {"subject": {"command": ["cat"]}, "cases": cases}})
    assert "syncd eval s" in ui.get("/suites")


def test_a_page_past_the_end_is_the_last(ui, repo):
    repo.commit({f"directives/d{number:02}.yaml": "description: D\n" for number in range(52)})
    assert list_rows(ui.get("/library?page=9")) == ["d50", "d51"]


def test_search_ranks_as_find_does(ui, repo):
    repo.commit(PATH_FILES | {"directives/pack.yaml": "description: Get ready to ship\n"})
    found = [match["name"] for match in repo.syncd("find", "ship")]
    assert len(found) > 1
    assert list_rows(ui.get("/library?q=ship")) == found


@pytest.mark.parametrize("text", ["%22", "*", "a+AND", "%00", "%ff"])
def test_any_text_can_be_searched_for(ui, text):
    response = ui.client.get(f"{ui.origin}/library?q={text}&token={TOKEN}")
    assert response.status_code in (200, 400)


def test_a_directive_has_its_text_its_users_and_its_history(ui, repo):
    repo.commit(PATH_FILES, "Add shipping")
    repo.commit({"directives/ship.yaml": "description: Ship\ninstructions: Tag it.\n"}, "Say how")
    page = ui.get("/directives/ship")
    assert "Tag it." in page
    assert f'href="/paths/p?token={TOKEN}"' in page
    assert page.index("Say how") < page.index("Add shipping")


@pytest.fixture
def skill(repo):
    repo.commit(
        {
            "directives/s.yaml": "skill: skills/s\n",
            "skills/s/SKILL.md": "---\nname: s\ndescription: A skill.\n---\nRead notes.md.\n",
            "skills/s/notes.md": "Mind the gap.\n",
        }
    )


def test_a_skills_file_is_shown(ui, skill):
    assert "Mind the gap." in ui.get("/directives/s/file?name=notes.md")


def test_a_file_outside_the_skill_is_not(ui, skill):
    assert "has no file" in ui.get("/directives/s/file?name=../../.syncd.yaml", status=404)


def test_a_misspelt_name_gets_a_suggestion(ui, repo):
    repo.commit(PATH_FILES)
    assert "ship" in ui.get("/directives/shipp", status=404).partition("shipp</code>")[2]


@pytest.mark.parametrize(
    ("path", "status"), [("/absent", 404), ("/walks?page=x", 400), ("/library?kind=x", 400)]
)
def test_a_bad_address_gets_a_page_that_explains(ui, path, status):
    assert 'id="refusal"' in ui.get(path, status=status)


def test_a_damaged_index_is_rebuilt(serve, repo, walked):
    for file in repo.path.glob(".git/syncd/index/*"):
        file.write_bytes(b"damaged" * 1000)
    assert "p in held" in serve(repo).get("/")
