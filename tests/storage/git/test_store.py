"""One interface, whichever backend is behind it and however the repository keeps its objects and refs."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from syncd.base.errors import Fault
from syncd.base.location import locate
from syncd.storage.git import store as stores
from syncd.storage.git.libgit import Libgit
from syncd.storage.git.plumbing import Plumbing
from syncd.storage.git.objects import FILE, FOLDER, LINK, SUBMODULE, Item
from syncd.storage.git.store import Head, Store
from tests.repos import Repo, eventually

KINDS = {
    "libgit2": (),
    "program": (),
    "sha256": ("--object-format=sha256",),
    "reftable": ("--ref-format=reftable",),
}
REF = "refs/syncd/test"
AUTHOR = ("Zoë", "zoe@example.invalid")
on_the_program = pytest.mark.parametrize("kind", ["program", "sha256", "reftable"])


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def repo(request, kind, tmp_path):
    if kind == "reftable":
        request.getfixturevalue("new_git")
    repo = Repo.create(tmp_path / "repo", *KINDS[kind])
    repo.commit({"a.txt": "A\n"})
    return repo


@pytest.fixture
def open_store(kind, repo, monkeypatch):
    opened = []

    def open_store():
        with monkeypatch.context() as patch:
            if kind != "libgit2":
                patch.delitem(sys.modules, "pygit2")  # As in a command that has just started.
            opened.append(Store(locate(str(repo.path))))
        return opened[-1]

    yield open_store
    for store in opened:
        store.close()


@pytest.fixture
def store(kind, open_store):
    store = open_store()
    assert isinstance(store._backend, Libgit if kind == "libgit2" else Plumbing)
    return store


def readers(repo):
    children = (
        child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE
    )
    return [child for child in children if {"cat-file", str(repo.path)} <= set(child.cmdline())]


def commit_of(store, text, *parents):
    tree = store.write_tree(None, {"file": Item(FILE, store.write_blob(text.encode()))})
    return store.write_commit(tree, parents, text + "\n", AUTHOR)


def is_sound(repo):
    return repo.try_git("fsck", "--strict", "--full", "--no-dangling")[:2] == (0, "")


def test_head_follows_commits_and_checkouts(repo, store):
    assert store.head() == Head(repo.git("rev-parse", "HEAD"), "main")
    second = repo.commit()
    assert store.head() == Head(second, "main")
    repo.git("checkout", "-qb", "été/wide\u3000")
    assert store.head() == Head(second, "été/wide\u3000")
    repo.git("checkout", "-q", "--detach")
    assert store.head() == Head(second, None)
    repo.git("checkout", "-q", "--orphan", "unborn")
    assert store.head() == Head(None, "unborn")


def test_refs_are_seen_as_they_are_made_packed_moved_and_deleted(repo, store):
    first, name = store.head().commit, "refs/heads/no\u00a0break"
    assert store.ref(name) is None
    repo.git("update-ref", name, first)
    repo.git("pack-refs", "--all")
    assert (store.ref(name), sorted(store.ref_names())) == (first, ["refs/heads/main", name])
    second = repo.commit()
    repo.git("update-ref", name, second)
    repo.git("gc", "-q", "--prune=now")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", name)
    assert store.ref(name) == store.ref("refs/remotes/origin/HEAD") == second
    repo.git("update-ref", "-d", name)
    assert store.ref(name) is None


def test_only_a_refs_whole_name_finds_it(repo, store):
    commit = repo.commit()
    names = [
        "",
        "main",
        commit,
        "refs/heads",
        "refs/heads/main~1",
        "refs/heads/main:a.txt",
        "refs/heads/main\nHEAD",
    ]
    names += ["refs/heads/main@{0}", "refs/heads/a b", f"refs/heads/v1-g{commit[:8]}"]
    assert {name: store.ref(name) for name in names} == dict.fromkeys(names)
    repo.git("update-ref", names[-1], "HEAD~")
    assert store.ref(names[-1]) == repo.git("rev-parse", "HEAD~")


def test_settings_keep_their_order_and_are_fresh(repo, store):
    assert (store.setting("syncd.remote"), store.remotes()) == ([], [])
    repo.git("config", "syncd.remote", "one")
    repo.git("config", "--add", "syncd.remote", "two\nlines é")
    repo.git("remote", "add", "Up.stream", "../elsewhere")
    assert store.setting("Syncd.Remote") == ["one", "two\nlines é"]
    assert (store.remotes(), store.setting("remote.Up.stream.URL")) == (
        ["Up.stream"],
        ["../elsewhere"],
    )
    assert store.setting("remote.up.stream.url") == []
    repo.git("config", "include.path", "included")
    repo.git("config", "--file", ".git/included", "syncd.other", "1")
    assert eventually(lambda: store.setting("syncd.other")) == ["1"]


def test_settings_that_the_environment_chooses_count(open_store, tmp_path, monkeypatch):
    (tmp_path / "config").write_text("[syncd]\nremote = chosen\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    for name, value in {
        "COUNT": "1",
        "KEY_0": "remote.given.url",
        "VALUE_0": "../elsewhere",
    }.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    store = open_store()
    assert (store.setting("syncd.remote"), store.remotes()) == (["chosen"], ["given"])


def test_objects_are_read_whole_and_absent_ones_are_errors(repo, store):
    for content in (b"", b"\n", b"x missing\n", bytes(range(256)) * 4096):
        blob = store.write_blob(content)
        assert (store.hash_blob(content), store.has(blob), store.read(blob)) == (blob, True, content)
    other_length = blob[:40] if len(blob) == 64 else blob + "0" * 24
    for absent in (
        store.hash_blob(b"Never written"),
        other_length,
        blob[:12],
        "HEAD",
        "",
        "--help",
        f"{blob}\n{blob}",
    ):
        assert not store.has(absent)
        with pytest.raises(Fault, match="lacks the object"):
            store.read(absent)


def test_ancestry_tags_and_replacements(repo, store):
    first, second = store.head().commit, repo.commit({"b.txt": "B\n"})
    assert (store.contains(second, first), store.contains(first, second)) == (True, False)
    assert not store.contains(second, store.hash_blob(b"Absent"))
    tree = repo.git("rev-parse", "HEAD^{tree}")
    repo.git("tag", "-am", "Tag", "v1")
    repo.git("replace", second, first)
    store.close()
    assert store.find_tree(store.ref("refs/tags/v1")) == store.find_tree(second) == tree
    assert store.contains(second, first)


def test_a_tree_with_odd_names_is_the_one_that_git_would_write(repo, store):
    blob = store.write_blob(b"Content")
    names = [
        "a b",
        "a.b",
        "a0",
        "-x",
        "é",
        "new\nline",
        '"quoted"',
        "tab\t",
        "100644 x",
        os.fsdecode(b"\xff\xfe"),
    ]
    items = {name: Item(FILE, blob) for name in names} | {
        "link": Item(LINK, blob),
        "run": Item(0o100755, blob),
    }
    items |= {
        "a": Item(FOLDER, store.find_tree(store.head().commit)),
        "sub": Item(SUBMODULE, store.head().commit),
    }
    tree = store.write_tree(None, items)
    listed = subprocess.check_output(["git", "ls-tree", "-z", tree], cwd=repo.path)
    assert (
        subprocess.check_output(["git", "mktree", "-z"], input=listed, cwd=repo.path)
        .decode()
        .strip()
        == tree
    )
    assert (store.items(tree), store.items(None)) == (items, {})
    assert store.items(store.write_tree(tree, {"é": None})).keys() == items.keys() - {"é"}
    assert is_sound(repo)


def test_a_file_is_hashed_as_git_would_store_it(repo, store):
    repo.write({".gitattributes": "*.txt text\n", "é b.txt": b"B\r\n", "-raw": b"B\r\n"})
    assert [store.hash_file(name) for name in ("é b.txt", "-raw")] == [
        store.hash_blob(b"B\n"),
        store.hash_blob(b"B\r\n"),
    ]


def test_a_burst_is_one_pack_that_a_running_reader_finds(repo, store):
    store.head()
    with store.burst():
        items = {str(number): Item(FILE, store.write_blob(b"%d" % number)) for number in range(50)}
        store.move_ref(
            REF, store.write_commit(store.write_tree(None, items), [], "Burst\n", AUTHOR), None
        )
    assert sorted(file.suffix for file in (repo.path / ".git/objects/pack").iterdir()) == [
        ".idx",
        ".pack",
    ]
    assert (store.items(store.find_tree(store.ref(REF))), store.read(items["7"].id)) == (items, b"7")
    assert repo.git("log", "--format=%an %s", REF) == "Zoë Burst"
    assert is_sound(repo)


def test_a_ref_moves_only_from_where_it_was_expected(repo, store):
    first, second, third = (commit_of(store, text) for text in "123")
    store.move_ref(REF, first, None)
    for name, expected in ((REF, None), (REF, third), (REF + "-absent", first)):
        with pytest.raises(Fault) as raised:
            store.move_ref(name, second, expected)
        assert raised.value.code == "records-moved"
    assert repo.git("rev-parse", REF) == first
    store.move_ref(REF, second, first)
    assert repo.git("for-each-ref", "--format=%(objectname)", "refs/syncd") == second


def test_of_writers_that_race_for_a_ref_one_wins(repo, store, open_store):
    def wins(writer, commit):
        try:
            writer.move_ref(REF, commit, None)
        except Fault as fault:
            assert fault.code == "records-moved"
            return None
        return commit

    commits = [commit_of(store, text) for text in "1234"]
    with ThreadPoolExecutor(4) as pool:
        winners = list(filter(None, pool.map(wins, [open_store() for _ in commits], commits)))
    assert winners == [repo.git("rev-parse", REF)]


def test_threads_get_their_own_answers_while_it_switches_to_libgit2(kind, repo, store):
    blobs = {
        store.write_blob(content): content
        for content in (b"%d" % number * 9999 for number in range(8))
    }
    head = store.head()
    with ThreadPoolExecutor(8) as pool:
        read = pool.map(
            lambda blob: {store.read(blob) for _ in range(stores._COST_OF_LIBGIT // 4)}, blobs
        )
        assert list(read) == [{content} for content in blobs.values()]
    assert isinstance(store._backend, Libgit if kind in ("libgit2", "program") else Plumbing)
    assert store.head() == head
    store.close()
    assert readers(repo) == []


def test_a_switch_in_the_middle_of_a_burst_loses_nothing(repo, store, monkeypatch):
    base = store.find_tree(store.head().commit)
    with store.burst():
        blob = store.write_blob(b"Before")
        monkeypatch.setattr(stores, "_COST_OF_LIBGIT", 0)
        commit = store.write_commit(
            store.write_tree(base, {"b": Item(FILE, blob)}), [], "Burst\n", AUTHOR
        )
        store.move_ref(REF, commit, None)
    assert (store.read(blob), repo.git("show", f"{REF}:b", f"{REF}:a.txt")) == (
        b"Before",
        "BeforeA",
    )


@on_the_program
def test_a_reader_that_was_killed_is_replaced(repo, store):
    head = store.head()
    for _ in range(3):
        [reader] = readers(repo)
        reader.kill()
        assert store.head() == head


@on_the_program
def test_no_child_is_left_by_a_store_that_is_closed_or_dropped(repo, store):
    head = store.head()
    store.close()
    assert readers(repo) == []
    assert (store.head(), len(readers(repo))) == (head, 1)
    store.close()
    assert Plumbing(store.location).ref("HEAD") == head.commit
    assert readers(repo) == []


@pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give files away"
)
def test_another_users_repository_is_refused_until_it_is_listed_as_safe(
    repo, open_store, monkeypatch
):
    monkeypatch.delenv("SUDO_UID", raising=False)
    commit = repo.git("rev-parse", "HEAD")
    for folder in (repo.path, repo.path / ".git"):
        shutil.chown(folder, 12345)
    with pytest.raises(Fault, match="dubious ownership") as raised:
        open_store()
    assert "safe.directory" in raised.value.hint
    repo.git("config", "--global", "safe.directory", repo.path)
    assert open_store().head().commit == commit


@pytest.mark.parametrize("kind", ["program"])
def test_a_repository_needs_no_config_file(repo, store):
    (repo.path / ".git/config").unlink()
    assert store.remotes() == []


@pytest.mark.parametrize("kind", ["libgit2"])
@pytest.mark.parametrize(
    "config", ["[core", "[core]\nrepositoryformatversion = 1\n[extensions]\nunheardOf = 1\n"]
)
def test_a_repository_that_git_cannot_open_gets_gits_reason(repo, config):
    repo.write({".git/config": config})
    error = repo.refused("status", code=3)
    assert "bad config" in error["message"] or "unheardof" in error["message"]
