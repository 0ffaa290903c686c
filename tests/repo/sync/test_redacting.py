import itertools
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

import syncd
from syncd.base.location import locate
from syncd.storage.git.store import Store
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import RECORDS
from syncd.storage.records.merge import merge_commits
from tests.chains.building import chain, contract, criterion, deliver, statuses
from tests.evals.suites import case, directive, evaluate, python, suite

SECRET = "hunter2-swordfish"
PATH = {
    "paths/p.yaml": {"steps": [{"id": name, "directive": "d"} for name in ("one", "two", "three")]}
}
LEAKING = suite(
    case("a", {"contains": "nothing"}),
    subject={"command": python(f"print({SECRET[::-1]!r}[::-1])")},
)


@pytest.fixture
def repo(repo, monkeypatch):
    monkeypatch.setenv("SYNCD_TRUST", "all")
    monkeypatch.setenv("SYNCD_PROJECT", "cart")
    repo.commit(directive("Be brief.") | PATH)
    return repo


def newest(repo, kind="%"):
    return repo.column("select max(id) from records where type like ?", kind)[0]


def find_leaks(repo, kind=None):
    """Return the ids of the files that hold the secret."""
    files = repo.syncd("redact", "--find", SECRET)["files"]
    return [file["id"] for file in files if kind in (None, file["kind"])]


def pluck(items, key):
    return [item[key] for item in items]


def in_tree(repo, ref="refs/syncd/records"):
    ran = repo.try_git("grep", "-l", SECRET, ref)
    assert ran.code in (0, 1), ran
    return bool(ran.out)


def in_index(repo):
    repo.syncd("status")
    # By another process, since closing a file here would drop this one's SQLite locks on it.
    return subprocess.run(["grep", "-rq", SECRET, repo.path / ".git/syncd/index"]).returncode == 0


def tables(repo):
    repo.syncd("status")
    [file] = (repo.path / ".git/syncd/index").glob("records-*.db")
    with closing(sqlite3.connect(file)) as index:
        names = [
            row[0] for row in index.execute("select name from sqlite_master where type = 'table'")
        ]
        return {name: sorted(index.execute(f"select * from {name}"), key=repr) for name in names}


def assert_sound(repo):
    for command in (
        ("status",),
        ("review", "HEAD~1"),
        ("report", "--html", repo.path.parent / "report.html"),
    ):
        assert repo.run(*command).code == 0
    grown = tables(repo)
    shutil.rmtree(repo.path / ".git/syncd/index")
    assert tables(repo) == grown
    assert grown["_skipped"] == repo.syncd("status")["conflicts"] == []
    assert repo.try_git("fsck", "--strict", "--no-dangling")[:2] == (0, "")


def plant(repo, files):
    with open_journal(Store(locate(str(repo.path))), "origin") as journal:
        journal.commit_files(RECORDS, "By another program", files)


@pytest.fixture
def clones(repo, remote):
    """Two other clones, which have synced a record that holds the secret."""
    repo.syncd("state", "set", f"key={SECRET}")
    repo.syncd("sync")
    clones = remote.clone("busy"), remote.clone("idle")
    for clone in clones:
        clone.syncd("sync")
        assert in_index(clone) and in_tree(clone)
    return clones


def test_redacting_warns_that_history_still_holds_the_secret(repo):
    repo.syncd("state", "set", f"key={SECRET}")
    said = repo.run("redact", newest(repo)[-10:].upper()).out
    assert "git history still holds" in said
    assert "rotate" in said


def test_a_fetch_is_enough_to_clear_the_index_of_another_clone(repo, clones):
    _, idle = clones
    repo.syncd("redact", newest(repo))
    assert repo.syncd("status")["sharing"]["unsent"]
    assert repo.syncd("sync")["sent"] == 1
    idle.git("fetch", "-q")
    assert not in_index(idle)
    assert not idle.syncd("status")["sharing"]["unsent"]


