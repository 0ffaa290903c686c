"""Seeded edits to the starter library, served in this process so that each stage can be seen."""

import json
import random
import shutil

import pytest
from lsprotocol import types

from syncd.base.errors import SyncdError
from syncd.lsp.feature import Request
from syncd.lsp.features import FEATURES
from syncd.lsp.workspaces import Workspaces
from tests.repos import PROJECT

SETUP = "paths/project_setup_path.yaml"
EXTRAS = {
    ".syncd.yaml": "format: 1\ninclude: [AGENTS.md, docs/*.md]\nignore: [paths/old.yaml]\n",
    ".syncd/run-test.sh": "true\n",
    "AGENTS.md": "# Rules\n\nRead [the notes](docs/notes.md).\nKeep it short.\n",
    "docs/notes.md": "# Notes\n\nTest first.\n",
    "directives/my_notes.yaml": "instructions_file: docs/notes.md\n",
    "paths/read.yaml": "description: Read.\nsteps:\n  - agents\n  - my_notes\n",
    "evals/echo.yaml": "subject: {command: [cat]}\ncases_file: evals/cases.yaml\n",
    "evals/cases.yaml": "- id: hi\n  prompt: Hi\n  assertions:\n    - contains: Hi\n",
}


class Session:
    def __init__(self, repo):
        self.repo = repo
        self.published = {}
        self.workspaces = Workspaces(self._take, pytest.fail)
        self.workspaces.add_folder(repo.path.as_uri())
        self.workspaces.settle()
        self._version = 0

    def uri(self, file):
        return (self.repo.path / file).as_uri()

    def type(self, file, text):
        self._version += 1
        self.workspaces.set_text(self.uri(file), text, self._version)
        self.workspaces.catch_up(must_stop=bool)

    def list_shown(self):
        return sorted(
            (uri, each.range.start.line + 1, each.range.start.character + 1, each.code, line)
            for uri, diagnostics in self.published.items()
            for each in diagnostics
            for line in each.message.split("\n")
            if not line.startswith(("start: ", "trace: "))
        )

    def list_checked(self):
        return sorted(
            (self.uri(each["file"]), each["line"], each["column"], each["code"], line)
            for each in json.loads(self.repo.run("check", "--json").out)["diagnostics"]
            for line in f"{each['message']}\nhelp: {each['hint']}".split("\n")
        )

    def _take(self, message):
        self.published[message.uri] = message.diagnostics


@pytest.fixture
def session(repo):
    for folder in ("directives", "paths", "evals"):
        shutil.copytree(PROJECT / folder, repo.path / folder)
    repo.commit(EXTRAS)
    session = Session(repo)
    assert not session.list_shown(), str(session.list_shown())
    return session


def spoil(text, chance):
    lines = text.splitlines(keepends=True) or [""]
    at = chance.randrange(len(lines))
    cut = chance.randrange(len(lines[at]) + 1)
    typo = lines[at][:cut] + "x" + lines[at][cut:]
    lines[at] = chance.choice(["", lines[at] * 2, typo, typo, lines[at][:cut] + "\n"])
    return "".join(lines)


@pytest.mark.parametrize("seed", range(3))
def test_saved_text_has_the_diagnostics_of_check(session, repo, seed):
    chance = random.Random(seed)
    files = [*repo.git("ls-files").split(), *EXTRAS]
    originals = {file: (repo.path / file).read_text() for file in files}
    compared = 0
    for _ in range(8):
        for file in chance.sample(files, 4):
            text = spoil(originals[file], chance)
            action = chance.choice(["type", "type", "type", "write", "delete"])
            if action == "type":
                session.type(file, text)
            else:
                session.workspaces.close_file(session.uri(file))
            repo.write({file: text.encode()})
            if action == "delete" and file != ".syncd.yaml":
                repo.write({file: None})
        if chance.random() < 0.3:
            repo.commit()
        session.workspaces.settle()
        assert session.list_shown() == session.list_checked()
        compared += len(session.list_shown())
    assert compared


def test_what_follows_a_keystroke_is_what_the_whole_check_finds(session, repo):
    chance = random.Random(0)
    files = repo.git("ls-files", "directives/*.yaml", "paths/*.yaml", "evals/*s.yaml").split()
    for file in [*chance.sample(files, 30), *["paths/read.yaml", "paths/fix_bug.yaml"] * 8]:
        session.type(file, spoil((repo.path / file).read_text(), chance))
        at_once = session.list_shown()
        session.workspaces.settle()
        assert at_once == session.list_shown()
        session.workspaces.close_file(session.uri(file))
        session.workspaces.settle()


def ask_everything(session, file):
    """Send each request at the end of a file. Only a refusal may be raised."""
    workspace, _ = session.workspaces.find_file(session.uri(file))
    text = workspace.read_text(file)
    request = Request(workspace, file, text, types.ClientCapabilities())
    document = types.TextDocumentIdentifier(session.uri(file))
    end = text.to_position(len(text.text))
    shown = session.published.get(document.uri, [])
    extras = {
        types.TEXT_DOCUMENT_CODE_ACTION: {
            "range": text.to_range(0, len(text.text)),
            "context": types.CodeActionContext(shown),
        },
        types.TEXT_DOCUMENT_REFERENCES: {"position": end, "context": types.ReferenceContext(True)},
        types.TEXT_DOCUMENT_RENAME: {"position": end, "new_name": "renamed"},
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: {},
    }
    for method, answer, _ in FEATURES:
        build_params = types.METHOD_TO_TYPES[method][2]
        params = build_params(text_document=document, **extras.get(method, {"position": end}))
        try:
            answer(request, params)
        except SyncdError as refusal:
            assert refusal.message


@pytest.mark.parametrize(
    "file",
    [SETUP, "directives/recovery/verify_recovery.yaml", "evals/echo.yaml", ".syncd.yaml"],
)
def test_every_prefix_is_served_and_a_broken_one_marks_only_itself(session, repo, file):
    # Some requests read every definition, so only one path is kept, with what it uses.
    workspace, _ = session.workspaces.find_file(session.uri(file))
    kept = {file, *EXTRAS, *(entry.file for entry in workspace.load_part([SETUP]).entries)}
    repo.commit(dict.fromkeys(set(repo.git("ls-files").split()) - kept))
    session.workspaces.settle()
    before = session.list_shown()
    whole = (repo.path / file).read_text()
    for length in range(len(whole) + 1):
        others = [each for each in session.list_shown() if each[0] != session.uri(file)]
        session.type(file, whole[:length])
        ask_everything(session, file)
        if workspace.half_typed:
            assert [each for each in session.list_shown() if each[0] != session.uri(file)] == others
    session.workspaces.settle()
    assert session.list_shown() == before
