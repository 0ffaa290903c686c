import pytest

from tests.lsp.client import Refused

PATH = "paths/ship.yaml"
FILES = {
    "directives/build.yaml": "description: Build.\nproduces_state: {built: true}\n",
    "directives/test.yaml": "description: Test.\nrequires_state: name != '😀' and built\n",
    PATH: "steps:\n  - build\n  - {id: try, directive: test, next_on_failure: build}\n",
}
EVERYTHING = {"includeDeclaration": True}


@pytest.fixture(autouse=True)
def definitions(repo):
    repo.commit(FILES)


def describe(editor, uri, span):
    file = uri.removeprefix(editor.uri("") + "/")
    return f"{file}:{span['start']['line']}:{span['start']['character']}"


def list_places(editor, locations):
    return [describe(editor, location["uri"], location["range"]) for location in locations]


@pytest.mark.parametrize(
    ("file", "cursor", "places"),
    [
        (PATH, "- bu|ild", ["directives/build.yaml:0:0"]),
        (PATH, "failure: bu|ild", [f"{PATH}:1:4"]),
        ("directives/test.yaml", "and built|", ["directives/build.yaml:1:17"]),
        (PATH, "st|eps", []),
    ],
)
def test_a_name_leads_to_its_definition(editor, file, cursor, places):
    assert list_places(editor, editor.ask("definition", file, cursor)) == places


def test_references_to_a_key_count_columns_as_the_editor_does(editor):
    found = editor.ask("references", "directives/build.yaml", "bu|ilt", context=EVERYTHING)
    assert list_places(editor, found) == ["directives/build.yaml:1:17", "directives/test.yaml:1:33"]


def test_references_follow_unsaved_text(editor):
    def find_uses():
        context = {"includeDeclaration": False}
        found = editor.ask("references", "directives/test.yaml", "descr", context=context)
        return list_places(editor, found)

    assert find_uses() == [f"{PATH}:2:25"]
    editor.type(PATH, "steps: [test]\n")
    assert find_uses() == [f"{PATH}:0:8"]


def test_the_outline_has_the_steps(editor):
    assert [symbol["name"] for symbol in editor.ask("documentSymbol", PATH)] == ["build", "try"]


def test_half_typed_text_has_no_definition(editor):
    editor.type(PATH, "steps: [build, {")
    assert editor.ask("definition", PATH, "bu|ild") == []


def test_a_rename_offers_the_name_under_the_cursor(editor):
    assert editor.ask("prepareRename", PATH, "id: t|ry")["placeholder"] == "try"


def test_a_rename_edits_unsaved_text_before_it_moves_the_file(editor):
    editor.type(PATH, "# New.\r\nsteps: [build]\r\n")
    edit, move = editor.ask("rename", PATH, "bu|ild", newName="make")["documentChanges"]
    (change,) = edit["edits"]
    assert describe(editor, edit["textDocument"]["uri"], change["range"]) == f"{PATH}:1:8"
    assert (change["newText"], move["newUri"]) == ("make", editor.uri("directives/make.yaml"))


def test_a_taken_name_is_refused(editor):
    with pytest.raises(Refused, match="already a directive `test`"):
        editor.ask("rename", PATH, "- bu|ild", newName="test")


def test_unsaved_text_that_cannot_be_parsed_stops_a_rename(editor):
    editor.type(PATH, "steps: [build")
    with pytest.raises(Refused, match="cannot be read"):
        editor.ask("rename", "directives/build.yaml", "descr", newName="make")