def test_a_clone_that_still_has_a_redacted_record_does_not_bring_it_back(repo, remote, clones):
    busy, idle = clones
    repo.syncd("redact", newest(repo), "--reason", "A password")
    repo.syncd("sync")
    busy.syncd("state", "set", "n=1", "--project", "other")
    for clone in (busy, idle, repo):
        clone.syncd("sync")
        assert not in_tree(clone) and not in_index(clone)
    assert not in_tree(remote, "syncd-records")
    reasons = repo.column("select body ->> 'reason' from records where type = 'tombstone'")
    assert reasons == ["A password"]
    assert pluck(repo.syncd("review", "HEAD~1")["overrides"], "kind") == ["redact"]
    for clone in (repo, busy, idle):
        assert_sound(clone)


def test_merging_in_any_order_gives_one_tree(repo, remote):
    for number in range(2):
        repo.syncd("state", "set", f"key={SECRET}{number}")
    repo.syncd("sync")
    first, second = find_leaks(repo)
    tips = []
    for number, ids in enumerate(([first], [first, second], [])):
        clone = remote.clone(f"clone{number}")
        clone.syncd("state", "set", "n=1", "--project", f"own{number}")
        if ids:
            clone.syncd("redact", *ids)
        repo.git("fetch", "-q", clone.path, f"{RECORDS.ref}:refs/tips/{number}")
        tips.append(repo.git("rev-parse", f"refs/tips/{number}"))
    store, trees = Store(locate(str(repo.path))), set()
    for order in itertools.permutations(tips):
        tip = None
        for other in order:
            tip = merge_commits(
                store, RECORDS, "origin", tip, other, ("Test", "test@example.invalid")
            )
        trees.add(store.find_tree(tip))
    assert len(trees) == 1 and not in_tree(repo, tip)


@pytest.fixture
def leak(repo):
    """The id of the first of three records that hold the secret."""
    repo.syncd("state", "set", "colour=green")
    repo.syncd("state", "set", f"key={SECRET}")
    leak = newest(repo)
    repo.syncd("state", "set", "ready=true")
    repo.syncd("state", "set", f'quoted=it is "{SECRET}"', "--project", "other")
    return leak


def test_a_search_finds_every_copy_without_quoting_it(repo, leak):
    before = repo.git("rev-parse", RECORDS.ref)
    assert len(find_leaks(repo)) == 3
    assert SECRET not in repo.run("redact", "--find", SECRET).out
    search = repo.spawn("redact", "--find", "-", stdin=subprocess.PIPE)
    listed, _ = search.communicate(f'"{SECRET}"\n')
    assert listed.count("other") == 1
    assert repo.git("rev-parse", RECORDS.ref) == before


def test_a_dry_run_says_where_the_words_would_remain(repo, leak):
    before = repo.git("rev-parse", RECORDS.ref)
    tried = repo.syncd("redact", leak, "--dry-run")
    assert not tried["redacted"]
    assert set(pluck(tried["remaining"], "id")) == set(find_leaks(repo)) - {leak}
    assert repo.git("rev-parse", RECORDS.ref) == before


def test_redacting_every_copy_keeps_the_rest_of_the_state(repo, leak):
    assert "lost key" in repo.run("redact", "--find", SECRET, "--all").err
    assert repo.syncd("state")["state"] == {"colour": "green", "ready": True}
    assert not in_tree(repo) and not in_index(repo)
    assert_sound(repo)


def test_a_value_that_a_stand_in_carries_on_can_still_be_redacted(repo):
    repo.syncd("state", "set", f"key={SECRET}")
    leak = newest(repo)
    repo.syncd("state", "set", "ready=true")
    assert pluck(repo.syncd("redact", newest(repo))["remaining"], "id") == [leak]
    assert repo.syncd("state")["state"] == {"key": SECRET, "ready": True}
    repo.syncd("redact", leak)
    assert repo.syncd("state")["state"] == {"ready": True} and not in_index(repo)


