"""A symbolic link that leaves the repository is refused, and what it points at is never opened."""

import os
import shutil
import sys

import pytest

DEFINITIONS = {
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
LINKS = {
    ".syncd.yaml": "relative",
    "directives/plain.yaml": "absolute",
    "directives/more": "relative",
    "directives": "absolute",
    "texts/filed.md": "relative",
    "texts": "absolute",
    "skills/one/SKILL.md": "relative",
    "skills/one/notes.txt": "absolute",
    "skills/one": "relative",
    "data/cases.yaml": "absolute",
    "data": "relative",
}


@pytest.fixture(scope="session")
def open_logs():
    """Lists, to each of which every opened file is added. Python cannot remove an audit hook."""
    logs = []

    def log_open(event, arguments):
        if event == "open" and not isinstance(arguments[0], int):
            for log in logs:
                log.append(os.path.realpath(os.fsdecode(arguments[0])))

    sys.addaudithook(log_open)
    return logs


@pytest.fixture
def opened_files(open_logs):
    files = []
    open_logs.append(files)
    yield files
    open_logs.clear()


@pytest.mark.parametrize("path", LINKS)
def test_a_link_out_of_the_repository_is_refused_unread(repo, tmp_path, opened_files, path):
    repo.commit(DEFINITIONS)
    assert repo.diagnostics() == []
    link = repo.path / path
    target = tmp_path / "outside"
    shutil.move(link, target)
    link.symlink_to(target if LINKS[path] == "absolute" else os.path.relpath(target, link.parent))
    opened_files.clear()

    in_work_tree = repo.diagnostics()
    repo.run("eval")
    if path == ".syncd.yaml":
        repo.run("init", "--starter", "--no-hooks", "--no-editor")
    repo.git("add", "-A")
    staged = repo.diagnostics("--staged")
    repo.commit()
    committed = repo.diagnostics("--rev", "HEAD")

    assert in_work_tree == staged == committed
    messages = "\n".join(diagnostic["message"] for diagnostic in in_work_tree)
    assert "out of the repository" in messages or "link to a folder" in messages
    assert opened_files
    assert [file for file in opened_files if file.startswith(str(target))] == []
