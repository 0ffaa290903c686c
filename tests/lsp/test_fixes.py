import pytest

from tests.lsp.shop import SHOP, list_marked_files

MAKE = "paths/make.yaml"
RELEASE = "paths/release.yaml"
BUILD = "directives/build.yaml"
SHIP = "directives/ship.yaml"


@pytest.fixture(autouse=True)
def files(repo):
    repo.commit(SHOP)


def list_fixes(editor, file):
    diagnostic = editor.diagnostics(file)[0]
    context = {"diagnostics": [diagnostic]}
    return editor.ask("codeAction", file, range=diagnostic["range"], context=context)


def apply_edit(text, edit):
    lines = text.splitlines(keepends=True)
    start, end = (
        len("".join(lines[: place["line"]])) + place["character"]
        for place in (edit["range"]["start"], edit["range"]["end"])
    )
    return text[:start] + edit["newText"] + text[end:]


BRANCH = "steps:\n  - directive: build\n    branches: [{when: built, next: end}]\n"
# The file that is typed in, the one with the diagnostic, the text, and what the fix changes in it.
FIXES = {
    "name": (MAKE, MAKE, "steps: ['biuld'] # biuld\n", "'biuld'", "'build'"),
    "key": (BUILD, BUILD, SHOP[BUILD].replace("produces", "produce"), "produce", "produces"),
    "synonym": (MAKE, MAKE, BRANCH.replace("when", "if"), "if", "when"),
    "step": (MAKE, MAKE, BRANCH.replace("end", "ennd"), "ennd", "end"),
    "required key": (SHIP, RELEASE, SHOP[SHIP].replace("built", "biult"), "biult", "built"),
    "optional step in a call": (
        MAKE,
        RELEASE,
        "steps:\r\n  - directive: build # First.\r\n    required: false\r\n",
        "    required: false\r\n",
        "",
    ),
    "own name": (BUILD, BUILD, "name: build\n" + SHOP[BUILD], "name: build\n", ""),
    "quoted number": (MAKE, MAKE, "max_retries: '2'\nsteps: [build]\n", "'2'", "2"),
    "yes": (MAKE, MAKE, "steps: [{directive: build, required: yes}]\n", "yes", "true"),
    "unreachable step": (
        MAKE,
        MAKE,
        "steps:\n  - {directive: build, next_on_success: end}\n  - ship\n",
        "  - ship\n",
        "",
    ),
    "configuration": (".syncd.yaml", ".syncd.yaml", "format: 1\nignor: []\n", "ignor", "ignore"),
}


@pytest.mark.parametrize("kind", FIXES)
def test_a_fix_changes_only_the_mistake_and_mends_it(editor, kind):
    file, marked, text, old, new = FIXES[kind]
    editor.type(file, text)
    (fix,) = list_fixes(editor, marked)
    (edit,) = fix["edit"]["changes"][editor.uri(file)]
    editor.type(file, apply_edit(text, edit))
    assert editor.texts[file] == text.replace(old, new)
    assert list_marked_files(editor) == []


def test_a_state_key_is_mended_inside_its_condition(editor):
    text = BRANCH.replace("built", "not biult")
    editor.type(MAKE, text)
    (fix,) = list_fixes(editor, MAKE)
    assert "when: not built," in apply_edit(text, *fix["edit"]["changes"][editor.uri(MAKE)])


def test_a_missing_directive_is_created(editor):
    editor.type(MAKE, "steps: [build, announce]\n")
    (fix,) = list_fixes(editor, MAKE)
    creation, filling = fix["edit"]["documentChanges"]
    assert creation["uri"] == editor.uri("directives/announce.yaml")
    editor.type("directives/announce.yaml", filling["edits"][0]["newText"])
    assert list_marked_files(editor) == []


def test_no_fix_writes_a_key_twice(editor):
    editor.type(BUILD, SHOP[BUILD] + "descripton: Again.\n")
    assert list_fixes(editor, BUILD) == []