def test_sync_warns_once_in_each_clone_of_an_unsent_record_that_inherited_a_redacted_value(
    repo, remote
):
    repo.syncd("state", "set", f"key={SECRET}")
    repo.syncd("state", "set", "colour=green")
    repo.syncd("sync")
    other = remote.clone("other")
    other.syncd("state", "set", "own=text")
    repo.syncd("redact", "--find", SECRET, "--all")
    assert repo.run("sync").err == ""
    for clone in (other, repo):
        assert (
            "the project cart still has colour, key from a record that was redacted"
            in clone.run("sync").err
        )
        assert clone.run("sync").err == ""
    repo.syncd("redact", "--find", SECRET, "--all")
    for clone in (repo, other):
        assert clone.run("sync").err == ""
        assert not in_tree(clone) and not in_index(clone)


@pytest.mark.parametrize("later", [0, 1], ids=["latest", "middle"])
def test_a_walk_keeps_its_place_and_does_not_fork(repo, remote, later):
    repo.syncd("start", "p")
    repo.syncd("done", "one", "--note", SECRET)
    repo.syncd("sync")
    other = remote.clone("other")
    other.syncd("done", "two")
    if later:
        other.syncd("sync")
        repo.syncd("sync")
    before = repo.syncd("next")
    repo.syncd("redact", *find_leaks(repo))
    after = repo.syncd("next")
    assert (after["step"], after["visit"]) == (before["step"], before["visit"])
    for clone in (repo, other, repo):
        clone.syncd("sync")
    assert repo.syncd("done", "three")["status"] == "completed"
    summaries = pluck(repo.syncd("log", "project:cart"), "summary")
    assert [text.startswith("(redacted)") for text in summaries] == [False, False, True, False]
    assert not in_index(repo)
    assert_sound(repo)


@pytest.mark.parametrize("name", ["p", "c"], ids=["walk", "chain"])
def test_a_redacted_snapshot_stays_out_and_mended_definitions_are_pinned_anew(repo, name):
    repo.commit(directive(f"Use {SECRET}.") | chain(contract("a", directive="d")))
    repo.syncd("start", name)
    [snapshot] = find_leaks(repo)
    repo.syncd("redact", snapshot[:8])
    project = ("--project", "c") if name == "c" else ()
    assert repo.refused("next", *project)["code"] == "missing-snapshot"
    assert_sound(repo)
    assert repo.refused("start", name, "--refresh")["code"] == "redacted"
    repo.commit(directive("Use the vault."))
    refreshed = repo.syncd("start", "--refresh", "--project", "c" if name == "c" else "cart")
    assert refreshed["status"] == "active"
    assert not in_tree(repo)


def test_a_contract_keeps_its_verdicts_and_a_person_can_still_decide(repo):
    by_hand = contract(
        "b",
        acceptance_criteria=[criterion("taste", verification_method="manual")],
        deliverables=["b"],
    )
    repo.commit(chain(contract("a"), by_hand))
    deliver(repo, "c/a")
    repo.syncd("claim", "c/b")
    repo.commit({"b": SECRET})
    repo.run("done", "c/b", "--note", SECRET)
    assert find_leaks(repo, "contract") and find_leaks(repo, "transcript")
    repo.syncd("redact", *find_leaks(repo), *repo.column("select id from records"))
    assert statuses(repo) == {"a": "passed", "b": "waiting"}
    assert "content" not in repo.syncd("show", f"evaluation:{newest(repo, 'evaluation')}")
    repo.syncd("resolve", "c/b", "--accept", "--reason", "Fine")
    assert statuses(repo) == {"a": "passed", "b": "passed"}
    assert repo.syncd("log", "c/b") and repo.run("coverage", "c").code == 0
    assert not in_tree(repo) and not in_tree(repo, "refs/syncd/transcripts")
    assert_sound(repo)


@pytest.mark.parametrize("push", ["all", "results"])
def test_a_transcript_leaves_the_remote_and_a_clone_that_only_fetched(repo, remote, push):
    repo.commit(LEAKING | {".syncd.yaml": {"format": 1, "records": {"push": "all"}}})
    repo.git("push", "-q")
    evaluate(repo)
    repo.syncd("sync")
    other = remote.clone("other")
    assert SECRET in other.syncd("failures", "s")["failures"][0]["output"]
    repo.commit({".syncd.yaml": {"format": 1, "records": {"push": push}}})
    copy = repo.syncd("failures", "s")["failures"][0]["transcript"]
    assert pluck(repo.syncd("redact", copy)["remaining"], "kind") == ["snapshot", "attempt"]
    repo.syncd("sync")
    assert not in_tree(repo, "refs/syncd/transcripts") and not in_tree(remote, "syncd-transcripts")
    other.git("fetch", "-q", "origin", "syncd-records")
    assert other.syncd("failures", "s")["failures"][0]["output"] is None
    assert not (other.path / ".git/syncd/index/transcripts").exists()
    other.syncd("sync")
    assert not in_tree(other, "refs/syncd/transcripts") and not in_tree(remote, "syncd-transcripts")


