"""Which files a proposal takes."""

import pytest

import syncd
from tests.proposals.proposing import BRANCH, A, B, list_refs

NOT_DEFINITIONS = [
    ".syncd.yaml",
    "hooks/a.yaml",
    "directives/a.sh",
    "../outside.yaml",
    "directives/../x.yaml",
    "",
    "directives/.git/a.yaml",
    "directives/secret.yaml",
    "directives/a.yaml/b.yaml",
    "directives/\n.yaml",
]


@pytest.fixture
def repo(repo, tmp_path):
    repo.commit({A: "description: A\n", ".gitignore": "secret.yaml\n"})
    (tmp_path / "outside.yaml").write_text("description: Out\n")
    return repo


def test_a_folder_stands_for_the_definitions_that_changed_in_it(repo):
    repo.commit({"directives/deep/c.yaml": "description: C\n"})
    repo.write({B: "description: B\n", "directives/deep/c.yaml": None})
    repo.write({"directives/run.sh": "", "paths/p.yaml": "x"})
    ran = repo.run("propose", "directives", "-m", "Add a")
    assert "leaves out directives/run.sh" in ran.err
    tree = repo.git("ls-tree", "-rt", "--name-only", BRANCH, "directives")
    assert tree.split() == ["directives", A, B]


def test_a_file_that_is_no_definition_is_refused(repo):
    for name in NOT_DEFINITIONS:
        assert repo.refused("propose", name, "-m", "M")["code"] == "not-a-definition", name
    assert list_refs(repo) == ["main"]


def test_text_for_a_file_that_is_no_definition_is_refused(repo):
    with syncd.open(repo.path) as opened:
        for name in NOT_DEFINITIONS:
            with pytest.raises(syncd.Refusal, match="cannot propose"):
                opened.propose({name: "description: X\n"}, "M")
    assert list_refs(repo) == ["main"]


def test_no_link_is_followed(repo, tmp_path):
    (repo.path / "directives/link.yaml").symlink_to(tmp_path / "outside.yaml")
    (repo.path / "directives/away").symlink_to(tmp_path)
    for name in ["directives/link.yaml", "directives/away/outside.yaml"]:
        assert repo.refused("propose", name, "-m", "M")["code"] == "not-a-definition", name
    assert list_refs(repo) == ["main"]


def test_a_file_that_never_existed_is_not_found(repo):
    assert repo.refused("propose", B, "-m", "M")["code"] == "not-found"
    assert list_refs(repo) == ["main"]
