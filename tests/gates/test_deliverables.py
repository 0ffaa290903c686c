import pytest

from tests.chains.building import chain, checked, criterion, deliver, evaluation, gated


@pytest.mark.parametrize(
    ("check", "after", "passes"),
    [
        ({"contains": "TODO"}, None, False),
        ({"not": {"contains": "TODO"}}, "Kept\nDone\n", True),
        ({"contains": "Kept"}, "Kept\nDone\n", False),
        ({"contains": "notes"}, "Kept\nDone\n", False),
        ({"equals": "++ Done"}, "Kept\n++ Done\n", True),
    ],
)
def test_a_check_reads_only_the_lines_that_a_diff_adds(repo, check, after, passes):
    repo.commit({"notes": "Kept\nTODO\n"} | chain(checked("a", check)))
    reply = deliver(repo, "c/a", {"notes": after}, code=0 if passes else 1)
    assert evaluation(reply)["passed"] is passes


def test_an_untracked_file_from_before_the_walk_counts_only_once_it_is_added(repo, wait):
    step = {"description": "A", "acceptance_criteria": [criterion("it", {"contains": "old"})]}
    repo.commit({"directives/a.yaml": step, "paths/p.yaml": "steps: [a]\n"})
    repo.write({"notes": "old\n"})
    wait(60)
    repo.syncd("start", "p")
    ran = repo.run("done", "a")
    assert ran.code == 1
    assert "notes was there before the walk" in ran.err
    repo.git("add", "notes")
    assert repo.syncd("done", "a")["status"] == "completed"


@pytest.fixture
def claimed(repo):
    """`c/a` is claimed. A command and the judge check its files in src/, with no retry to spare."""
    criteria = [criterion("word"), criterion("ok", {"command": ["true"]})]
    repo.commit(chain(gated(*criteria, deliverables=["src/**"]), max_retries=0))
    repo.syncd("claim", "c")
    return repo


def assert_no_retry_was_used(repo):
    repo.commit({"src/big.txt": "word"})
    assert repo.syncd("done", "c/a")["contract"]["failures"] == 0


def test_deliverables_must_be_there(claimed):
    assert claimed.refused("done", "c/a")["code"] == "no-deliverables"
    assert_no_retry_was_used(claimed)


def test_deliverables_must_be_committed(claimed):
    claimed.write({"src/big.txt": "word"})
    assert claimed.refused("done", "c/a")["files"] == ["src/big.txt"]
    assert_no_retry_was_used(claimed)


def test_deliverables_are_not_cut_to_fit_the_judge(claimed, server):
    claimed.commit({"src/big.txt": "word " * 90_000})
    assert claimed.refused("done", "c/a")["code"] == "too-large"
    assert server.asked == []
    assert_no_retry_was_used(claimed)


def test_a_gate_runs_only_once_it_is_approved(claimed, monkeypatch):
    claimed.commit({"src/big.txt": "word"})
    monkeypatch.delenv("SYNCD_TRUST")
    assert claimed.refused("done", "c/a")["code"] == "untrusted"
    claimed.syncd("trust", "--yes")
    assert_no_retry_was_used(claimed)


def test_the_judge_sees_each_deliverable_under_its_name(claimed, server):
    claimed.commit({"src/big.txt": "word", "src/logo.png": b"\x89PNG\0\0"})
    claimed.write({"notes.txt": "No deliverable"})
    claimed.syncd("done", "c/a")
    expected = "=== src/big.txt ===\nword\n=== src/logo.png ===\n(a binary file)"
    assert server.asked[0].section("output") == expected
