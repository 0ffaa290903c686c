"""A symbolic link that leaves the repository is refused, and what it points at is never opened."""

import os
import shutil
import sys

import pytest

LIBRARY = {
    "directives/plain.yaml": "description: Plain\n",
    "directives/filed.yaml": "description: Filed\ninstructions_file: texts/filed.md\n",
    "directives/skilled.yaml": "skill: skills/one\n",
    "directives/more/other.yaml": "description: Other\n",
    "texts/filed.md": "Text\n",
    "skills/one/SKILL.md": "---\ndescription: One\n---\nText\n",
    "skills/one/notes.txt": "Notes\n",
    "paths/p.yaml": "steps: [plain]\n",
    "evals/s.yaml": "subject: {path: p}\ncases_file: data/cases.yaml\n",
    "data/cases.yaml": "- {id: a, assertions: [{ends: completed}]}\n",
}
LINKED = [
    ".syncd.yaml",
    "directives/plain.yaml",
    "directives/more",
    "directives",
    "texts/filed.md",
    "texts",
]
LINKED += ["skills/one/SKILL.md", "skills/one/notes.txt", "skills/one", "data/cases.yaml", "data"]
_listeners = []


@pytest.fixture(scope="session")
def audited():
    """Python has no way to remove this again."""
    sys.addaudithook(
        lambda event, given: event == "open" and [listen(given[0]) for listen in _listeners]
    )


@pytest.fixture
def opened(audited):
    files = []
    _listeners.append(
        lambda file: isinstance(file, int) or files.append(os.path.realpath(os.fsdecode(file)))
    )
    yield files
    _listeners.clear()


@pytest.mark.parametrize("linked", LINKED)
def test_a_link_out_of_the_repository_is_refused_and_not_read(repo, tmp_path, opened, linked):
    repo.commit(LIBRARY)
    assert repo.diagnostics() == []
    link, target = repo.path / linked, tmp_path / "outside"
    shutil.move(link, target)
    link.symlink_to(target if LINKED.index(linked) % 2 else os.path.relpath(target, link.parent))
    opened.clear()
    found = [repo.diagnostics()]
    for command in (["eval"], ["init", "--starter", "--no-hooks", "--no-editor"])[
        : 1 + (linked == ".syncd.yaml")
    ]:
        repo.run(*command)
    repo.git("add", "-A")
    found.append(repo.diagnostics("--staged"))
    repo.commit()
    found.append(repo.diagnostics("--rev", "HEAD"))
    assert found[0] == found[1] == found[2]
    assert any(
        "out of the repository" in one["message"] or "link to a folder" in one["message"]
        for one in found[0]
    )
    assert opened and not [file for file in opened if file.startswith(str(target))]
