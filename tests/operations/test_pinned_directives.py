import pytest

from tests.chains.building import chain, contract

SKILL = {
    "directives/ads.yaml": {"skill": "skills/ads"},
    "skills/ads/SKILL.md": "---\nname: ads\ndescription: Write ads.\n---\nRead tone.md.\n",
    "skills/ads/tone.md": "Plain.\n",
}
TONE = ("show", "directive:ads", "--file", "tone.md")


@pytest.mark.parametrize("at_head", [None, "description: [", "descriptoin: Ask"])
def test_the_directive_that_an_escalated_walk_offers_is_shown_once_head_has_lost_it(repo, at_head):
    directives = {
        f"directives/{name}.yaml": {"description": name.title()} for name in ("work", "ask")
    }
    repo.commit(
        directives | {"paths/p.yaml": {"steps": ["work"], "escalate_to": "ask", "max_retries": 0}}
    )
    repo.syncd("start", "p")
    repo.syncd("done", "work", "--outcome", "failure")
    repo.commit({"directives/ask.yaml": at_head})
    shown = repo.syncd("show", "ask")
    assert (shown["description"], shown["file"]) == ("Ask", "")
    assert "the walk of p is pinned to" in repo.run("show", "ask").err
    assert repo.refused("show", "helper:ask")["code"] == "not-found"
    repo.syncd("stop")
    assert repo.refused("show", "ask")["code"] == ("broken-definition" if at_head else "not-found")


def test_a_skills_files_are_served_to_a_walk_after_the_skill_is_removed(repo):
    repo.commit(SKILL | {"paths/p.yaml": {"steps": ["ads"]}})
    repo.syncd("start", "p")
    repo.commit(dict.fromkeys([*SKILL, "paths/p.yaml"]))
    assert repo.run(*TONE).out == "Plain.\n"
    assert repo.syncd("show", "ads")["definition"]["skill_files"] == ["tone.md"]
    assert "did you mean `tone.md`" in repo.refused("show", "ads", "--file", "tones.md")["hint"]


def test_only_the_worktree_that_holds_a_claim_gets_the_pinned_file_in_place_of_heads(repo):
    repo.commit(SKILL | chain(contract("a", directive="ads")))
    repo.syncd("claim", "c")
    repo.commit({"skills/ads/tone.md": "Loud.\n"})
    other = repo.worktree("other")
    assert (repo.run(*TONE).out, other.run(*TONE).out) == ("Plain.\n", "Loud.\n")
    assert (
        "the chain c is pinned to" in repo.run("show", "ads").err,
        other.run("show", "ads").err,
    ) == (True, "")
    other.commit(dict.fromkeys([*SKILL, "paths/c.yaml"]))
    assert other.run(*TONE).out == "Plain.\n"
    repo.syncd("stop", "--project", "c")
    assert other.refused(*TONE)["code"] == "not-found"
