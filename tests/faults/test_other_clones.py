"""Whatever a remote does, and whatever another clone has put on it."""

import json

import pytest

from syncd.base.location import locate
from syncd.storage.git.objects import FILE, FOLDER, LINK, SUBMODULE
from syncd.storage.git.store import Item, Store
from syncd.storage.git.trees import edit_tree
from syncd.storage.records.layout import RECORDS
from tests.chains.building import chain, contract, deliver
from tests.faults.soundness import SUITE, assert_fsck_is_clean, assert_sound
from tests.repos import script

BRANCH = f"refs/heads/{RECORDS.branch}"
AUTHOR = ("Other", "other@example.invalid")


def publish(remote, change):
    """Commit to the remote's records branch the tree that `change(store, last_tree)` returns."""
    store = Store(locate(str(remote.path), {"GIT_DIR": "."}))
    tip = store.ref(BRANCH)
    commit = store.write_commit(change(store, store.find_tree(tip)), [tip], "Odd\n", AUTHOR)
    remote.git("update-ref", BRANCH, commit)


def publish_files(remote, files):
    def add_files(store, tree):
        blobs = {name: store.write_blob(content) for name, content in files.items()}
        return edit_tree(store, tree, blobs)

    publish(remote, add_files)


def read_records(repo):
    files = repo.git("ls-tree", "-r", "--name-only", RECORDS.ref, "records").split()
    return [json.loads(repo.git("show", f"{RECORDS.ref}:{file}")) for file in files]


def write_deep_folder(store, name, depth=1500):
    item = Item(FILE, store.write_blob(name.encode()))
    for _ in range(depth):
        item = Item(FOLDER, store.write_tree(None, {"d": item}))
    return item


ODD_ITEMS = {
    "link": lambda store: Item(LINK, store.write_blob(b"../elsewhere")),
    "submodule": lambda store: Item(SUBMODULE, "1" * 40),
    "file": lambda store: Item(FILE, store.write_blob(b"Not a folder")),
}


@pytest.fixture
def shared(repo, remote):
    repo.syncd("state", "set", "sent=true")
    repo.syncd("sync")
    return repo


@pytest.mark.parametrize("kind", ODD_ITEMS)
def test_something_else_in_place_of_each_folder_hides_nothing(shared, remote, kind):
    names = ("records", "blobs", "tombstones")
    publish(
        remote,
        lambda store, tree: store.write_tree(tree, dict.fromkeys(names, ODD_ITEMS[kind](store))),
    )
    fresh = remote.clone("fresh")
    assert fresh.syncd("start")["step"] == "a"
    shared.git("fetch", "-q")
    assert shared.syncd("done", "a")["step"] == "b"
    shared.syncd("sync")
    assert fresh.syncd("sync")["records"] == 4
    assert_sound(shared, ["sent"])


def test_folders_nested_deeper_than_the_stack_are_kept_and_passed_over(shared, remote):
    def deepen(leaf):
        def change(store, tree):
            with store.writing_pack():
                deep = write_deep_folder(store, leaf)
                store.write_commit(deep.id, [], "Saves the pack\n", AUTHOR)
            records = Item(FOLDER, store.write_tree(store.items(tree)["records"].id, {"d": deep}))
            removed = Item(FOLDER, store.write_tree(None, {"d": deep}))
            tombstones = Item(FOLDER, store.write_tree(None, {"records": removed}))
            return store.write_tree(tree, {"records": records, "tombstones": tombstones})

        return change

    for leaf in ("one", "another"):
        publish(remote, deepen(leaf))
        shared.syncd("state", "set", f"{leaf}=true")
        assert shared.syncd("sync")["sent"] == 1
    assert_sound(shared, ["sent", "one", "another"])


def test_what_is_huge_deep_newer_or_oddly_named_stops_nothing(shared, remote):
    record = read_records(shared)[0] | {"project": "theirs"}

    def variant(name, **fields):
        return json.dumps(record | {"id": name} | fields).encode()

    files = {
        "records/huge.json": variant("huge", note="x" * 20_000_000),
        "records/last.json": variant("z" * 26, project="last"),
        "records/newer.json": variant("newer", format=2),
        "records/digits.json": variant("digits", more="@").replace(b'"@"', b"9" * 5000),
        "records/empty.json": b"",
        "records/\udcff\n.json": b"\xff\xfe",
        "blobs/zz/wrong.json": b"{}",
        "tombstones/records/none.json": b"[]",
    }
    for depth in (300, 900, 100_000):
        deep_list = b"[" * depth + b"]" * depth
        files[f"records/{depth}.json"] = variant(f"d{depth}", more="@").replace(b'"@"', deep_list)
    publish_files(remote, files)
    assert shared.syncd("sync")["records"] == 4
    assert "and 8 others" in shared.syncd("next")["warnings"][0]
    assert shared.syncd("done", "a")["step"] == "b"
    assert shared.column("select id from records where type = 'done'") < ["1"]
    assert_sound(shared, ["sent"])


