"""A skill's step says where its files are."""

import shutil

import pytest

from tests.chains.building import chain, contract


def define_skill(repo, body="Run ${CLAUDE_SKILL_DIR}/go.sh", folder="tools/deep/lint"):
    files = {
        f"{folder}/SKILL.md": f"---\ndescription: Lint.\n---\n{body}",
        f"{folder}/go.sh": "true\n",
        "directives/lint.yaml": {"skill": folder},
        "directives/a.yaml": "description: A\n",
        "paths/p.yaml": "steps: [lint]\n",
        "paths/q.yaml": "steps: [a, lint]\n",
    }
    repo.commit(files | chain(contract("k", directive="lint")))


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize(
    "commands",
    [
        ["start p"],
        ["start p", "next"],
        ["start q", "done a"],
        ["claim c"],
        ["next --from lint"],
        ["show lint"],
    ],
)
def test_each_reply_with_a_skill_names_its_folder(repo, commands, as_json):
    define_skill(repo, "Run go.sh")
    replies = [repo.run(*as_json, *command.split()).out for command in commands]
    assert f"{repo.path}/tools/deep/lint" in replies[-1]


def test_the_folder_is_that_of_the_agents_worktree(repo):
    define_skill(repo)
    other = repo.worktree("other")
    directive = other.syncd("start", "p")["directive"]
    assert directive["skill_folder"] == f"{other.path}/tools/deep/lint"


@pytest.mark.parametrize(
    ("placeholder", "folder"),
    [
        ("${CLAUDE_SKILL_DIR}", "/plug/skills/lint"),
        ("$CLAUDE_SKILL_DIR", "/plug/skills/lint"),
        ("${CLAUDE_SKILL_DIR:-.}", "/plug/skills/lint"),
        ("{baseDir}", "/plug/skills/lint"),
        ("${CLAUDE_PLUGIN_ROOT}", "/plug"),
        ("${CLAUDE_PROJECT_DIR}", ""),
    ],
)
def test_a_placeholder_becomes_its_folder(repo, placeholder, folder):
    define_skill(repo, f"Run {placeholder}/go.sh", "plug/skills/lint")
    expected = f"Run {repo.path}{folder}/go.sh"
    assert repo.syncd("start", "p")["directive"]["instructions"] == expected
    assert repo.syncd("show", "lint")["definition"]["instructions"] == expected


def test_a_plugin_is_known_by_its_manifest(repo):
    repo.write({"tools/.claude-plugin/plugin.json": "{}"})
    define_skill(repo, "${CLAUDE_PLUGIN_ROOT}")
    assert repo.syncd("start", "p")["directive"]["instructions"] == f"{repo.path}/tools"


def test_other_variables_are_left_as_they_are(repo):
    body = "$CLAUDE_SKILL_DIRS ${baseDir} {{baseDir}} $HOME $ARGUMENTS ${CLAUDE_PLUGIN_ROOT}"
    define_skill(repo, body)
    assert repo.syncd("start", "p")["directive"]["instructions"] == body


def test_a_folder_that_has_gone_is_a_warning(repo):
    define_skill(repo)
    repo.syncd("start", "p")
    shutil.rmtree(repo.path / "tools")
    assert "has no tools/deep/lint" in repo.syncd("next")["warnings"][0]
