"""The assertions about what an agent did. One that lacks the facts raises EffectError."""

from collections.abc import Callable, Sequence
from typing import Any

from syncd.base.wording import counted, one_line, some
from syncd.core.definitions.documents import Document
from syncd.core.definitions.scopes import Scope
from syncd.core.definitions.suites.assertions import TRIGGER_KIND
from syncd.core.definitions.suites.tool_tests import ToolTest, read_tool_test
from syncd.core.formats.atif import ToolKind, Trajectory
from syncd.core.formats.tool_calls import (
    MadeCall,
    find_kind,
    fold_skill_name,
    is_call_of,
    list_argument_texts,
    list_asked_skills,
    list_made_calls,
    list_steps,
)
from syncd.core.render.trajectories import format_cost, summarize_call
from syncd.effects.runtime import EffectError
from syncd.grading.outcome import Outcome, TimedSearch
from syncd.grading.shown_work import TOO_MANY
from syncd.grading.trajectories import is_cut, require_trajectory
from syncd.storage.records.transcripts import RecordedWalk, Transcript

_MOST_CALLS_NAMED = 12
_LONGEST_CALL = 100


def _check_skill_used(name: str, transcript: Transcript) -> Outcome:
    """Check that a skill was loaded, by its name or its directive's. A failed load is none."""
    trajectory = require_trajectory(transcript)
    calls = list_made_calls(trajectory)
    asking = _select_asking(calls, [name, _find_installed_name(trajectory, name)])
    loading = [made for made in asking if _has_loaded(made)]
    if loading:
        return Outcome(passed=True, evidence=f"it loaded {name}: {_name_calls(loading)}")
    if asking:
        why = one_line(asking[-1].result)
        return Outcome(passed=False, evidence=f"it asked for {name}, and that failed: {why}")
    return Outcome(passed=False, evidence=_describe_other_skills(calls))


def _check_trigger(is_wanted: object, transcript: Transcript) -> Outcome:
    """Check the agent's choice of a skill. The run may have been ended before it was loaded."""
    trajectory = require_trajectory(transcript)
    skills = (trajectory.extra or {}).get("tested_skills")
    if not isinstance(skills, list) or not (skills or transcript.baseline):
        message = "`should_trigger` needs a skill, and none of the suite's `directives` is one"
        raise EffectError(message, "list a directive that has `skill`")
    calls = list_made_calls(trajectory)
    asking = _select_asking(calls, list(map(str, skills)))
    if asking:
        # To end the run may fail the call, which says nothing of the agent's choice.
        choices = [made._replace(has_failed=False) for made in asking]
        return Outcome(bool(is_wanted), f"it chose the skill: {_name_calls(choices)}")
    return Outcome(not is_wanted, _describe_other_skills(calls))


def _check_tool_used(written: str | Document, transcript: Transcript) -> Outcome:
    test = read_tool_test(written)
    calls = list_made_calls(require_trajectory(transcript))
    search = TimedSearch()
    found = [made for made in calls if _is_match(made, test, search)]
    if found:
        evidence = f"{counted(len(found), 'call')} of {test.describe_calls()}: {_name_calls(found)}"
    else:
        same_tool = [made for made in calls if is_call_of(made.call, test.name)]
        evidence = f"no call of {test.describe_calls()}; {_describe_calls(same_tool or calls)}"
    return Outcome(test.allows_count(len(found)), evidence)


def _check_tool_order(written: list[str | Document], transcript: Transcript) -> Outcome:
    calls = list_made_calls(require_trajectory(transcript))
    search = TimedSearch()
    remaining = iter(calls)  # Each search uses it up as far as its match.
    found: list[MadeCall] = []
    for test in map(read_tool_test, written):
        match = next((made for made in remaining if _is_match(made, test, search)), None)
        if match is None:
            missing = f"no call of {test.describe_calls()}"
            if found:
                missing += f" after {_name_calls(found[-1:])}"
            return Outcome(passed=False, evidence=f"{missing}; {_describe_calls(calls)}")
        found.append(match)
    return Outcome(passed=True, evidence=f"in this order: {_name_calls(found)}")


def _check_changes_only(patterns: list[str], transcript: Transcript) -> Outcome:
    if transcript.files is None:
        message = "the subject had no folder to change"
        raise EffectError(message, "changes_only needs an agent or a command as the subject")
    written = {name: file for name, file in transcript.files.items() if not file.clutter}
    changes = {name: f"wrote {name}" for name in written}
    changes |= {name: f"removed {name}" for name in transcript.removed or ()}
    scope = Scope(patterns)
    outside = [change for name, change in changes.items() if not scope.allows(name)]
    if outside:
        return Outcome(passed=False, evidence=f"outside those patterns, it {some(outside)}")
    if any((file.omitted or "").endswith(TOO_MANY) for file in written.values()):
        message = "the subject changed too many files for all their names to be kept"
        raise EffectError(message, "list those that are no work under the subject's `clutter`")
    return Outcome(passed=True, evidence=f"it {some(list(changes.values())) or 'changed nothing'}")


