"""`syncd improve`, from the logbook to a proposal."""

import json
import signal
import threading

import pytest

import syncd
from tests.evals.suites import case, directive, suite
from tests.improve.shouting import (
    BETTER,
    answer_as_subject,
    calls_to,
    configure,
    fenced,
    improve,
    script,
    shouting_suite,
)
from tests.models import Raw, as_usual, openai

A_DOLLAR_A_CALL = {"input": 100_000, "output": 100_000}


def name_case(asked):
    return asked.prompt.split()[-1]


def find_held_out(repo):
    return improve(repo, "--max-calls", "1", code=1)["held_out"]


def test_a_better_text_is_proposed_with_its_figures(measured):
    branch = improve(measured)["proposal"]
    written = json.loads(measured.git("show", f"{branch}:directives/d.yaml"))
    assert written["instructions"] == BETTER
    assert measured.git("diff", "--name-only", "main", branch) == "directives/d.yaml"
    message = measured.git("log", "-1", "--format=%B", branch)
    assert "On 4 held-out cases, the pass rate goes from 0% to 100%" in message


def test_the_work_tree_is_left_alone(measured):
    measured.write(directive("Not committed."))
    before = measured.git("diff"), measured.git("rev-parse", "HEAD")
    assert improve(measured)["proposal"]
    assert (measured.git("diff"), measured.git("rev-parse", "HEAD")) == before


def test_candidates_stay_out_of_the_trend(measured):
    before = (
        measured.syncd("sql", "select * from iterations"),
        measured.column("select * from runs"),
    )
    branch = improve(measured)["proposal"]
    after = measured.syncd("sql", "select * from iterations"), measured.column("select * from runs")
    assert after == before
    assert measured.syncd("eval", "s", "--rev", branch, "--dry-run")["suites"][0]["calls"] == 12


def test_the_proposer_hears_of_every_case_but_the_held_out(measured, server):
    held_out = find_held_out(measured)
    names = measured.column("select substr(eval_id, 3) from evals")
    for name in (held_out[0], min(set(names) - set(held_out))):
        measured.syncd("feedback", f"s/{name}", f"Louder, {name.title()}!")
    improve(measured)
    [prompt] = [asked.prompt for asked in calls_to(server, "writer")]
    assert {name for name in names if name not in prompt.lower()} == set(held_out)
    assert prompt.count("Louder") == 1


def test_failures_come_from_the_logbook_while_held_out_cases_run_once_a_side(measured, server):
    held_out = improve(measured)["held_out"]
    subject = calls_to(server, "subject")
    assert sorted(name_case(asked) for asked in subject if asked.system != BETTER) == held_out
    assert len([asked for asked in subject if asked.system == BETTER]) == 12


def test_a_deterministic_suite_never_runs_the_old_text_again(repo, server):
    repo.commit(shouting_suite(deterministic=True))
    repo.syncd("eval", "s")
    server.take()
    improve(repo)
    assert {asked.system for asked in calls_to(server, "subject")} == {BETTER}


def test_a_suite_that_never_ran_is_measured_first(repo):
    assert improve(repo)["calls"] == 8 + 1 + 8 + 4 + 4


def test_a_text_that_helps_only_the_cases_it_saw_is_not_proposed(measured, server):
    held_out = find_held_out(measured)

    def knows_only_training(asked):
        return asked.prompt if name_case(asked) in held_out else answer_as_subject(asked)

    script(server, fenced(BETTER), subject=knows_only_training)
    reply = improve(measured, code=1)
    assert (reply["outcome"], reply["proposal"]) == ("not-better", None)


def test_an_error_on_a_held_out_case_counts_against_the_winner_for_good(measured, server):
    unlucky = find_held_out(measured)[0]

    def fails_once(asked):
        is_hit = name_case(asked) == unlucky and asked.system == BETTER
        return Raw(200, openai("", "length")) if is_hit else answer_as_subject(asked)

    script(server, fenced(BETTER), subject=fails_once)
    assert improve(measured, code=1)["comparison"]["errors"] == [unlucky]
    script(server, fenced(BETTER))
    assert improve(measured, code=1)["calls"] == 0


