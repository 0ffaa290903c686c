import pytest

from tests.lsp.shop import SHOP, list_codes, list_marked_files, wait_for_diagnostics
from tests.operations.libraries.team import RELEASE, TEAM
from tests.repos import Repo

IDLE_BUILD = "description: Build it.\n"
OPTIONAL_BUILD = "description: Make.\nsteps:\n  - {directive: build, required: false}\n"


@pytest.fixture(autouse=True)
def files(repo):
    repo.commit(SHOP)


@pytest.fixture
def library(repo, tmp_path):
    team = Repo.create(tmp_path / "team")
    team.commit(TEAM)
    repo.syncd("library", "add", team.path, "--as", "team")
    repo.commit(RELEASE)


def test_a_diagnostic_marks_the_word_and_gives_the_hint(editor):
    editor.type("paths/make.yaml", "\ufeff{description: 😀, steps: [biuld]}\r\n")
    assert wait_for_diagnostics(editor, "paths/make.yaml") == [
        {
            "range": {"start": {"line": 0, "character": 27}, "end": {"line": 0, "character": 32}},
            "message": "there is no directive `biuld`\nhelp: did you mean `build`?",
            "severity": 1,
            "code": "unknown-reference",
            "source": "syncd",
        }
    ]


def test_an_unsaved_directive_updates_a_path_that_is_not_open(editor):
    editor.type("directives/build.yaml", IDLE_BUILD)
    assert wait_for_diagnostics(editor, "paths/release.yaml")[0]["code"] == "unmet-requirement"


def test_closing_without_saving_clears_what_the_edit_caused(editor):
    editor.type("paths/make.yaml")
    editor.type("directives/build.yaml", IDLE_BUILD)
    assert list_marked_files(editor) == ["paths/release.yaml"]
    editor.close_file("directives/build.yaml")
    assert list_marked_files(editor) == []


def test_a_trace_leads_into_the_called_path(editor):
    editor.type("paths/make.yaml", OPTIONAL_BUILD)
    (diagnostic,) = editor.diagnostics("paths/release.yaml")
    places = [
        (each["location"]["uri"], each["location"]["range"]["start"]["line"])
        for each in diagnostic["relatedInformation"]
    ]
    assert places == [(editor.uri("paths/make.yaml"), 2), (editor.uri("paths/release.yaml"), 3)]


def test_a_trace_follows_lines_that_move(editor):
    editor.type("paths/make.yaml", OPTIONAL_BUILD)
    editor.settle()
    editor.type("paths/make.yaml", "# A note.\n" + OPTIONAL_BUILD)
    first = editor.diagnostics("paths/release.yaml")[0]["relatedInformation"][0]
    assert first["location"]["range"]["start"]["line"] == 3


def test_a_half_typed_directive_leaves_the_findings_of_its_users(editor):
    editor.type("directives/build.yaml", IDLE_BUILD)
    editor.type("directives/build.yaml", IDLE_BUILD + "produces_state: {")
    assert list_marked_files(editor) == ["directives/build.yaml", "paths/release.yaml"]


def test_a_half_typed_configuration_keeps_its_libraries(editor, library):
    editor.type(".syncd.yaml", "format: 1\nlibraries: {")
    assert list_marked_files(editor) == [".syncd.yaml"]


def test_an_edit_to_a_library_is_reported_in_its_file(editor, repo, library):
    file = str(next(repo.path.glob("libraries/**/directives/*.yaml")).relative_to(repo.path))
    editor.type(file, (repo.path / file).read_text() + "# Mine.\n")
    assert "library-edited" in list_codes(editor, file)


def test_an_unsaved_configuration_moves_the_definitions(editor):
    editor.type(".syncd.yaml", "format: 1\nignore: [directives/ship.yaml]\n")
    assert list_codes(editor, "paths/release.yaml") == ["unknown-reference"]


def test_an_unsaved_skill_is_checked(editor, repo):
    skill = "---\nname: pack\ndescription: Pack it.\n---\nPack.\n"
    repo.commit({"directives/pack.yaml": "skill: pack\n", "pack/SKILL.md": skill})
    editor.type("pack/SKILL.md", skill + "See [more](more.md).\n")
    assert list_codes(editor, "pack/SKILL.md") == ["dead-link"]


def test_a_file_of_cases_is_never_taken_for_a_suite(editor, repo):
    suite = "subject: {command: [cat]}\ncases_file: evals/cases.yaml\n"
    cases = "- {id: hi, prompt: Hi, assertions: [{contains: Hi}]}\n"
    repo.commit({"evals/echo.yaml": suite, "evals/cases.yaml": cases})
    editor.type("evals/cases.yaml")
    editor.settle()
    editor.type("evals/cases.yaml", cases + "# A note.\n")
    editor.settle()
    assert not any(notice["params"]["diagnostics"] for notice in editor.notices)
    editor.type("evals/cases.yaml", cases + "- {")
    assert list_marked_files(editor) == ["evals/cases.yaml"]