def test_the_same_deliverables_are_not_kept_again(repo):
    repo.commit(chain(contract("a", deliverables=["b"])))
    deliver(repo, "c/a", {"b": SECRET}, code=1)
    repo.syncd("redact", *find_leaks(repo, "transcript"))
    deliver(repo, "c/a", {"a": "Made"})
    query = "select deliverables_snapshot ->> 'transcript' from contract_evaluations"
    assert len(set(repo.column(query))) == 1
    assert not in_tree(repo, "refs/syncd/transcripts")


def test_an_iteration_keeps_its_number_and_a_redacted_attempt_runs_again(repo):
    repo.commit(LEAKING)
    first = evaluate(repo, "--note", SECRET)["iteration"]
    repo.syncd("feedback", "s/a", f"It says {SECRET}")
    repo.syncd("redact", first["short_id"], newest(repo, "attempt"), *find_leaks(repo))
    assert repo.syncd("sql", "select iteration_id, notes, complete from iterations") == [
        {"iteration_id": 1, "notes": None, "complete": 0}
    ]
    assert repo.syncd("failures", "s")["total"] == 0 and not in_index(repo)
    assert_sound(repo)
    assert evaluate(repo)["iteration"]["complete"]


def test_a_suite_whose_snapshot_is_gone_runs_once_it_is_mended(repo):
    subject = {"command": python("print('a')")}
    repo.commit(suite(case("a", prompt=SECRET), subject=subject))
    evaluate(repo)
    repo.syncd("redact", "--find", SECRET, "--all")
    assert_sound(repo)
    assert repo.refused("failures", "s")["code"] == "no-results"
    assert "was redacted" in repo.run("eval", "s").out
    repo.commit(suite(case("a"), subject=subject))
    assert evaluate(repo)["iteration"]["complete"] and not in_tree(repo)


@pytest.mark.parametrize("first", [(), ("--force",)], ids=["plain", "forced"])
def test_forcing_is_no_way_to_record_redacted_definitions_again(repo, first):
    repo.commit(
        suite(case("a", prompt=SECRET), case("b"), subject={"command": python("print('a')")})
    )
    repo.syncd("eval", *first)
    repo.syncd("redact", "--find", SECRET, "--all")
    for again in ((), ("--force",), ("--dry-run",), ("--dry-run", "--force")):
        assert repo.syncd("eval", *again, code=1)["suites"][0]["error"]["code"] == "redacted"
    assert not in_tree(repo)


def test_a_suite_runs_again_when_what_leaked_had_no_bearing_on_its_results(repo):
    subject = {"command": python("print('a')")}
    repo.commit(suite(case("a"), subject=subject, description=SECRET))
    before = evaluate(repo)["iteration"]["id"]
    assert "`syncd eval`" in repo.run("redact", "--find", SECRET, "--all").err
    repo.commit(suite(case("a"), subject=subject, description="Mended"))
    after = evaluate(repo)
    assert after["iteration"]["id"] == before
    assert after["iteration"]["complete"] is True
    assert after["calls"] == 0
    assert not in_tree(repo)
    assert_sound(repo)


@pytest.mark.parametrize("piece", [SECRET[:12], SECRET[-9:]])
def test_a_search_lists_apart_what_holds_the_text_cut_short(repo, piece):
    repo.syncd("state", "set", f"quote=it says {piece}")
    reply = repo.syncd("redact", "--find", SECRET, "--all")
    assert reply["files"] == []
    assert pluck(reply["remaining"], "id") == [newest(repo)]
    said = repo.run("redact", "--find", SECRET).out
    assert "Its start or its end is also in 1 file" in said and piece not in said


