"""The store is the same with either backend, however a repository keeps its objects and refs."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from syncd.base.errors import Fault
from syncd.base.location import locate
from syncd.storage.git import store as store_module
from syncd.storage.git.libgit import Libgit
from syncd.storage.git.objects import FILE, FOLDER, LINK, SUBMODULE, Item
from syncd.storage.git.plumbing import Plumbing
from syncd.storage.git.store import Head, Store
from tests.repos import Repo, eventually
from tests.storage.helpers import assert_fsck_is_silent, list_pack_suffixes

INIT_OPTIONS = {
    "libgit2": (),
    "program": (),
    "sha256": ("--object-format=sha256",),
    "reftable": ("--ref-format=reftable",),
}
REF = "refs/syncd/test"
ODD_REF = "refs/heads/no\u00a0break"
AUTHOR = ("Zoë", "zoe@example.invalid")
on_the_program = pytest.mark.parametrize("kind", ["program", "sha256", "reftable"])


@pytest.fixture(params=INIT_OPTIONS)
def kind(request):
    return request.param


@pytest.fixture
def repo(request, kind, tmp_path):
    if kind == "reftable":
        request.getfixturevalue("new_git")
    repo = Repo.create(tmp_path / "repo", *INIT_OPTIONS[kind])
    repo.commit({"a.txt": "A\n"})
    return repo


@pytest.fixture
def open_store(kind, repo, monkeypatch):
    stores = []

    def open_store():
        with monkeypatch.context() as patch:
            if kind != "libgit2":
                patch.delitem(sys.modules, "pygit2")  # As in a command that has just started.
            stores.append(Store(locate(str(repo.path))))
        return stores[-1]

    yield open_store
    for store in stores:
        store.close()


@pytest.fixture
def store(kind, open_store):
    store = open_store()
    assert isinstance(store._backend, Libgit if kind == "libgit2" else Plumbing)
    return store


def find_readers(repo):
    """Return this process's running `git cat-file` children for a repository."""
    children = psutil.Process().children()
    running = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in running if {"cat-file", str(repo.path)} <= set(child.cmdline())]


def write_commit(store, text):
    tree = store.write_tree(None, {"file": Item(FILE, store.write_blob(text.encode()))})
    return store.write_commit(tree, [], text + "\n", AUTHOR)


# Refs


def test_head_follows_a_commit(repo, store):
    assert store.head() == Head(repo.git("rev-parse", "HEAD"), "main")
    second = repo.commit()
    assert store.head() == Head(second, "main")


def test_head_follows_each_kind_of_checkout(repo, store):
    commit = store.head().commit
    repo.git("checkout", "-qb", "été/wide\u3000")
    assert store.head() == Head(commit, "été/wide\u3000")
    repo.git("checkout", "-q", "--detach")
    assert store.head() == Head(commit, None)
    repo.git("checkout", "-q", "--orphan", "unborn")
    assert store.head() == Head(None, "unborn")


def test_a_new_ref_is_seen_after_packing(repo, store):
    commit = store.head().commit
    assert store.ref(ODD_REF) is None
    repo.git("update-ref", ODD_REF, commit)
    repo.git("pack-refs", "--all")
    assert store.ref(ODD_REF) == commit
    assert sorted(store.ref_names()) == ["refs/heads/main", ODD_REF]


def test_a_packed_ref_is_followed_until_it_is_deleted(repo, store):
    repo.git("update-ref", ODD_REF, "HEAD")
    repo.git("pack-refs", "--all")
    store.ref(ODD_REF)
    second = repo.commit()
    repo.git("update-ref", ODD_REF, second)
    repo.git("gc", "-q", "--prune=now")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", ODD_REF)
    assert store.ref(ODD_REF) == second
    assert store.ref("refs/remotes/origin/HEAD") == second
    repo.git("update-ref", "-d", ODD_REF)
    assert store.ref(ODD_REF) is None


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
        "refs/heads/main@{0}",
        "refs/heads/a b",
    ]
    assert {name: store.ref(name) for name in names} == dict.fromkeys(names)


def test_a_ref_named_like_a_description_is_not_taken_for_one(repo, store):
    name = f"refs/heads/v1-g{repo.commit()[:8]}"
    assert store.ref(name) is None
    repo.git("update-ref", name, "HEAD~")
    assert store.ref(name) == repo.git("rev-parse", "HEAD~")


