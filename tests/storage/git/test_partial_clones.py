"""A partial clone fetches what it lacks in batches, and says so when it cannot."""

import json

import pytest

from syncd.storage.git.exports import export_commit
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import RECORDS, record_file
from tests.storage.git.kinds import make_remote
from tests.storage.helpers import list_files, open_store

MANY = 200
each_filter = pytest.mark.parametrize("clone_filter", ["blob:none", "tree:0"])


def commit_many_definitions(repo):
    files = {"paths/p.yaml": "steps: [d0]\n"}
    for n in range(MANY):
        directive = f"description: D\ninstructions_file: texts/{n}.md\n"
        files[f"directives/group{n % 20}/d{n}.yaml"] = directive
        files[f"directives/s{n}.yaml"] = f"skill: skills/s{n}\n"
        files[f"texts/{n}.md"] = f"Text {n}\n"
        files[f"skills/s{n}/SKILL.md"] = f"---\ndescription: Skill {n}\n---\nText\n"
    repo.commit(files)


def append_many_records(repo):
    repo.change_state({"a": 1}, [], "one")
    [file] = list_files(repo, RECORDS.ref)
    model = json.loads(repo.git("show", f"{RECORDS.ref}:{file}"))
    with open_journal(open_store(repo), "origin") as journal:
        files = {}
        for n in range(MANY):
            record = model | journal.draft(model["type"]) | {"project": f"p{n}"}
            files[record_file(record["id"], record["time"])] = json.dumps(record).encode()
        journal.commit_files(RECORDS, "Many", files)


@pytest.fixture
def clone(each_git, clone_filter, repo):
    """A partial clone that is sparse too, so that its checkout has fetched no definition."""
    commit_many_definitions(repo)
    append_many_records(repo)
    remote = make_remote(repo)
    repo.git("remote", "add", "origin", remote.path)
    repo.syncd("sync")
    return remote.clone("partial", f"--filter={clone_filter}", "--sparse")


def assert_has_everything(clone):
    assert clone.column("select count(*) from directives") == [2 * MANY]
    assert clone.column("select count(*) from records") == [MANY + 1]


@each_filter
def test_a_few_fetches_are_enough_to_work_offline(clone, count_fetches, tmp_path):
    count_fetches()
    assert_has_everything(clone)
    assert 0 < count_fetches() <= 8

    (tmp_path / "remote.git").rename(tmp_path / "away.git")
    clone.syncd("start", "p")
    assert clone.syncd("done", "d0")["status"] == "completed"
    assert clone.diagnostics() == []
    assert count_fetches() == 0


@pytest.mark.parametrize("clone_filter", ["blob:none"])
def test_status_works_offline_without_the_clients_files(repo, each_git, clone_filter, tmp_path):
    repo.commit({".claude/rules/a.md": "Be brief."})
    clone = make_remote(repo).clone("partial", f"--filter={clone_filter}", "--sparse")
    clone.syncd("check")
    (tmp_path / "remote.git").rename(tmp_path / "away.git")
    assert "was not measured" in clone.run("status").err


@each_filter
def test_offline_it_fails_only_until_the_remote_is_back(clone, tmp_path):
    (tmp_path / "remote.git").rename(tmp_path / "away.git")
    for command in (["check"], ["next"], ["sql", "select 1 from records"]):
        error = clone.refused(*command, code=3)
        assert error["code"] == "remote-failed"
        assert "partial clone" in error["message"]
        assert "remote.git" in error["message"]
        assert "git fetch" in error["hint"]
    (tmp_path / "away.git").rename(tmp_path / "remote.git")
    assert_has_everything(clone)


@pytest.mark.parametrize("clone_filter", ["blob:none"])
def test_nothing_is_fetched_until_a_commit_is_exported(clone, count_fetches, tmp_path):
    store = open_store(clone)
    head = store.head().commit
    present = [head, store.find_tree(head), store.hash_blob(b"format: 1\n")]
    absent = [store.hash_blob(b"Text 7\n"), store.hash_blob(b"Nowhere")]
    count_fetches()
    assert list(filter(store.has, present + absent)) == present
    assert count_fetches() == 0

    (tmp_path / "copy").mkdir()
    export_commit(store.location, head, str(tmp_path / "copy"))
    assert (tmp_path / "copy/root/texts/7.md").read_text() == "Text 7\n"
    assert count_fetches() == 1
    store.close()


def test_a_treeless_clone_fetches_the_trees_of_its_history_at_once(each_git, repo, count_fetches):
    for n in range(20):
        repo.commit({"directives/d.yaml": f"description: Version {n}\n"}, f"Version {n}")
    clone = make_remote(repo).clone("partial", "--filter=tree:0")
    count_fetches()
    assert clone.run("log", "d").out.count("Version") == 20
    assert 0 < count_fetches() <= 2
