"""How far the judge agrees with people."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Literal

from syncd.base import files
from syncd.base.canonical import hashed
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.evals import Calibration, Disagreement
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.suites.cases.rows import read_rows
from syncd.core.engine.scores.statistics import kappa
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.effects.models import Model, ModelSpec
from syncd.effects.runtime import EffectError, Runtime
from syncd.evals.iteration import Progress
from syncd.evals.logbook.labels import Label, label_from
from syncd.evals.recorder import ResultRecorder
from syncd.grading.judge import JUDGE_VERSION, ask_judge
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import load_revision, world_of
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.evals.tables import run_id
from syncd.storage.records.transcripts import Transcripts, encode_transcript, file_in


def calibrate(
    checkout: Checkout,
    labels: str | None = None,
    *,
    judge: str | None = None,
    _progress: Progress | None = None,
) -> Calibration:
    """Compares a judge's verdicts with the labels in feedback, or in a file.

    Verdicts that are on record, or in the file, are used as they are unless `judge` names a model to ask.
    """
    found, judges = (_from_file(labels), []) if labels is not None else _from_feedback(checkout)
    if judge is None and any(one.verdict is not None for one in found):
        errors = [f"{one.id}: it has no verdict" for one in found if one.verdict is None]
        return _summary(
            "feedback" if labels is None else "recorded", some(judges) or None, found, errors
        )
    library = load_revision(checkout, None)
    name, models = judge or library.config.get("judge"), library.config.get("models", {})
    if name not in models:
        hint = did_you_mean(
            name or "", models, "add a model under `models` in .syncd.yaml, and name it in `judge`"
        )
        raise Refusal(
            Code.NO_JUDGE,
            f"there is no model `{name}`" if name else "there is no judge to ask",
            hint,
        )
    spec = library.model(str(name))
    with closing(ResultRecorder(checkout.store, checkout.remote())) as desk:
        try:
            judged, errors = _judge_all(world_of(checkout, library), desk, spec, found, _progress)
        except EffectError as error:
            raise Refusal(Code.EVAL_FAILED, error.message, error.hint) from None
    return _summary("judge", spec.label, judged, errors)


def _from_file(file: str) -> list[Label]:
    content = files.read(file, MAX_FILE_BYTES + 1)
    if content is None:
        raise UsageError(
            Code.NO_SOURCE,
            f"`{file}` is not a file",
            "name a CSV, JSON or JSON Lines file of labels",
        )
    try:
        rows = read_rows(file, content, ("label", "human_label", "assertion", "criteria", "output"))
    except Unreadable as error:
        problem = error.problem
        raise Refusal(
            Code.BAD_LABELS, f"{file}:{(problem.place or [1])[0]}: {problem.message}", problem.hint
        ) from None
    places = (
        f"{file}:{row.line}" if row.line else f"{file}, item {number}"
        for number, row in enumerate(rows, 1)
    )
    found = [
        label
        for row, place in zip(rows, places, strict=True)
        if (label := label_from(row.fields, place))
    ]
    if not found:
        raise Refusal(
            Code.BAD_LABELS,
            f"{file} has no labels",
            "give each row `assertion`, `output`, and a `label` of pass or fail",
        )
    return found


def _from_feedback(checkout: Checkout) -> tuple[list[Label], list[str]]:
    """The latest label on each assertion that a judge decided, and the judges' names."""
    logbook, transcripts = (
        Logbook(checkout.records().database),
        Transcripts(checkout.store, checkout.remote()),
    )
    found, judges = [], set()
    latest = {(one["label"]["output"], one["label"]["assertion"]): one for one in logbook.labels()}
    for (output, assertion), record in latest.items():
        verdicts = [
            (attempt, result)
            for attempt in logbook.gradings_of(output)
            for result in attempt["results"]
            if result["assertion"] == assertion and "judge" in result
        ]
        if verdicts:
            attempt, result = verdicts[-1]
            made = transcripts.read(file_in(attempt["transcript"] or "") or "-") or {}
            name = run_id(record["suite"], record["case"], record["iteration"])
            context, verdict = {"task": made.get("prompt")}, result["status"] == "pass"
            passed = record["label"]["passed"]
            found.append(
                Label(
                    name,
                    result["text"],
                    made.get("output"),
                    context,
                    passed,
                    verdict,
                    result["evidence"],
                )
            )
            judges.add(result["judge"])
    if not found:
        hint = "label some with `syncd feedback RUN REASON --verdict pass|fail`, or name a file of labels"
        raise Refusal(Code.BAD_LABELS, "nobody has labelled a verdict of the judge", hint)
    if all(one.passed != one.verdict for one in found):
        checkout.warn(
            "every label overrules the judge; label verdicts that are right too, or the figures say little"
        )
    return found, sorted(judges)


def _judge_all(
    world: Runtime,
    desk: ResultRecorder,
    spec: ModelSpec,
    labels: Sequence[Label],
    progress: Progress | None,
) -> tuple[list[Label], list[str]]:
    world.trust.require(spec.grant)
    stored, model = desk.transcripts(), Model(world, spec, lambda: desk.location.top)
    keys = [
        hashed("label", JUDGE_VERSION, spec.identity, one.assertion, one.output, one.context)
        for one in labels
    ]
    known = {
        key: made for key in keys for file in stored.files_for(key) if (made := stored.read(file))
    }
    judged, errors = [], []

    def ask(label: Label) -> dict[str, object] | EffectError:
        if label.assertion is None or label.output is None:
            return EffectError("its assertion or its output is not here")
        try:
            said = ask_judge(
                model,
                label.assertion,
                world.mask(label.output),
                world.mask.throughout(dict(label.context)),
            )
        except EffectError as error:
            if error.is_fatal:
                raise
            return error
        return {"output": world.mask(said.evidence), "passed": said.passed}

    pool = ThreadPoolExecutor(spec.concurrency)
    try:
        asked = {
            key: pool.submit(ask, label)
            for key, label in dict(zip(keys, labels, strict=True)).items()
            if key not in known
        }
        for number, (key, label) in enumerate(zip(keys, labels, strict=True), 1):
            answer = known.get(key) or asked[key].result()
            if isinstance(answer, EffectError):
                errors.append(f"{label.id}: {world.mask(str(answer))}")
                continue
            if key not in known:
                # Kept with the transcripts, so that asking again costs nothing.
                _, file, content = encode_transcript(key, answer)
                desk.record("A verdict for calibration", [], transcripts={file: content})
                known[key] = answer
            judged.append(
                label._replace(verdict=answer.get("passed") is True, evidence=str(answer["output"]))
            )
            if progress:
                progress(spec.name, number, len(labels))
    finally:
        world.cancelled.set()
        pool.shutdown(wait=False, cancel_futures=True)
    model.close()
    return judged, errors


def _summary(
    source: Literal["feedback", "recorded", "judge"],
    judge: str | None,
    labels: Sequence[Label],
    errors: list[str],
) -> Calibration:
    judged = [one for one in labels if one.verdict is not None]
    wrong = [one for one in judged if one.verdict != one.passed]
    return {
        "source": source,
        "judge": judge,
        "labels": len(judged),
        "agreed": len(judged) - len(wrong),
        "false_passes": sum(not one.passed for one in wrong),
        "false_fails": sum(one.passed for one in wrong),
        "kappa": kappa([(one.passed, one.verdict is True) for one in judged]),
        "errors": errors,
        "disagreements": [
            Disagreement(
                id=one.id,
                assertion=one.assertion or "",
                label="pass" if one.passed else "fail",
                evidence=one.evidence,
            )
            for one in wrong
        ],
    }