def list_keys(value):
    if isinstance(value, dict):
        return list(value)
    if isinstance(value, list):
        return list(range(len(value)))
    return []


def mutate(value):
    """Yield copies of the value, with each part in turn left out or made odd."""
    for key in list_keys(value):
        for odd in (None, "", "\0/odd", 10**30, -1, [], {}, *mutate(value[key])):
            changed = value.copy()
            changed[key] = odd
            yield changed
        changed = value.copy()
        del changed[key]
        yield changed


def test_no_change_to_one_field_of_any_kind_of_record_stops_a_clone(shared, remote):
    shared.commit(chain(contract("k")) | SUITE)
    deliver(shared, "c/k")
    run = shared.syncd("eval", "s")["suites"][0]["runs"][0]["run_id"]
    shared.syncd("feedback", run, "Seen", "--assertion", "1", "--verdict", "fail")
    shared.syncd("done", "a")
    kinds = {record["type"]: record for record in read_records(shared)}
    extra = dict.fromkeys(
        ("passes", "snapshot", "visit", "replaces", "number", "status", "tokens", "agent"), 10**30
    )
    files = {}
    for record in kinds.values():
        for changed in (extra | record, *mutate(record)):
            name = f"odd{len(files)}"
            named = {
                key: name
                for key in ("id", "project", "chain")
                if changed.get(key, 0) == record.get(key)
            }
            files[f"records/odd/{name}.json"] = json.dumps(changed | named).encode()
    shared.syncd("sync")
    publish_files(remote, files)
    assert shared.syncd("sync")["received"] == len(files) > 1000
    assert shared.syncd("done", "b")["status"] == "completed"
    for read in (
        "status",
        "list walks",
        "log a",
        "log c",
        "failures s",
        "eval s --dry-run",
        "doctor",
        "coverage c",
    ):
        assert shared.run(*read.split()).code in (0, 1), read
    assert_fsck_is_clean(shared)


def test_a_branch_that_was_replaced_by_an_unrelated_one_gets_the_records_of_both(shared, remote):
    stranger = remote.clone("stranger", "--single-branch")
    stranger.syncd("state", "set", "theirs=true")
    stranger.git("push", "-q", "--force", "origin", f"{RECORDS.ref}:{BRANCH}")
    shared.git("fetch", "-q", "--prune")
    shared.git("reflog", "expire", "--expire=now", "--all")
    shared.git("gc", "-q", "--prune=now")
    assert shared.syncd("sync")["records"] == stranger.syncd("sync")["records"] == 3
    assert_sound(shared, ["sent"])


@pytest.mark.parametrize("file", ["app.py", "records/sales.csv"])
def test_code_that_was_pushed_over_the_branch_is_taken_off_it_and_stays_in_its_history(
    shared, remote, file
):
    code = shared.commit({file: "Code"})
    remote.git("fetch", "-q", str(shared.path), "HEAD")
    remote.git("update-ref", BRANCH, code)
    newcomer = remote.clone("newcomer")
    assert newcomer.syncd("sync")["records"] == 0
    newcomer.syncd("state", "set", "theirs=true")
    assert f"in its history, at {code[:10]}" in shared.run("sync").err
    assert newcomer.syncd("sync")["records"] == shared.syncd("sync")["records"] == 3
    assert set(remote.git("ls-tree", "--name-only", BRANCH).split()) == {"blobs", "records"}
    assert remote.git("merge-base", code, BRANCH) == code
    assert shared.run("sync").err == ""
    assert_sound(shared, ["sent"])


def test_a_push_that_hangs_is_ended_and_the_next_sends_everything(shared, remote):
    script(remote.path / "hooks/pre-receive", "exec sleep 600")
    shared.syncd("state", "set", "unsent=true")
    assert shared.refused("sync", "--timeout", "1", code=3)["code"] == "remote-timeout"
    (remote.path / "hooks/pre-receive").unlink()
    assert shared.syncd("sync")["sent"] == 1
    assert_sound(shared, ["sent", "unsent"])
    assert_fsck_is_clean(remote)
