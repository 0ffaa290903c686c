def read_log(repo, name):
    return [event["summary"] for event in repo.syncd("log", name)]


def test_log_follows_a_definition_through_a_move(library):
    (library.path / "paths/ops").mkdir()
    library.git("mv", "paths/release.yaml", "paths/ops/")
    library.commit(message="Move it")
    library.commit({"README.md": "Unrelated"})
    assert read_log(library, "release") == ["Move it", "Add the library"]


def test_log_still_knows_a_definition_that_was_deleted(library):
    library.commit({"paths/release.yaml": None}, "Drop it")
    assert read_log(library, "release") == ["Drop it", "Add the library"]


def test_log_of_a_project_lists_its_records(reviewed):
    assert read_log(reviewed, "v2") == ["review succeeded -> deploy", "start release -> review"]
