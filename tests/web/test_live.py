"""Keys, forms and live updates, in Chromium."""

import pytest

from tests.evals.suites import PATH_FILES

GATED = {
    "directives/write.yaml": "description: Write\n",
    "paths/document.yaml": """
        steps:
          - directive: write
            deliverables: [GUIDE.md]
            acceptance_criteria: [{id: tone, description: Good., verification_method: manual}]
    """,
    "GUIDE.md": "Words.\n",
}


@pytest.fixture
def walk(repo):
    """The address of a walk that waits for a verdict."""
    repo.commit(GATED)
    repo.syncd("start", "document")
    repo.run("done", "write")
    return "/walks/" + repo.column("select id from walks")[0]


def approve(tab, reason):
    tab.locator("textarea").first.fill(reason)
    tab.get_by_role("button", name="Approve").click()


def read_action(tab):
    return tab.locator("form[method=post]").first.evaluate("form => form.action")


def test_question_mark_lists_the_keys(ui, visit):
    tab = visit(ui.url())
    tab.keyboard.press("?")
    assert "Go to Library" in tab.get_by_role("dialog").inner_text()


def test_keys_lead_from_home_through_search_to_a_directive(ui, repo, visit):
    repo.commit(PATH_FILES)
    tab = visit(ui.url())
    for typed in ("gl", "/ship\n", "j\n"):
        with tab.expect_navigation():
            tab.keyboard.type(typed)
    assert tab.locator("h1").inner_text() == "ship"


def test_a_commit_appears_and_leaves_focus_scroll_and_text_alone(ui, repo, visit):
    repo.commit({f"directives/d{number}.yaml": "description: D\n" for number in range(30)})
    tab = visit(ui.url("/library"))
    tab.keyboard.type("/half")
    tab.evaluate("scrollTo(0, 40)")
    repo.commit({"directives/fresh.yaml": "description: D\n"})
    tab.get_by_role("link", name="fresh").wait_for()
    assert tab.evaluate("[document.activeElement.value, scrollY]") == ["half", 40]


def test_a_record_appears_in_each_of_more_tabs_than_a_browser_has_connections(ui, repo, visit):
    repo.commit(GATED)
    context = visit(ui.url()).context
    for _ in range(6):
        context.new_page().goto(ui.url())
    repo.syncd("start", "document")
    for tab in context.pages:
        tab.bring_to_front()
        tab.locator("#under-way li").wait_for()
    assert len(context.pages) == 7


def test_text_for_a_decision_that_someone_else_made_is_kept(ui, repo, walk, visit):
    tab = visit(ui.url(walk))
    tab.locator("textarea").first.fill("A long thought")
    repo.syncd("resolve", "write", "--accept", "--reason", "Fine")
    assert "A long thought" in tab.get_by_role("alert").inner_text()


def test_a_refusal_appears_in_its_form(ui, walk, visit):
    tab = visit(ui.url(walk))
    approve(tab, " ")
    assert "reason" in tab.locator("form .refusal").inner_text()


def test_a_conversation_of_a_run_cannot_approve_here_either(ui, repo, walk, visit, monkeypatch):
    tab = visit(ui.url(walk))
    monkeypatch.setenv("SYNCD_RUN", ui.site.location.common_dir)
    approve(tab, "Mine is fine")
    assert "cannot decide for a person" in tab.locator("form .refusal").inner_text()


def test_a_form_works_without_the_script(ui, repo, walk, visit):
    tab = visit(ui.url(walk), java_script_enabled=False)
    with tab.expect_navigation():
        approve(tab, "Fine")
    assert repo.column("select status from walks") == ["completed"]


def test_a_form_that_is_too_large_or_no_text_is_refused(ui, walk, visit):
    action = read_action(visit(ui.url(walk)))
    bodies = (b"reason=" + b"x" * 2**20, b"reason=%ff")
    assert [ui.client.post(action, content=body).status_code for body in bodies] == [413, 400]


def test_a_page_says_when_the_server_has_gone(ui, visit):
    tab = visit(ui.url())
    ui.close()
    assert tab.locator("#live.off").inner_text() == "Offline"


def test_a_paths_page_follows_each_save(ui, repo, visit):
    repo.commit(GATED)
    tab = visit(ui.url("/paths/document?worktree=1"))
    for description in ("Saved once", "Saved a second time"):
        repo.write({"paths/document.yaml": {"description": description, "steps": ["write"]}})
        tab.get_by_text(description).wait_for()
