"""Gives one assertion its verdict: pass, fail, or an error, which is neither."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from syncd.base.wording import clipped, some
from syncd.core.definitions.suites.assertions import strip_negations
from syncd.effects.commands import run_command
from syncd.effects.feed import Feed
from syncd.effects.models import Model
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError, Runtime
from syncd.effects.trust import Command
from syncd.grading.agent_checks import AGENT_CHECKS
from syncd.grading.checks import TRANSCRIPT_CHECKS, check_file_exists
from syncd.grading.criteria import Criterion
from syncd.grading.judge import TRAJECTORY_SECTION, ask_judge
from syncd.grading.outcome import Outcome
from syncd.grading.shown_work import list_media, render_work
from syncd.grading.trajectories import is_cut, render_for_judge
from syncd.storage.records.eval_records import AssertionVerdict
from syncd.storage.records.transcripts import Transcript

_LONGEST_EVIDENCE = 2_000
_DEFAULT_COMMAND_SECONDS = 60


class Material(NamedTuple):
    """What is graded: a subject's output, or the deliverables at a gate."""

    transcript: Transcript  # As it was made. Code checks this one.
    masked: Transcript  # With secrets masked. The judge sees this one, and evidence quotes it.
    context: Mapping[str, str | None]  # More for the judge to see, by the name of its section.
    place: Callable[[], Place]  # Where a command runs, and where files are looked for.
    quotable: str | None = None  # At a gate: the text that a judged pass must quote from.
    read_pieces: Callable[[], Iterable[str]] | None = None  # For a command, in place of the output.


def grade_assertion(
    runtime: Runtime, judge: Model | None, criterion: Criterion, material: Material
) -> AssertionVerdict:
    """Grade one assertion.

    A fatal EffectError is raised, as it is about the judge or the command and not the material.
    """
    try:
        if criterion.is_judged:
            assert judge is not None
            return _grade_by_judge(runtime, judge, criterion, material)
        return _build_verdict(runtime, criterion, _run_check(runtime, criterion, material))
    except EffectError as error:
        if error.is_fatal:
            raise
        return build_error_verdict(criterion, runtime.mask(str(error)))


def build_error_verdict(criterion: Criterion, why: str) -> AssertionVerdict:
    return AssertionVerdict(
        assertion=criterion.identity,
        key=criterion.key,
        text=criterion.text,
        status="error",
        evidence=clipped(why, _LONGEST_EVIDENCE),
    )


def _build_verdict(runtime: Runtime, criterion: Criterion, outcome: Outcome) -> AssertionVerdict:
    """Turn the outcome of the innermost test into the verdict of the whole assertion."""
    passed = outcome.passed
    assertion = criterion.assertion
    while "not" in assertion:
        passed = not passed
        assertion = assertion["not"]
    return AssertionVerdict(
        assertion=criterion.identity,
        key=criterion.key,
        text=criterion.text,
        status="pass" if passed else "fail",
        evidence=clipped(runtime.mask(outcome.evidence), _LONGEST_EVIDENCE),
    )


def _grade_by_judge(
    runtime: Runtime, judge: Model, criterion: Criterion, material: Material
) -> AssertionVerdict:
    claim = strip_negations(criterion.assertion)["judge"]
    output = runtime.mask(render_work(material.masked))  # Text in UTF-16 is not masked yet.
    trajectory = render_for_judge(material.masked)
    context = {**material.context, TRAJECTORY_SECTION: trajectory}
    judgement = ask_judge(judge, claim, output, context, material.quotable)
    needs_quote = material.quotable is not None and "not" not in criterion.assertion
    if needs_quote and judgement.passed and not judgement.quote:
        raise EffectError("the judge passed it with no quotation that is in the deliverables")
    evidence = judgement.evidence
    media = list_media(material.masked)
    if media:
        evidence += f" (The judge was not shown {some(media, 3)}.)"
    if trajectory and is_cut(trajectory):
        evidence += " (The judge was not shown the middle of a very long text in the trajectory.)"
    verdict = _build_verdict(runtime, criterion, Outcome(judgement.passed, evidence))
    return verdict.replace(
        judge=judge.spec.label,
        tokens=judgement.tokens,
        input_tokens=judgement.input_tokens,
        output_tokens=judgement.output_tokens,
        quote=clipped(judgement.quote, _LONGEST_EVIDENCE) or None,
    )


def _run_check(runtime: Runtime, criterion: Criterion, material: Material) -> Outcome:
    test = strip_negations(criterion.assertion)
    if criterion.command:
        return _check_command(runtime, criterion.command, test, material)
    expected = test[criterion.kind]
    if criterion.kind == "file_exists":
        return check_file_exists(expected, material.place().folder)
    if criterion.kind in AGENT_CHECKS:
        # A trajectory is masked as it is recorded, so a stored one gets the same verdict.
        return AGENT_CHECKS[criterion.kind](expected, material.masked)

    check = TRANSCRIPT_CHECKS[criterion.kind]
    outcome = check(expected, material.transcript)
    if material.masked.output == material.transcript.output:
        return outcome
    # Evidence is an excerpt, and half of a secret would get past the mask.
    masked_outcome = check(expected, material.masked)
    if masked_outcome.passed == outcome.passed:
        return masked_outcome
    return Outcome(outcome.passed, "what decides it is in a part of the output that was masked")


def _check_command(
    runtime: Runtime, command: Command, test: Mapping[str, Any], material: Material
) -> Outcome:
    seconds = test.get("timeout", _DEFAULT_COMMAND_SECONDS)
    place = material.place()
    if material.read_pieces:
        with closing(Feed(material.read_pieces())) as feed:
            finished = run_command(runtime, command, place, feed, seconds)
    else:
        finished = run_command(runtime, command, place, material.transcript.output, seconds)
    evidence = f"it exited with {finished.code}"
    printed = finished.output_tail(runtime.mask)
    if printed:
        evidence += f": {printed}"
    return Outcome(finished.code == test.get("exit_code", 0), evidence)
