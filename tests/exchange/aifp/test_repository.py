import errno

import pytest

from syncd.base import files
from tests.exchange.aifp.samples import directive, flow, helper, link


@pytest.fixture
def linked(importing):
    importing.save(
        "directives.json", [directive("a", type="fp"), directive("b", parent_directive="a")]
    )
    importing.save(
        "flows.json",
        [flow("a", "b", "k", "true"), flow("*", "b", "x", "true"), flow("*", "b", "y", "2")],
    )
    importing.save("helpers.json", [helper("h", link("a", sequence_order=1))])
    return importing


@pytest.mark.parametrize("source", [".", "flows.json", "helpers.json"])
def test_importing_again_changes_nothing(linked, source):
    linked.run()
    before = linked.snapshot()
    result = linked.run(linked.folder / source)
    assert (result["written"], result["kept"], result["problems"]) == ([], [], [])
    assert linked.snapshot() == before


def test_a_moved_file_with_comments_is_still_the_same_definition(linked):
    linked.run()
    text = (linked.repo.path / "directives/fp/a.yaml").read_text()
    linked.repo.write({"directives/fp/a.yaml": None, "directives/mine/a.yml": "# Mine\n" + text})
    assert "directives/mine/a.yml" in linked.run()["unchanged"]


def test_a_deleted_file_comes_back_and_the_files_that_name_it_count_as_unchanged(linked):
    linked.run()
    linked.repo.write({"directives/fp/a.yaml": None})
    result = linked.run()
    assert (result["written"], result["kept"]) == (["directives/fp/a.yaml"], [])


def test_a_different_definition_of_the_same_name_is_kept_and_reported(linked):
    linked.repo.commit(
        {".syncd.yaml": "format: 1\n", "directives/own/a.yaml": "description: Mine.\n"}
    )
    result = linked.run()
    assert result["kept"] == ["directives/own/a.yaml"]
    assert linked.read("a") == {"description": "Mine."}
    assert linked.read("b")["parent"] == "a"
    assert "\n  directives/own/a.yaml\n" in linked.repo.run("import", "aifp", linked.folder).out


def test_links_that_belong_in_an_existing_file_are_reported(linked):
    linked.run(linked.folder / "directives.json")
    result = linked.run(linked.folder / "flows.json", linked.folder / "helpers.json", code=1)
    assert ["never changes" in problem["message"] for problem in result["problems"]] == [True] * 4
    assert linked.read("h")["metadata"] == {"used_by_directives": [link("a", sequence_order=1)]}


def test_a_core_directive_is_not_linked_to_a_user_directive(importing):
    importing.repo.commit(
        {".syncd.yaml": "format: 1\n", "directives/user/a.yaml": "description: Mine.\n"}
    )
    result = importing.run(
        directives=[directive("b", parent_directive="a")], flows=[flow("b", "a")], code=1
    )
    assert ["is a user directive" in problem["message"] for problem in result["problems"]] == [
        True
    ] * 2


def test_a_parent_cycle_through_an_existing_directive_is_cut(importing):
    importing.repo.commit(
        {".syncd.yaml": "format: 1\n", "directives/a.yaml": "description: Mine.\nparent: b\n"}
    )
    importing.run(directives=[directive("b", parent_directive="a")], code=1)
    assert importing.read("b")["metadata"] == {"parent_directive": "a"}


def test_files_go_under_the_configured_root(importing):
    importing.repo.commit({".syncd.yaml": "format: 1\nroot: agent\n"})
    assert importing.run(directives=[directive("a")])["written"] == ["agent/directives/a.yaml"]


@pytest.mark.parametrize(
    ("group", "folder"),
    [
        ("../../x", "x/"),
        ("User", ""),
        ("helpers", ""),
        ("..", ""),
        ("build", ""),
        ("skipped", ""),
        ("linked", ""),
    ],
)
def test_a_type_cannot_steer_a_file_to_where_it_would_not_be_a_directive(importing, group, folder):
    repo = importing.repo
    config = "format: 1\nignore: [skipped/, linked]\n"
    repo.write(
        {".syncd.yaml": config, ".gitignore": "build/\n", "src/x": "", "directives/.keep": ""}
    )
    (repo.path / "directives/linked").symlink_to("../src")
    assert importing.run(directives=[directive("a", type=group)])["written"] == [
        f"directives/{folder}a.yaml"
    ]


def test_a_file_that_git_would_ignore_is_reported_and_nothing_refers_to_it(importing):
    importing.repo.write({".gitignore": "secret*\n"})
    result = importing.run(
        directives=[directive("secrets"), directive("a", parent_directive="secrets")], code=1
    )
    assert "directives/secrets.yaml is ignored" in result["problems"][0]["message"]
    assert result["written"] == [".syncd.yaml", "directives/a.yaml"]


def test_a_full_disk_leaves_no_half_import(linked, monkeypatch):
    create = files.create

    def create_until_full(file, content):
        if file.endswith("h.yaml"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return create(file, content)

    monkeypatch.setattr(files, "create", create_until_full)
    assert linked.run(code=3)["error"]["code"] == "io-error"
    assert list(linked.repo.path.glob("directives/**/*.yaml")) == []
