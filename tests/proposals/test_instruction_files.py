"""Proposals of skills, Markdown and the other files that definitions are made of."""

import pytest

import syncd
from tests.proposals.proposing import BRANCH, list_refs, propose, refusal

SKILL = "skills/greet/SKILL.md"
HEAD = "---\nname: greet\ndescription: Greets people.\n---\n"


@pytest.fixture
def repo(repo):
    repo.commit(
        {
            ".syncd.yaml": {"format": 1, "include": ["rules/*.md", ".claude/skills"]},
            "directives/greet.yaml": "skill: skills/greet\n",
            "directives/style.yaml": "description: Style\ninstructions_file: docs/style.md\n",
            SKILL: HEAD + "Say hello.\n",
            "skills/greet/references/names.md": "Use first names.\n",
            "docs/style.md": "Be brief.\n",
            "rules/tests.md": "Write tests.\n",
            "README.md": "A shop.\n",
        }
    )
    return repo


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: HEAD + "Say hi.\n"},
        {"skills/greet/scripts/wave.sh": "echo hi\n"},
        {"skills/greet/references/names.md": None},
        {"docs/style.md": "Be kind.\n"},
        {"rules/new.md": "Name things well.\n"},
        {".claude/skills/wave/SKILL.md": HEAD.replace("greet", "wave") + "Wave.\n"},
        {"directives/new.yaml": "instructions_file: docs/new.md\n", "docs/new.md": "New.\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_file_that_a_definition_is_made_of_is_proposed(repo, files):
    assert sorted(propose(repo, files)["files"]) == sorted(files)


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "A stall.\n"},
        {"skills/unnamed/SKILL.md": HEAD},
        {"directives/new.yaml": "instructions_file: Makefile\n", "Makefile": "all:\n"},
        {
            "directives/new.yaml": "skill: .github\n",
            ".github/SKILL.md": HEAD,
            ".github/workflows/ci.yml": "on: push\n",
        },
    ],
    ids=lambda files: list(files)[-1],
)
def test_a_file_of_no_definition_is_refused(repo, files):
    assert refusal(repo, files) == "not-a-definition"
    assert list_refs(repo) == ["main"]


def test_a_skill_that_would_be_broken_is_refused(repo):
    assert refusal(repo, {SKILL: "No front matter.\n"}) == "invalid-proposal"


def test_a_folder_stands_for_the_changed_files_of_its_skill(repo):
    repo.write({SKILL: HEAD + "Say hi.\n", "skills/notes.txt": "Mine.\n"})
    assert repo.syncd("propose", "skills", "-m", "Add a")["files"] == [SKILL]


def test_a_skill_is_proposed_from_its_text(repo):
    with syncd.open(repo.path) as opened:
        opened.propose({SKILL: HEAD + "Say hi.\n"}, "Add a")
    assert repo.git("show", f"{BRANCH}:{SKILL}") == HEAD + "Say hi."
