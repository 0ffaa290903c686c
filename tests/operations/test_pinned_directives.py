import pytest

from tests.chains.building import chain, contract

SKILL = {
    "directives/ads.yaml": {"skill": "skills/ads"},
    "skills/ads/SKILL.md": "---\nname: ads\ndescription: Write ads.\n---\nRead tone.md.\n",
    "skills/ads/tone.md": "Plain.\n",
}
SHOW_TONE = ("show", "directive:ads", "--file", "tone.md")
LOSSES = [None, "description: [", "descriptoin: Ask"]


def escalate_then_lose_ask(repo, at_head):
    """Escalate a walk to the directive `ask`, and then remove or break that at HEAD."""
    repo.commit(
        {
            "directives/work.yaml": {"description": "Work"},
            "directives/ask.yaml": {"description": "Ask"},
            "paths/p.yaml": {"steps": ["work"], "escalate_to": "ask", "max_retries": 0},
        }
    )
    repo.syncd("start", "p")
    repo.syncd("done", "work", "--outcome", "failure")
    repo.commit({"directives/ask.yaml": at_head})


@pytest.mark.parametrize("at_head", LOSSES)
def test_a_walks_directive_is_shown_once_head_has_lost_it(repo, at_head):
    escalate_then_lose_ask(repo, at_head)
    shown = repo.syncd("show", "ask")
    assert shown["description"] == "Ask"
    assert shown["file"] == ""
    assert "the walk of p is pinned to" in repo.run("show", "ask").err


@pytest.mark.parametrize("at_head", LOSSES)
def test_a_pinned_directive_does_not_stand_for_another_kind(repo, at_head):
    escalate_then_lose_ask(repo, at_head)
    assert repo.refused("show", "helper:ask")["code"] == "not-found"


@pytest.mark.parametrize("at_head", LOSSES)
def test_a_walk_that_has_ended_pins_nothing(repo, at_head):
    escalate_then_lose_ask(repo, at_head)
    repo.syncd("stop")
    assert repo.refused("show", "ask")["code"] == ("broken-definition" if at_head else "not-found")


@pytest.fixture
def removed_skill(repo):
    repo.commit(SKILL | {"paths/p.yaml": {"steps": ["ads"]}})
    repo.syncd("start", "p")
    repo.commit(dict.fromkeys([*SKILL, "paths/p.yaml"]))
    return repo


def test_a_walk_still_gets_the_files_of_a_removed_skill(removed_skill):
    assert removed_skill.run(*SHOW_TONE).out == "Plain.\n"
    assert removed_skill.syncd("show", "ads")["definition"]["skill_files"] == ["tone.md"]


def test_a_misspelt_file_of_a_removed_skill_gets_a_suggestion(removed_skill):
    hint = removed_skill.refused("show", "ads", "--file", "tones.md")["hint"]
    assert "did you mean `tone.md`" in hint


@pytest.fixture
def other(repo):
    """A second worktree. The first claimed a contract, and its skill has changed since."""
    repo.commit(SKILL | chain(contract("a", directive="ads")))
    repo.syncd("claim", "c")
    repo.commit({"skills/ads/tone.md": "Loud.\n"})
    return repo.worktree("other")


def test_the_worktree_with_the_claim_gets_the_pinned_file(repo, other):
    assert repo.run(*SHOW_TONE).out == "Plain.\n"
    assert "the chain c is pinned to" in repo.run("show", "ads").err


def test_a_worktree_without_a_claim_gets_heads_file(other):
    assert other.run(*SHOW_TONE).out == "Loud.\n"
    assert other.run("show", "ads").err == ""


def test_a_chain_serves_a_removed_skill_to_any_worktree_until_it_is_stopped(repo, other):
    other.commit(dict.fromkeys([*SKILL, "paths/c.yaml"]))
    assert other.run(*SHOW_TONE).out == "Plain.\n"
    repo.syncd("stop", "--project", "c")
    assert other.refused(*SHOW_TONE)["code"] == "not-found"