def _check_follows(path: str, transcript: Transcript) -> Outcome:
    if transcript.walks is None:
        message = "the subject's walks are not known"
        raise EffectError(message, "follows needs `subject: {agent: NAME}`")
    is_followed = any(walk.path == path and walk.status == "completed" for walk in transcript.walks)
    walks = [_describe_walk(walk) for walk in transcript.walks]
    return Outcome(is_followed, some(walks) or "it began no walk")


def _check_max_cost(limit: float, transcript: Transcript) -> Outcome:
    trajectory = require_trajectory(transcript)
    cost = _find_cost(trajectory)
    if cost is None:
        hint = "max_cost needs a subject that reports its cost, or a model whose price is known"
        raise EffectError("what the subject cost is not known", hint)
    shown = format_cost(cost, is_estimate=trajectory.totals.is_cost_estimated)
    return Outcome(cost <= limit, f"it cost {shown}")


def _check_max_steps(limit: int, transcript: Transcript) -> Outcome:
    steps = sum(step.source == "agent" for step in list_steps(require_trajectory(transcript)))
    return Outcome(steps <= limit, f"it took {counted(steps, 'step')}")


# The checks that need only a transcript, by the key of their assertion.
AGENT_CHECKS: dict[str, Callable[[Any, Transcript], Outcome]] = {
    "tool_used": _check_tool_used,
    "tool_order": _check_tool_order,
    "skill_used": _check_skill_used,
    TRIGGER_KIND: _check_trigger,
    "changes_only": _check_changes_only,
    "follows": _check_follows,
    "max_cost": _check_max_cost,
    "max_steps": _check_max_steps,
}


def _is_match(made: MadeCall, test: ToolTest, search: TimedSearch) -> bool:
    if not is_call_of(made.call, test.name):
        return False
    if test.matching is None:
        return True
    texts = list_argument_texts(made.call)
    if any(search.find_span(test.matching, text) for text in texts):
        return True
    if any(map(is_cut, texts)):
        message = f"the arguments of a call of {test.name} were too long to keep whole"
        raise EffectError(message, "test what it wrote with `command`")
    return False


def _find_installed_name(trajectory: Trajectory, directive: str) -> str:
    names = (trajectory.extra or {}).get("skill_names")
    return str(names.get(directive, directive)) if isinstance(names, dict) else directive


def _select_asking(calls: Sequence[MadeCall], names: Sequence[str]) -> list[MadeCall]:
    wanted = set(map(fold_skill_name, names))
    return [made for made in calls if wanted.intersection(list_asked_skills(made.call))]


def _has_loaded(made: MadeCall) -> bool:
    if not made.has_failed:
        return True
    # A command may print the skill, and then fail at something else.
    return find_kind(made.call) == ToolKind.SHELL and "\ndescription:" in made.result


def _find_cost(trajectory: Trajectory) -> float | None:
    """Return the total, or else the sum of the replies' costs if each has one."""
    if trajectory.totals.total_cost_usd is not None:
        return trajectory.totals.total_cost_usd
    replies = [step for step in list_steps(trajectory) if step.source == "agent"]
    costs = [step.metrics.cost_usd if step.metrics else None for step in replies]
    if not costs or None in costs:
        return None
    return round(sum(filter(None, costs)), 10)


def _describe_walk(walk: RecordedWalk) -> str:
    if walk.status == "active":
        return f"it left its walk of {walk.path} unfinished"
    return f"its walk of {walk.path} is {walk.status}"


def _describe_other_skills(calls: Sequence[MadeCall]) -> str:
    others = dict.fromkeys(name for made in calls for name in list_asked_skills(made.call))
    if others:
        return f"it chose only {some(list(others))}"
    return f"it chose no skill; {_describe_calls(calls)}"


def _describe_calls(calls: Sequence[MadeCall]) -> str:
    return f"it called {_name_calls(calls)}" if calls else "it called no tool"


def _name_calls(calls: Sequence[MadeCall]) -> str:
    names = []
    for made in calls:
        name = f"`{one_line(summarize_call(made.call), _LONGEST_CALL)}`"
        names.append(f"{name} (failed)" if made.has_failed else name)
    return some(names, _MOST_CALLS_NAMED)
