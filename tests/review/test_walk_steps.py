"""How each step of a walk went, in the table `visits`, in a review and in a report."""

import pytest
from markdown_it import MarkdownIt

from syncd.review.markdown import render_comment
from tests.frozen.thawing import FROZEN, records_in, thaw
from tests.review.test_markdown import LIVE_MARKUP, MARKUP

SIGN_OFF = {"id": "ok", "description": "It reads well.", "verification_method": "manual"}


@pytest.fixture
def clock(monkeypatch):
    """Returns a function that moves the records' clock on by some seconds."""
    milliseconds = [1_900_000_000_000]
    monkeypatch.setattr("syncd.storage.records.clock._read_milliseconds", lambda: milliseconds[0])
    monkeypatch.setattr("syncd.storage.records.clock._latest", 0)
    return lambda seconds: milliseconds.insert(0, milliseconds[0] + seconds * 1000)


@pytest.fixture
def retried(shop, clock, monkeypatch):
    """ann took 10 s over red. bob failed green's gate after 20 s, and passed it 100 s later."""
    shop.syncd("start", "fix")
    monkeypatch.setenv("SYNCD_AGENT", "ann")
    clock(4)
    shop.syncd("state", "set", "aside=1")
    clock(6)
    shop.red()
    monkeypatch.setenv("SYNCD_AGENT", "bob")
    clock(20)
    shop.run("done", "green")
    clock(100)
    shop.green()
    shop.commit()
    return shop


def list_visits(repo, columns="step_id, outcome, seconds, agent"):
    rows = repo.syncd("sql", f"select {columns} from visits order by record_id")
    return [tuple(row.values()) for row in rows]


def test_each_finished_visit_has_a_row(retried):
    assert list_visits(retried) == [
        ("red", "success", 10, "ann"),
        ("green", "failure", 20, "bob"),
        ("green", "success", 100, "bob"),
    ]


@pytest.fixture
def handed_in(shop, clock, monkeypatch):
    step = {"directive": "edit", "acceptance_criteria": [SIGN_OFF]}
    shop.commit({"paths/other.yaml": {"steps": [step]}})
    monkeypatch.setenv("SYNCD_AGENT", "ann")
    shop.syncd("start", "other")
    clock(5)
    shop.write({"README.md": "Better.\n"})
    shop.run("done", "edit")
    monkeypatch.delenv("SYNCD_AGENT")
    clock(500)
    return shop


def test_a_visit_that_waits_for_a_person_is_not_finished(handed_in):
    assert list_visits(handed_in) == []


@pytest.mark.parametrize(("verdict", "outcome"), [("--accept", "success"), ("--reject", "failure")])
def test_a_signed_off_visit_is_the_agents_with_the_persons_verdict(handed_in, verdict, outcome):
    handed_in.run("resolve", "edit", verdict, "--reason", "Read it")
    assert list_visits(handed_in) == [("edit", outcome, 5, "ann")]


def test_the_first_releases_records_have_visits(tmp_path):
    frozen = thaw(tmp_path / "site")
    done = {record["id"] for record in records_in(FROZEN / "records") if record["type"] == "done"}
    found = frozen.column("select record_id from visits where seconds >= 0 and agent > ''")
    lost = frozen.column("select id from _lines where lost")
    assert done - set(lost) <= set(found)
    assert done


def test_a_review_sums_up_each_step(retried):
    [walk] = retried.review()["walks"]
    keys = ("step", "outcome", "tries", "seconds", "agents")
    assert [[step[key] for key in keys] for step in walk["steps"]] == [
        ["red", "success", 1, 10, ["ann"]],
        ["green", "success", 2, 120, ["bob"]],
    ]


def test_the_comment_has_a_row_with_the_gates_evidence(retried):
    row = r"| green | success | 2 | 2 min | bob | **passed (passes):** "
    comment = render_comment(retried.review())
    [line] = [line for line in comment.split("\n") if line.startswith(row)]
    assert line.endswith("it exited with 0 |")
    assert "covers src/cart.py, tests/cart.sh" in comment


def test_a_stopped_walk_shows_where_it_stopped(shop):
    shop.reach_green()
    shop.syncd("stop")
    [walk] = shop.review()["walks"]
    assert [step["outcome"] for step in walk["steps"]] == ["success", "stopped"]


def test_markup_in_evidence_and_agents_stays_in_its_cell(retried):
    review = retried.review()
    step = review["walks"][0]["steps"][0]
    step["report"] = {"test": MARKUP}
    step["agents"] = [MARKUP.replace(" <", "<")]
    step["evidence"][0] |= {"criterion": MARKUP, "feedback": MARKUP, "quotes": [MARKUP]}
    html = MarkdownIt().enable("table").render(render_comment(review))
    assert not LIVE_MARKUP.search(html)
    assert html.count("<td>") == 12


def test_many_long_walks_fit_the_comment(retried):
    review = retried.review()
    [walk] = review["walks"]
    step = walk["steps"][0]
    step["evidence"] = [step["evidence"][0] | {"feedback": "x" * 2000}] * 5
    review["walks"] = [walk | {"steps": [step] * 12}] * 30
    comment = render_comment(review)
    assert len(comment.encode()) <= 65_000
    assert "| red |" in comment


@pytest.fixture
def abandoned(retried):
    """Another walk was stopped at red, and a third is still there."""
    retried.syncd("start", "fix")
    retried.syncd("stop")
    retried.syncd("start", "fix")
    return retried


def test_a_report_totals_each_step(abandoned):
    [path] = abandoned.syncd("report")["paths"]
    keys = ("step", "visits", "failures", "looped", "median_seconds", "stopped", "unfinished")
    assert [[step[key] for key in keys] for step in path["step_statistics"]] == [
        ["red", 1, 0, 0, 10, 1, 1],
        ["green", 2, 1, 1, 60, 0, 0],
    ]


def test_the_page_names_the_worst_steps(abandoned, tmp_path):
    abandoned.run("report", "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<b>Fails:</b> green (1 of 2 visits)" in page
    assert "<b>Abandoned at:</b> red (1 stopped, 1 still open)" in page