def test_a_second_winner_meets_a_stricter_test_even_without_the_notes(measured, server):
    held_out = find_held_out(measured)

    def needs_more(asked):
        is_missed = name_case(asked) in held_out and "all" not in asked.system
        return asked.prompt if is_missed else answer_as_subject(asked)

    script(server, fenced(BETTER), fenced("SHOUT it all."), subject=needs_more)
    improve(measured, code=1)
    for notes in (measured.path / ".git/syncd/improve").glob("*.json"):
        notes.unlink()
    reply = improve(measured)
    assert (reply["look"], reply["comparison"]["confidence"]) == (2, 0.975)
    assert "look 2" in measured.git("log", "-1", "--format=%B", reply["proposal"])


def test_too_few_cases_are_refused_before_any_call(repo, server):
    repo.commit(shouting_suite(6))
    assert improve(repo, code=1)["outcome"] == "too-few-cases"
    assert server.asked == []


def test_too_few_failing_cases_are_refused_before_any_call(repo, server):
    repo.commit(directive(BETTER))
    repo.syncd("eval", "s")
    server.take()
    assert improve(repo, code=1)["outcome"] == "too-few-cases"
    assert server.asked == []


def test_replies_that_cannot_be_used_are_failed_candidates(measured, server):
    cut = Raw(200, openai(fenced("SHOUT"), "length"))
    script(server, "SHOUT", cut, fenced("Be brief."), fenced("Be kind."), fenced(BETTER))
    outcomes = [candidate["outcome"] for candidate in improve(measured)["candidates"]]
    assert outcomes == ["failed", "failed", "failed", "dropped", "kept"]


def test_a_candidate_that_breaks_a_critical_assertion_is_dropped(repo):
    quiet = {"not": {"contains": "SAY"}, "critical": True}
    names = [f"word{number}x" for number in range(12)]
    loud = [[{"contains": name.upper()}, {"contains": "WORD"}] for name in names]
    repo.commit(suite(*(case(name, *both, quiet) for name, both in zip(names, loud, strict=True))))
    [candidate] = improve(repo, "--candidates", "1", code=1)["candidates"]
    assert "critical" in candidate["why"]


def test_each_directive_of_a_suite_has_its_turn(repo, server):
    other = {"directives/e.yaml": "description: Other\ninstructions: Be kind.\n"}
    repo.commit(other | shouting_suite(directives=["d", "e"]))
    script(server, fenced("Be short."), fenced("SHOUT."))
    branch = improve(repo)["proposal"]
    assert repo.git("diff", "--name-only", "main", branch) == "directives/e.yaml"


@pytest.mark.parametrize(
    "files",
    [
        {"directives/d.yaml": "skill: skills/d\n"},
        {"directives/d.yaml": "description: D\ninstructions_file: skills/d/SKILL.md\n"},
        {"directives/d.yaml": None},
    ],
    ids=["skill", "file", "included"],
)
def test_only_the_body_of_a_markdown_file_changes(repo, server, files):
    head = "---\nname: d  # Keep this.\ndescription: Answers.\n---\n\n"
    if files["directives/d.yaml"] is None:
        repo.write({".syncd.yaml": configure(server)[".syncd.yaml"] | {"include": ["skills"]}})
    repo.commit(files | {"skills/d/SKILL.md": head + "Be brief.\n"})
    branch = improve(repo)["proposal"]
    assert repo.git("show", f"{branch}:skills/d/SKILL.md") == head + BETTER


def test_a_budget_too_small_for_the_held_out_run_spends_nothing(measured, server):
    assert improve(measured, "--max-calls", "16", code=1)["outcome"] == "budget-spent"
    assert server.asked == []