def test_a_running_daemons_index_loses_the_text(repo):
    repo.syncd("daemon", "start")
    for number in range(5):
        repo.syncd("state", "set", f"key={number}{SECRET * 500}")
    (repo.path / ".git/syncd/index/records-1-0.0.0.db").write_text(SECRET)
    with syncd.open(repo.path) as opened:
        assert opened.redact(find=SECRET, all=True)["redacted"]
        assert not in_index(repo) and opened.status()["daemon"]["running"]


def test_a_reader_that_pins_the_log_only_delays_its_clearing(repo, monkeypatch):
    monkeypatch.setattr("syncd.repo.sync.redact._SCRUB_SECONDS", 0)
    repo.syncd("state", "set", f"key={SECRET}")
    with closing(
        sqlite3.connect(next((repo.path / ".git/syncd/index").glob("records-*.db")))
    ) as reader:
        reader.executescript("begin; select * from records")
        assert "another program is reading" in repo.run("redact", "--find", SECRET, "--all").err
        reader.rollback()
        assert not in_index(repo)


def test_a_tombstone_removes_nothing_but_records_and_blobs(repo):
    repo.syncd("state", "set", f"key={SECRET}")
    repo.syncd("redact", newest(repo))
    repo.syncd("state", "set", "n=1")
    own = repo.git("ls-tree", "-r", "--name-only", RECORDS.ref, "tombstones")
    assert repo.refused("redact", newest(repo, "tombstone"))["code"] == "is-a-tombstone"
    plant(
        repo,
        dict.fromkeys(
            (f"tombstones/{own}", "README", "tombstones/README", "tombstones/blobs"), b"{}"
        ),
    )
    plant(repo, {"records/broken.json": SECRET.encode(), "blobs/aa/kept.json": b"{}"})
    before = set(repo.git("ls-tree", "-r", "--name-only", RECORDS.ref).split())
    repo.syncd("redact", "broken")
    assert before - set(repo.git("ls-tree", "-r", "--name-only", RECORDS.ref).split()) == {
        "records/broken.json"
    }
    assert repo.syncd("state")["state"] == {"n": 1}


def test_a_forks_tombstone_hides_nothing_from_a_review(repo, remote):
    repo.syncd("start", "p")
    repo.syncd("stop", "--reason", "Gave up")
    repo.syncd("sync")
    fork = remote.clone("fork")
    fork.syncd("redact", newest(fork))
    fork.git("branch", "syncd-records", RECORDS.ref)
    review = repo.syncd("review", "HEAD~1", "--records-from", fork.path)
    assert pluck(review["overrides"], "reason") == ["Gave up"]


def test_a_name_that_is_the_secret_stays_out_of_the_tombstones(repo):
    repo.syncd("state", "set", "n=1", "--project", SECRET)
    assert "part of a name" in repo.run("redact", "--find", SECRET, "--all").err
    assert not in_tree(repo) and not in_index(repo)


def test_bad_input_changes_nothing(repo):
    repo.syncd("state", "set", f"key={SECRET}")
    plant(
        repo,
        {
            "records/a-123456.json": b"[",
            "records/b-123456.json": json.dumps({"type": [1]}).encode(),
        },
    )
    leak, before = newest(repo), repo.git("rev-parse", RECORDS.ref)
    usages = [(), ("--all",), (leak, "--find", SECRET), (leak, "--all"), ("--find", " ")]
    for arguments in (*usages, ("--find", SECRET, "--all", "--reason", SECRET)):
        assert repo.refused("redact", *arguments, code=2)["code"] == "usage"
    for typed in ("", leak[-3:], "../../HEAD", "records", "nothing-like-it"):
        assert repo.refused("redact", leak, typed)["code"] == "not-found"
    assert repo.refused("redact", "123456")["code"] == "ambiguous-name"
    assert repo.git("rev-parse", RECORDS.ref) == before
    assert [repo.syncd("redact", leak, "b-123456")["redacted"] for _ in range(2)] == [True, False]