def test_a_ref_moves_only_from_where_it_was_expected(repo, store):
    first, second, third = (write_commit(store, text) for text in "123")
    store.move_ref(REF, first, None)
    for name, expected in ((REF, None), (REF, third), (REF + "-absent", first)):
        with pytest.raises(Fault) as raised:
            store.move_ref(name, second, expected)
        assert raised.value.code == "records-moved"
    assert repo.git("rev-parse", REF) == first
    store.move_ref(REF, second, first)
    assert repo.git("for-each-ref", "--format=%(objectname)", "refs/syncd") == second


def test_of_writers_that_race_for_a_ref_one_wins(repo, store, open_store):
    def try_to_move(writer, commit):
        try:
            writer.move_ref(REF, commit, None)
        except Fault as fault:
            assert fault.code == "records-moved"
            return None
        return commit

    commits = [write_commit(store, text) for text in "1234"]
    writers = [open_store() for _ in commits]
    with ThreadPoolExecutor(4) as pool:
        winners = [commit for commit in pool.map(try_to_move, writers, commits) if commit]
    assert winners == [repo.git("rev-parse", REF)]


# Settings


def test_a_new_settings_values_keep_their_order(repo, store):
    assert store.setting("syncd.remote") == []
    repo.git("config", "syncd.remote", "one")
    repo.git("config", "--add", "syncd.remote", "two\nlines é")
    assert store.setting("Syncd.Remote") == ["one", "two\nlines é"]


def test_a_new_remotes_name_keeps_its_case(repo, store):
    assert store.remotes() == []
    repo.git("remote", "add", "Up.stream", "../elsewhere")
    assert store.remotes() == ["Up.stream"]
    assert store.setting("remote.Up.stream.URL") == ["../elsewhere"]
    assert store.setting("remote.up.stream.url") == []


def test_a_setting_in_a_newly_included_file_is_seen(repo, store):
    store.setting("syncd.other")
    repo.git("config", "include.path", "included")
    repo.git("config", "--file", ".git/included", "syncd.other", "1")
    assert eventually(lambda: store.setting("syncd.other")) == ["1"]