def test_the_judges_calls_count(repo, server):
    names = [f"word{number}x" for number in range(12)]
    repo.commit(suite(*(case(name, f"It has {name.upper()}") for name in names)))

    def answer(asked):
        return as_usual(asked) if asked.is_for_the_judge else answer_as_subject(asked)

    script(server, fenced(BETTER), subject=answer)
    assert improve(repo)["calls"] == len(server.asked) == 1 + 2 * 24


@pytest.mark.parametrize("limit", [("--max-calls", "20"), ("--max-cost", "24")])
def test_a_spent_budget_is_resumed_without_paying_twice(repo, server, limit):
    files = configure(server, price=A_DOLLAR_A_CALL)
    files[".syncd.yaml"]["models"]["writer"]["price"] = {"input": 0, "output": 0}
    repo.commit(files)
    repo.syncd("eval", "s")
    server.take()
    script(server, fenced("Be kind."), fenced(BETTER))
    first = improve(repo, *limit, code=1)
    second = improve(repo)
    assert (first["calls"], second["calls"], len(server.asked)) == (9, 17, 26)


def test_a_limit_on_cost_needs_a_price(measured):
    assert improve(measured, "--max-cost", "1", code=1)["error"]["code"] == "unknown-cost"


def test_a_finished_search_costs_nothing_to_run_again(measured):
    first = improve(measured)
    with syncd.open(measured.path) as opened:
        second = opened.improve("s", model="writer")
    assert (second["proposal"], second["calls"], second["looks"]) == (first["proposal"], 0, 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_in_the_held_out_cases_is_resumed(measured, server, stop):
    held_out = find_held_out(measured)
    has_got_there = threading.Event()

    def hangs(asked):
        if name_case(asked) not in held_out:
            return answer_as_subject(asked)
        has_got_there.set()
        return server.hang()

    script(server, fenced(BETTER), subject=hangs)
    process = measured.spawn("improve", "s", "--model", "writer")
    assert has_got_there.wait(60)
    process.send_signal(stop)
    process.communicate()
    script(server, fenced(BETTER))
    reply = improve(measured)
    assert (reply["calls"], reply["look"]) == (8, 1)


def test_nothing_is_called_without_approval(repo, server, monkeypatch):
    monkeypatch.delenv("SYNCD_TRUST")
    assert improve(repo, code=1)["error"]["code"] == "untrusted"
    assert server.asked == []


def test_a_suite_with_no_directive_cannot_be_improved(repo):
    repo.commit(shouting_suite(directives=[]))
    assert improve(repo, code=1)["error"]["code"] == "not-improvable"


def test_a_suite_that_main_lacks_is_proposed_on_top_of_head(repo):
    repo.git("switch", "-q", "-c", "more-cases")
    repo.commit(shouting_suite(15))
    assert repo.git("rev-parse", improve(repo)["proposal"] + "^") == repo.git("rev-parse", "HEAD")


def test_an_agent_is_given_each_candidate_as_its_skill(repo, server):
    reads_its_skill = "grep -q SHOUT .agents/skills/d/SKILL.md && tr a-z A-Z || cat"
    agents = {"agents": {"own": {"command": ["sh", "-c", reads_its_skill]}}}
    repo.commit(
        {
            ".syncd.yaml": configure(server)[".syncd.yaml"] | agents,
            "directives/d.yaml": "skill: skills/d\n",
            "skills/d/SKILL.md": "---\nname: d\ndescription: Answers.\n---\nBe brief.\n",
        }
        | shouting_suite(8, subject={"agent": "own"})
    )
    assert improve(repo)["proposal"]


def test_a_gain_that_may_be_chance_says_how_to_tell(repo, server):
    unmended = find_held_out(repo)[:2]

    def answer(asked):
        return asked.prompt if name_case(asked) in unmended else answer_as_subject(asked)

    script(server, fenced(BETTER), subject=answer)
    assert "more cases or `repeats`" in improve(repo, code=1)["reason"]


def test_a_limit_that_allows_no_step_asks_for_more_room(repo):
    assert "again with room for that" in improve(repo, "--max-calls", "1", code=1)["reason"]
