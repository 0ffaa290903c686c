"""Gives one assertion its verdict: pass, fail, or an error, which is neither."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from syncd.base.wording import clipped
from syncd.core.definitions.suites.assertions import innermost
from syncd.effects.commands import Place, run_command
from syncd.effects.models import Model
from syncd.effects.runtime import EffectError, Runtime
from syncd.grading import checks
from syncd.grading.criteria import Criterion
from syncd.grading.judge import ask_judge

Result = dict[str, Any]

_LONGEST_EVIDENCE = 2_000
_COMMAND_SECONDS = 60


class Work(NamedTuple):
    """What is graded. `made` is the transcript as the subject left it, and `masked` as it may be shown."""

    made: checks.Made
    masked: checks.Made
    context: Mapping[str, str | None]
    place: Callable[[], Place]
    quotable: str | None = (
        None  # at a gate, where a judged pass needs a quotation: the text that it must be from
    )


def grade(world: Runtime, judge: Model | None, criterion: Criterion, work: Work) -> Result:
    """A fatal error is raised, as it is about the judge or the command and not about this work."""
    try:
        passed, evidence, facts = _test(world, judge, criterion, work)
    except EffectError as error:
        if error.is_fatal:
            raise
        return errored(criterion, world.mask(str(error)))
    assertion = criterion.assertion
    while "not" in assertion:
        passed, assertion = not passed, assertion["not"]
    return _result(criterion, "pass" if passed else "fail", world.mask(evidence)) | facts


def errored(criterion: Criterion, why: str) -> Result:
    return _result(criterion, "error", why)


def _result(criterion: Criterion, status: str, evidence: str) -> Result:
    names = {"assertion": criterion.identity, "key": criterion.key, "text": criterion.text}
    return names | {"status": status, "evidence": clipped(evidence, _LONGEST_EVIDENCE)}


def _test(
    world: Runtime, judge: Model | None, criterion: Criterion, work: Work
) -> tuple[bool, str, Result]:
    tested = innermost(criterion.assertion)
    value = tested[criterion.kind]
    if criterion.is_judged:
        assert judge is not None
        found = ask_judge(judge, value, _as_shown(work.masked), work.context, work.quotable)
        if (
            work.quotable is not None
            and found.passed
            and not found.quote
            and "not" not in criterion.assertion
        ):
            raise EffectError("the judge passed it with no quotation that is in the deliverables")
        quote = {"quote": clipped(found.quote, _LONGEST_EVIDENCE)} if found.quote else {}
        return (
            found.passed,
            found.evidence,
            {"judge": judge.spec.label, "tokens": found.tokens} | quote,
        )
    if criterion.command:
        seconds = tested.get("timeout", _COMMAND_SECONDS)
        done = run_command(world, criterion.command, work.place(), work.made["output"], seconds)
        said = done.last_words(world.mask)
        return (
            done.code == tested.get("exit_code", 0),
            f"it exited with {done.code}" + f": {said}" * bool(said),
            {},
        )
    if criterion.kind == "file_exists":
        return *checks.file_exists(value, work.place().folder), {}
    check = checks.OF_THE_OUTPUT[criterion.kind]
    passed, evidence = check(value, work.made)
    if work.masked["output"] != work.made["output"]:
        # Evidence is an excerpt, and half of a secret would get past the mask.
        same, evidence = check(value, work.masked)
        evidence = (
            evidence
            if same == passed
            else "what decides it is in a part of the output that was masked"
        )
    return passed, evidence, {}


def _as_shown(made: checks.Made) -> str:
    """The output, and after it the files that the subject wrote."""
    parts = [made["output"]]
    for name, file in made.get("files", {}).items():
        body = (
            f":\n{file['text']}"
            if "text" in file
            else f", which is not shown: {file.get('omitted', 'it is not text')}"
        )
        parts.append(f"[It wrote the file {name}{body}]")
    return "\n\n".join(parts)