def test_settings_that_the_environment_chooses_count(open_store, tmp_path, monkeypatch):
    (tmp_path / "config").write_text("[syncd]\nremote = chosen\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "remote.given.url")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "../elsewhere")
    store = open_store()
    assert store.setting("syncd.remote") == ["chosen"]
    assert store.remotes() == ["given"]


# Objects


def test_objects_are_read_whole(store):
    for content in (b"", b"\n", b"x missing\n", bytes(range(256)) * 4096):
        blob = store.write_blob(content)
        assert store.hash_blob(content) == blob
        assert store.has(blob)
        assert store.read(blob) == content


def test_only_an_objects_whole_id_finds_it(store):
    blob = store.write_blob(b"Written")
    unwritten = store.hash_blob(b"Never written")
    other_length = blob[:40] if len(blob) == 64 else blob + "0" * 24
    for name in (unwritten, other_length, blob[:12], "HEAD", "", "--help", f"{blob}\n{blob}"):
        assert not store.has(name)
        with pytest.raises(Fault, match="lacks the object"):
            store.read(name)


def test_a_commit_contains_only_its_ancestors(repo, store):
    first = store.head().commit
    second = repo.commit({"b.txt": "B\n"})
    assert store.contains(second, first) is True
    assert store.contains(first, second) is False
    assert not store.contains(second, store.hash_blob(b"Absent"))


def test_a_replacement_changes_no_tree_or_ancestor(repo, store):
    first = store.head().commit
    second = repo.commit({"b.txt": "B\n"})
    tree = repo.git("rev-parse", "HEAD^{tree}")
    repo.git("tag", "-am", "Tag", "v1")
    repo.git("replace", second, first)
    store.close()  # A git that is running has not read the replacement.
    assert store.find_tree(second) == tree
    assert store.find_tree(store.ref("refs/tags/v1")) == tree
    assert store.contains(second, first)


@pytest.fixture
def odd_items(store):
    blob = store.write_blob(b"Content")
    commit = store.head().commit
    names = ["a b", "a.b", "a0", "-x", "é", "new\nline", '"quoted"', "tab\t", "100644 x"]
    return {
        **dict.fromkeys(names, Item(FILE, blob)),
        os.fsdecode(b"\xff\xfe"): Item(FILE, blob),
        "link": Item(LINK, blob),
        "run": Item(0o100755, blob),
        "a": Item(FOLDER, store.find_tree(commit)),
        "sub": Item(SUBMODULE, commit),
    }


def test_a_tree_with_odd_names_is_the_one_that_git_would_write(repo, store, odd_items):
    tree = store.write_tree(None, odd_items)
    listing = subprocess.check_output(["git", "ls-tree", "-z", tree], cwd=repo.path)
    rewritten = subprocess.check_output(["git", "mktree", "-z"], input=listing, cwd=repo.path)
    assert rewritten.decode().strip() == tree
    assert store.items(tree) == odd_items


def test_none_removes_an_entry_from_a_tree(repo, store, odd_items):
    tree = store.write_tree(store.write_tree(None, odd_items), {"é": None})
    assert store.items(tree).keys() == odd_items.keys() - {"é"}
    assert store.items(None) == {}
    assert_fsck_is_silent(repo)


def test_a_file_is_hashed_as_git_would_store_it(repo, store):
    repo.write({".gitattributes": "*.txt text\n", "é b.txt": b"B\r\n", "-raw": b"B\r\n"})
    assert store.hash_file("é b.txt") == store.hash_blob(b"B\n")
    assert store.hash_file("-raw") == store.hash_blob(b"B\r\n")


def test_a_commit_is_one_pack_that_a_running_reader_finds(repo, store):
    store.head()
    with store.writing_pack():
        items = {str(number): Item(FILE, store.write_blob(b"%d" % number)) for number in range(50)}
        commit = store.write_commit(store.write_tree(None, items), [], "Burst\n", AUTHOR)
        store.move_ref(REF, commit, None)
    assert list_pack_suffixes(repo) == [".idx", ".pack"]
    assert store.items(store.find_tree(store.ref(REF))) == items
    assert store.read(items["7"].id) == b"7"
    assert repo.git("log", "--format=%an %s", REF) == "Zoë Burst"
    assert_fsck_is_silent(repo)


# Backends


def test_threads_get_their_own_answers_while_it_switches_to_libgit2(kind, repo, store):
    def read_often(blob):
        return {store.read(blob) for _ in range(store_module._COST_OF_LIBGIT // 4)}

    contents = [b"%d" % number * 9999 for number in range(8)]
    blobs = [store.write_blob(content) for content in contents]
    head = store.head()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read_often, blobs)) == [{content} for content in contents]
    assert isinstance(store._backend, Libgit if kind in ("libgit2", "program") else Plumbing)
    assert store.head() == head
    store.close()
    assert find_readers(repo) == []


def test_a_switch_in_the_middle_of_a_pack_loses_nothing(repo, store, monkeypatch):
    base = store.find_tree(store.head().commit)
    with store.writing_pack():
        blob = store.write_blob(b"Before")
        monkeypatch.setattr(store_module, "_COST_OF_LIBGIT", 0)
        tree = store.write_tree(base, {"b": Item(FILE, blob)})
        store.move_ref(REF, store.write_commit(tree, [], "Burst\n", AUTHOR), None)
    assert store.read(blob) == b"Before"
    assert repo.git("show", f"{REF}:b", f"{REF}:a.txt") == "BeforeA"


@on_the_program
def test_a_reader_that_was_killed_is_replaced(repo, store):
    head = store.head()
    for _ in range(3):
        [reader] = find_readers(repo)
        reader.kill()
        assert store.head() == head


@on_the_program
def test_a_closed_store_has_no_child_until_it_is_used_again(repo, store):
    head = store.head()
    store.close()
    assert find_readers(repo) == []
    assert store.head() == head
    assert len(find_readers(repo)) == 1


@on_the_program
def test_a_dropped_backend_leaves_no_child(repo):
    assert Plumbing(locate(str(repo.path))).ref("HEAD") == repo.git("rev-parse", "HEAD")
    assert find_readers(repo) == []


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
    ("config", "reason"),
    [
        ("[core", "bad config"),
        ("[core]\nrepositoryformatversion = 1\n[extensions]\nunheardOf = 1\n", "unheardof"),
    ],
)
def test_a_repository_that_git_cannot_open_gets_gits_reason(repo, config, reason):
    repo.write({".git/config": config})
    assert reason in repo.refused("status", code=3)["message"]
