"""The pages of a walk, a gate's run, a conversation and a chain."""

import json

import pytest

from syncd.report.listing import Listing, Row
from tests.agents.driver.agents import Scene
from tests.chains.building import chain, contract, deliver
from tests.web.walking import MARKUP, find_link, finish, hand_in, read_text, start


@pytest.fixture
def conversed(repo, tmp_path):
    """The page of a walk whose agent made 150 calls, the first with a huge result."""
    calls = [
        {"tool_call_id": f"c{n}", "function_name": "Bash", "arguments": {"command": f"echo {n}"}}
        for n in range(150)
    ]
    results = [{"source_call_id": "c0", "content": MARKUP + "x" * 50_000 + "the end"}]
    step = {"step_id": 1, "source": "agent", "message": "Done.", "tool_calls": calls}
    step["observation"] = {"results": results}
    file = tmp_path / "trajectory.json"
    file.write_text(json.dumps({"agent": {"name": "own", "version": "1"}, "steps": [step]}))
    scene = Scene(repo, tmp_path / "seen")
    scene.define({"steps": ["one"]})
    scene.script(one=f'cp {file} "$SYNCD_TRAJECTORY"; report')
    scene.run()
    return "/walks/" + repo.column("SELECT id FROM walks")[0]


def test_a_finished_walk_keeps_its_page(repo, ui):
    page = start(repo, ["r"], {"r": {"reports_state": {"pages": "count"}}})
    finish(repo, "r", "--set", "pages=7", "--note", "All written")
    repo.syncd("start", "p", "--project", "shop")
    assert "finished r All written pages = 7" in read_text(ui.get(page))


def test_a_change_of_state_after_the_end_is_no_part_of_the_walk(repo, ui):
    page = start(repo, ["d"])
    finish(repo, "d")
    repo.syncd("state", "set", "afterwards=1", "--project", "shop")
    assert "afterwards" not in ui.get(page)


def test_a_waiting_walk_shows_the_diff_that_was_handed_in(repo, ui):
    assert "Thirty days" in ui.get(hand_in(repo))


def test_notes_and_diffs_stay_text(repo, ui):
    page = ui.get(hand_in(repo, {f"{MARKUP}.md": MARKUP}, "--note", MARKUP))
    assert MARKUP in read_text(page)
    assert MARKUP not in page


def test_a_huge_diff_is_shown_a_page_at_a_time(repo, ui):
    lines = "".join(f"line {number}.\n" for number in range(2_500))
    evaluation = find_link(ui.get(hand_in(repo, {"big.txt": lines})), "/evaluations/")
    assert "line 2499." not in ui.get(evaluation)
    assert "line 2499." in ui.get(evaluation + "&page=3")


def test_a_gate_that_waits_is_given_no_score(repo, ui):
    evaluation = find_link(ui.get(hand_in(repo)), "/evaluations/")
    assert "no final score until a person decides" in ui.get(evaluation)


def test_a_removed_line_that_looks_like_a_heading_is_kept():
    diff = "diff --git a/x y b/x y\n--- a/x y\n+++ b/x y\n@@ -4 +4 @@\n--- a/comment\n+new\n"
    assert Listing(diff, is_diff=True).rows == [
        Row("file", "x y"),
        Row("hunk", "@@ -4 +4 @@"),
        Row("removed", "-- a/comment", 4),
        Row("added", "new", None, 4),
    ]


def test_a_diff_with_no_headings_has_no_line_numbers():
    assert Listing(" kept\n--- gone\n@@\n+new", is_diff=True).rows == [
        Row("same", "kept"),
        Row("removed", "-- gone"),
        Row("hunk", "⋯"),
        Row("added", "new"),
    ]


def test_a_changed_file_has_its_diff_before_it_is_committed(repo, ui):
    page = hand_in(repo)
    assert "Thirty days" in ui.get(find_link(ui.get(page), f"{page}/files"))


def test_a_version_that_is_gone_is_explained(repo, ui):
    page = hand_in(repo)
    repo.git("prune")
    assert "not at hand" in ui.get(f"{page}/files?file=terms.md")


def test_a_file_that_the_walk_did_not_change_is_not_shown(repo, ui):
    assert "did not change" in ui.get(hand_in(repo) + "/files?file=.syncd.yaml", status=404)


def test_another_clone_shows_the_walk_without_its_transcripts(repo, serve):
    page = hand_in(repo)
    clone = repo.clone("other")
    clone.git("fetch", "-q", "origin", "refs/syncd/records:refs/syncd/records")
    assert "does not have the text that the gate saw" in serve(clone).get(page)


def test_a_redacted_note_is_gone_from_the_timeline(repo, ui):
    page = hand_in(repo, None, "--note", "a private remark")
    repo.syncd("redact", "--find", "a private remark", "--all")
    shown = ui.get(page)
    assert "redacted" in shown
    assert "private remark" not in shown


def test_a_walk_without_its_snapshot_says_how_to_go_on(repo, ui):
    page = hand_in(repo)
    repo.syncd("redact", repo.column("SELECT snapshot FROM walks")[0])
    assert "syncd start --refresh" in ui.get(page)


@pytest.mark.parametrize("page", ["walks", "evaluations", "conversations", "chains", "paths"])
def test_an_unknown_name_is_not_found(ui, page):
    assert 'data-code="not-found"' in ui.get(f"/{page}/nothing", status=404)


def test_the_timeline_has_the_first_tool_calls(ui, conversed):
    assert "Bash echo 5 and 144 more calls" in read_text(ui.get(conversed))


def test_a_long_conversation_is_cut_with_ways_to_the_rest(ui, conversed):
    conversation = find_link(ui.get(conversed), "/conversations/")
    first_page = ui.get(conversation)
    assert MARKUP not in first_page
    assert "the end" not in first_page
    assert ui.get(find_link(first_page, conversation.partition("?")[0] + "/")).endswith("the end")
    assert "echo 149" in ui.get(conversation + "&page=2")


def test_a_missing_conversation_is_explained(repo, ui, conversed):
    repo.git("update-ref", "-d", "refs/syncd/transcripts")
    assert "Its conversation is not in this clone" in ui.get(conversed)


def test_a_chain_shows_holders_and_dependencies(repo, ui):
    repo.commit(chain(contract("a"), contract("b", "a")))
    repo.syncd("claim", "c/a", "--agent", "first")
    text = read_text(ui.get("/chains/c"))
    assert "Held by first" in text
    assert "It waits for a to pass" in text


def test_a_chains_timeline_has_its_gates(repo, ui):
    repo.commit(chain(contract("a")))
    deliver(repo, "c/a")
    assert "passed the gate of a" in read_text(ui.get("/chains/c?view=timeline"))


def test_a_contract_and_its_walk_link_to_each_other(repo, ui):
    path = {"directives/d.yaml": "description: D\n", "paths/p.yaml": "steps: [d]\n"}
    repo.commit(path | chain(contract("a", path="p")))
    repo.syncd("claim", "c/a")
    walk = find_link(ui.get("/chains/c/a"), "/walks/")
    assert find_link(ui.get(walk), "/chains/").startswith("/chains/c/a?")
