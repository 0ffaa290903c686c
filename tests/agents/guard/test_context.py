import pytest

from tests.agents.guard.talk import Talk, words


def request(*texts):
    return {"messages": [{"role": "user", "content": text} for text in texts]}


def test_with_no_walk_it_gives_the_paths_that_apply(talk):
    assert "Paths that apply:\n  fix\n" in words(talk.start())


def test_it_gives_the_files_that_need_a_walk(talk):
    assert "src/**: a walk of fix" in words(talk.start())


def test_in_a_walk_it_gives_the_current_step(talk, shop):
    shop.reach_green()
    assert "green: Mend.\n\nMay change: src/" in words(talk.start(source="compact"))


def test_it_gives_the_step_of_the_project_that_the_conversation_named(talk, shop):
    shop.syncd("start", "fix", "--project", "cart")
    talk.call_next(project="cart")
    assert "syncd done red --project cart" in words(talk.start(source="compact"))


def test_it_gives_the_contract_that_the_worktree_holds(talk, claimed):
    assert "It adds up." in words(talk.start())


def test_with_no_path_or_rule_it_says_nothing(repo):
    assert Talk(repo).start() == {}


def test_a_long_step_is_cut_to_what_clients_take(talk, shop):
    shop.commit({"directives/edit.yaml": {"description": "Edit.", "instructions": "é" * 20_000}})
    shop.syncd("start", "other")
    context = talk.start()["hookSpecificOutput"]["additionalContext"]
    assert len(context.encode()) <= 8_000 and context.endswith("`syncd next` gives all of it.]")


def test_it_has_no_colours_or_other_escapes(talk, shop):
    shop.commit({"directives/edit.yaml": 'description: "A\\e[2J"'})
    shop.syncd("start", "other")
    assert "\x1b" not in words(talk.start())


def test_under_a_run_only_a_compaction_needs_it(talk, assign):
    assign()
    assert [bool(talk.start(source=source)) for source in ("startup", "compact")] == [False, True]


@pytest.mark.parametrize(
    ("client", "event"),
    [("copilot", "preCompact"), ("cursor", "preCompact"), ("vscode", "PreCompact")],
)
def test_after_a_compaction_it_comes_once_with_a_tools_result(shop, client, event):
    talk = Talk(shop, client)
    before = talk.after_tool()
    talk.send(event)
    assert list(map(bool, [before, talk.after_tool(), talk.after_tool()])) == [False, True, False]


def test_gemini_gets_it_once_for_each_new_summary(shop):
    talk = Talk(shop, "gemini")
    thanks = "Got it. Thanks for the additional context!"
    given = []
    for texts in [("Mend it.", "I will."), ("One.", thanks), ("One.", thanks), ("Two.", thanks)]:
        talk.send("BeforeModel", llm_request=request(*texts))
        given.append(bool(talk.after_tool()))
    assert given == [False, True, False, True]
