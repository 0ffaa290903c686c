import errno

import pytest

from syncd.base import files
from tests.exchange.aifp.samples import directive, flow, helper, link


@pytest.fixture
def with_sources(importer):
    """An importer whose source has directives, flows and helpers, in a file each."""
    directives = [directive("a", type="fp"), directive("b", parent_directive="a")]
    flows = [flow("a", "b", "k", "true"), flow("*", "b", "x", "true"), flow("*", "b", "y", "2")]
    importer.save("directives.json", directives)
    importer.save("flows.json", flows)
    importer.save("helpers.json", [helper("h", link("a", sequence_order=1))])
    return importer


def commit_own(importer, file, text="description: Mine.\n"):
    importer.repo.commit({".syncd.yaml": "format: 1\n", file: text})


def list_messages(result):
    return [problem["message"] for problem in result["problems"]]


@pytest.mark.parametrize("source", [".", "flows.json", "helpers.json"])
def test_importing_again_changes_nothing(with_sources, source):
    with_sources.run()
    before = with_sources.snapshot()
    result = with_sources.run(with_sources.folder / source)
    assert result["written"] == result["kept"] == result["problems"] == []
    assert with_sources.snapshot() == before


def test_a_moved_file_with_comments_is_still_the_same_definition(with_sources):
    with_sources.run()
    text = (with_sources.repo.path / "directives/fp/a.yaml").read_text()
    with_sources.repo.write(
        {"directives/fp/a.yaml": None, "directives/mine/a.yml": "# Mine\n" + text}
    )
    assert "directives/mine/a.yml" in with_sources.run()["unchanged"]


def test_a_deleted_file_comes_back(with_sources):
    with_sources.run()
    with_sources.repo.write({"directives/fp/a.yaml": None})
    result = with_sources.run()
    assert result["written"] == ["directives/fp/a.yaml"]
    assert result["kept"] == []  # The files that name it count as unchanged.


def test_a_different_definition_of_the_same_name_is_kept(with_sources):
    commit_own(with_sources, "directives/own/a.yaml")
    assert with_sources.run()["kept"] == ["directives/own/a.yaml"]
    assert with_sources.read("a") == {"description": "Mine."}
    assert with_sources.read("b")["parent"] == "a"


def test_a_kept_file_is_listed_for_a_person(with_sources):
    commit_own(with_sources, "directives/own/a.yaml")
    with_sources.run()
    assert (
        "\n  directives/own/a.yaml\n"
        in with_sources.repo.run("import", "aifp", with_sources.folder).out
    )


def test_links_that_belong_in_an_existing_file_are_reported(with_sources):
    with_sources.run(with_sources.folder / "directives.json")
    result = with_sources.run(
        with_sources.folder / "flows.json", with_sources.folder / "helpers.json", code=1
    )
    assert len(result["problems"]) == 4
    assert all("never changes" in message for message in list_messages(result))
    assert with_sources.read("h")["metadata"] == {
        "used_by_directives": [link("a", sequence_order=1)]
    }


def test_a_core_directive_is_not_linked_to_a_user_directive(importer):
    commit_own(importer, "directives/user/a.yaml")
    directives = [directive("b", parent_directive="a")]
    messages = list_messages(importer.run(directives=directives, flows=[flow("b", "a")], code=1))
    assert len(messages) == 2
    assert all("is a user directive" in message for message in messages)


def test_a_parent_cycle_through_an_existing_directive_is_cut(importer):
    commit_own(importer, "directives/a.yaml", "description: Mine.\nparent: b\n")
    importer.run(directives=[directive("b", parent_directive="a")], code=1)
    assert importer.read("b")["metadata"] == {"parent_directive": "a"}


def test_files_go_under_the_configured_root(importer):
    importer.repo.commit({".syncd.yaml": "format: 1\nroot: agent\n"})
    assert importer.run(directives=[directive("a")])["written"] == ["agent/directives/a.yaml"]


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
def test_a_type_cannot_steer_a_file_to_where_it_would_not_be_a_directive(importer, group, folder):
    repo = importer.repo
    config = "format: 1\nignore: [skipped/, linked]\n"
    repo.write(
        {".syncd.yaml": config, ".gitignore": "build/\n", "src/x": "", "directives/.keep": ""}
    )
    (repo.path / "directives/linked").symlink_to("../src")
    result = importer.run(directives=[directive("a", type=group)])
    assert result["written"] == [f"directives/{folder}a.yaml"]


def test_a_file_that_git_would_ignore_is_left_out(importer):
    importer.repo.write({".gitignore": "secret*\n"})
    result = importer.run(
        directives=[directive("secrets"), directive("a", parent_directive="secrets")], code=1
    )
    assert "directives/secrets.yaml is ignored" in result["problems"][0]["message"]
    assert result["written"] == [".syncd.yaml", "directives/a.yaml"]


def test_a_full_disk_leaves_no_half_import(with_sources, monkeypatch):
    create = files.create

    def create_until_full(file, content):
        if file.endswith("h.yaml"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return create(file, content)

    monkeypatch.setattr(files, "create", create_until_full)
    assert with_sources.run(code=3)["error"]["code"] == "io-error"
    assert list(with_sources.repo.path.glob("directives/**/*.yaml")) == []
