"""A directive that names a skill, which is read where it lies."""

import pytest

SHOW_TONE = ("show", "ads", "--file", "references/tone.md")


@pytest.fixture(autouse=True)
def skill(repo):
    repo.commit(
        {
            "directives/ads.yaml": "skill: skills/ads\n",
            "paths/p.yaml": "steps: [ads]\n",
            "skills/ads/SKILL.md": """
                ---
                name: ads
                description: Use when: ads are wanted
                ---

                Write ads.
            """,
            "skills/ads/references/tone.md": "Plain.\n",
            "skills/ads/evals/evals.json": "[]",
        }
    )


def test_a_skill_is_served_as_a_directive(repo):
    assert repo.syncd("start")["directive"] == {
        "name": "ads",
        "description": "Use when: ads are wanted",
        "instructions": "Write ads.\n",
        "skill": "skills/ads",
        "skill_files": ["references/tone.md"],
        "skill_folder": str(repo.path / "skills/ads"),
    }


def test_only_a_skills_own_files_are_shown(repo):
    repo.syncd("start")
    assert repo.run(*SHOW_TONE).out == "Plain.\n"
    assert repo.refused("show", "ads", "--file", "../../.syncd.yaml")["code"] == "not-found"


def test_a_change_to_a_skills_evals_leaves_a_walk_current(repo):
    repo.syncd("start")
    repo.commit({"skills/ads/evals/evals.json": "[1]"})
    assert not repo.syncd("next")["outdated"]


def test_a_walk_keeps_the_skills_files_as_they_were_at_its_start(repo):
    repo.syncd("start")
    repo.commit({"skills/ads/references/tone.md": "Loud.\n"})
    assert repo.run(*SHOW_TONE).out == "Plain.\n"
    assert repo.run(*SHOW_TONE, "--project", "other").out == "Loud.\n"
    assert repo.syncd("next")["outdated"]
