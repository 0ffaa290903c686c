import json

import pytest

from syncd.base.location import locate
from syncd.storage.git.exports import export
from syncd.storage.git.store import Store
from syncd.storage.records.journal import open_journal
from tests.storage.git.kinds import served

MANY = 200
FILTERS = pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
GITS = pytest.mark.parametrize("which_git", ["old_git", "new_git"])


@pytest.fixture
def clone(request, which_git, omitted, repo):
    """Sparse too, so that the checkout has fetched none of the library."""
    request.getfixturevalue(which_git)
    files = {"paths/p.yaml": "steps: [d0]\n"}
    for n in range(MANY):
        files[f"directives/group{n % 20}/d{n}.yaml"] = (
            f"description: D\ninstructions_file: texts/{n}.md\n"
        )
        files[f"directives/s{n}.yaml"] = f"skill: skills/s{n}\n"
        files[f"texts/{n}.md"] = f"Text {n}\n"
        files[f"skills/s{n}/SKILL.md"] = f"---\ndescription: Skill {n}\n---\nText\n"
    repo.commit(files)
    repo.change_state({"a": 1}, [], "one")
    store = Store(locate(str(repo.path)))
    [file] = repo.git("ls-tree", "-r", "--name-only", "refs/syncd/records").split()
    model = json.loads(repo.git("show", f"refs/syncd/records:{file}"))
    with open_journal(store, "origin") as journal:
        journal.append(
            "Many",
            [model | journal.draft(model["type"]) | {"project": f"p{n}"} for n in range(MANY)],
        )
    remote = served(repo)
    repo.git("remote", "add", "origin", remote.path)
    repo.syncd("sync")
    return remote.clone("partial", f"--filter={omitted}", "--sparse")


@GITS
@FILTERS
def test_it_fetches_in_a_few_batches_and_then_works_offline(clone, fetches, tmp_path):
    fetches()
    assert clone.column("select count(*) from directives") == [2 * MANY]
    assert clone.column("select count(*) from records") == [MANY + 1]
    assert 0 < fetches() <= 8
    (tmp_path / "remote.git").rename(tmp_path / "away.git")
    clone.syncd("start", "p")
    assert clone.syncd("done", "d0")["status"] == "completed"
    assert (clone.diagnostics(), fetches()) == ([], 0)


@GITS
@FILTERS
def test_offline_it_says_what_is_wrong_and_remembers_nothing_of_that(clone, tmp_path):
    (tmp_path / "remote.git").rename(tmp_path / "away.git")
    for command in (["check"], ["next"], ["sql", "select 1 from records"]):
        error = clone.refused(*command, code=3)
        assert (error["code"], "git fetch" in error["hint"]) == ("remote-failed", True)
        assert "partial clone" in error["message"] and "remote.git" in error["message"]
    (tmp_path / "away.git").rename(tmp_path / "remote.git")
    assert clone.column("select count(*) from directives") == [2 * MANY]
    assert clone.column("select count(*) from records") == [MANY + 1]


@GITS
@pytest.mark.parametrize("omitted", ["blob:none"])
def test_asking_for_an_object_fetches_nothing_and_a_copy_of_a_commit_fetches_once(
    clone, fetches, tmp_path
):
    store = Store(locate(str(clone.path)))
    head = store.head().commit
    here = [head, store.find_tree(head), store.hash_blob(b"format: 1\n")]
    absent = [store.hash_blob(b"Text 7\n"), store.hash_blob(b"Nowhere")]
    fetches()
    assert ([one for one in here + absent if store.has(one)], fetches()) == (here, 0)
    (tmp_path / "copy").mkdir()
    export(store.location, head, str(tmp_path / "copy"))
    assert ((tmp_path / "copy/root/texts/7.md").read_text(), fetches()) == ("Text 7\n", 1)
    store.close()


@pytest.mark.parametrize("which_git", ["old_git", "new_git"])
def test_a_treeless_clone_fetches_the_trees_of_its_history_at_once(
    request, which_git, repo, fetches
):
    request.getfixturevalue(which_git)
    for n in range(20):
        repo.commit({"directives/d.yaml": f"description: Version {n}\n"}, f"Version {n}")
    clone = served(repo).clone("partial", "--filter=tree:0")
    fetches()
    assert clone.run("log", "d").out.count("Version") == 20
    assert 0 < fetches() <= 2
