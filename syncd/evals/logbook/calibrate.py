"""Measures how far a judge agrees with people."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Literal

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.evals import Calibration, Disagreement
from syncd.base.wording import did_you_mean, some
from syncd.base.writable import require_writable
from syncd.core.engine.scores.statistics import kappa
from syncd.effects.models import Model, ModelSpec
from syncd.effects.runtime import EffectError, Runtime
from syncd.evals.events import Listener, Progress, ignore_event
from syncd.evals.logbook.labels import Label, read_feedback_labels, read_label_file
from syncd.evals.recorder import ResultRecorder
from syncd.grading.judge import JUDGE_VERSION, ask_judge
from syncd.repo.checkout import Checkout
from syncd.repo.revision import Revision
from syncd.repo.revisions import build_runtime, load_revision
from syncd.storage.records.transcripts import Transcript, Transcripts, encode_transcript

_Source = Literal["feedback", "recorded", "judge"]


def calibrate(
    checkout: Checkout,
    labels: str | os.PathLike[str] | None = None,
    *,
    judge: str | None = None,
    _listener: Listener = ignore_event,
) -> Calibration:
    """Measure how far a judge agrees with the labels in feedback, or in a file.

    The file is named from the current directory. Verdicts that are on record, or in the file, are
    used as they are, unless `judge` names a model to ask.
    """
    source: _Source
    if labels is None:
        source = "feedback"
        labelled = read_feedback_labels(checkout)
    else:
        source = "recorded"
        labelled = read_label_file(os.fspath(labels))
    if judge is None and any(label.judge_passed is not None for label in labelled):
        return _summarize_recorded_verdicts(source, labelled)

    revision = load_revision(checkout, None)
    spec = _require_judge(revision, judge)
    with closing(ResultRecorder(checkout.store, checkout.remote(), checkout.actor())) as recorder:
        runtime = build_runtime(checkout, revision)
        try:
            return _calibrate_model(runtime, recorder, spec, labelled, _listener)
        except EffectError as error:
            raise Refusal(Code.EVAL_FAILED, error.message, error.hint) from None


def _require_judge(revision: Revision, name: str | None) -> ModelSpec:
    name = name or revision.config.get("judge", "")
    models = revision.config.get("models", {})
    if name in models:
        return revision.model(name)
    message = f"there is no model `{name}`" if name else "there is no judge to ask"
    advice = "add a model under `models` in .syncd.yaml, and name it in `judge`"
    raise Refusal(Code.NO_JUDGE, message, did_you_mean(name, models, advice))


def _calibrate_model(
    runtime: Runtime,
    recorder: ResultRecorder,
    spec: ModelSpec,
    labels: Sequence[Label],
    listener: Listener,
) -> Calibration:
    """Ask the judge about each label. Answers are kept as transcripts, so none is paid twice."""
    runtime.trust.require(spec.grant)
    model = Model(runtime, spec, lambda: recorder.location.top)
    keys = [_hash_question(spec, label) for label in labels]
    answers = _load_answers(recorder.open_transcripts(), keys)
    if answers.keys() != set(keys):
        require_writable(recorder.location)  # Before any answer is paid for.
    judged = []
    errors = []
    executor = ThreadPoolExecutor(spec.concurrency)
    try:
        pending: dict[str, Future[Transcript]] = {}
        for key, label in zip(keys, labels, strict=True):
            if key not in answers and key not in pending:
                pending[key] = executor.submit(_ask_about_label, runtime, model, label)
        for number, (key, label) in enumerate(zip(keys, labels, strict=True), 1):
            if key not in answers:
                try:
                    answers[key] = pending[key].result()
                except EffectError as error:
                    if error.is_fatal:
                        raise
                    errors.append(f"{label.id}: {runtime.mask(str(error))}")
                    continue
                _store_answer(recorder, key, answers[key])
            answer = answers[key]
            judged.append(label._replace(judge_passed=bool(answer.passed), evidence=answer.output))
            listener(Progress(spec.name, number, len(labels)))
    finally:
        runtime.cancelled.set()
        executor.shutdown(wait=False, cancel_futures=True)
    model.close()
    return _summarize("judge", spec.label, judged, errors)


def _hash_question(spec: ModelSpec, label: Label) -> str:
    context = {"task": label.prompt}
    return hash_values(
        "label", JUDGE_VERSION, spec.identity, label.assertion, label.output, context
    )


def _ask_about_label(runtime: Runtime, model: Model, label: Label) -> Transcript:
    if label.assertion is None or label.output is None:
        raise EffectError("its assertion or its output is not here")
    context = runtime.mask.throughout({"task": label.prompt})
    judgement = ask_judge(model, label.assertion, runtime.mask(label.output), context)
    return Transcript(output=runtime.mask(judgement.evidence), passed=judgement.passed)


def _load_answers(transcripts: Transcripts, keys: Sequence[str]) -> dict[str, Transcript]:
    answers = {}
    for key in keys:
        for file in transcripts.find_files(key):
            answer = transcripts.load(file)
            if answer:
                answers[key] = answer
    return answers


def _store_answer(recorder: ResultRecorder, key: str, answer: Transcript) -> None:
    stored = encode_transcript(key, answer)
    recorder.commit("A verdict for calibration", transcripts={stored.file: stored.content})


def _summarize_recorded_verdicts(source: _Source, labels: Sequence[Label]) -> Calibration:
    judges = sorted({label.judge for label in labels if label.judge is not None})
    judged = [label for label in labels if label.judge_passed is not None]
    errors = [f"{label.id}: it has no verdict" for label in labels if label.judge_passed is None]
    return _summarize(source, some(judges) or None, judged, errors)


def _summarize(
    source: _Source, judge: str | None, judged: Sequence[Label], errors: list[str]
) -> Calibration:
    wrong = [label for label in judged if label.judge_passed != label.person_passed]
    return {
        "source": source,
        "judge": judge,
        "labels": len(judged),
        "agreed": len(judged) - len(wrong),
        "false_passes": sum(not label.person_passed for label in wrong),
        "false_fails": sum(label.person_passed for label in wrong),
        "kappa": kappa([(label.person_passed, bool(label.judge_passed)) for label in judged]),
        "errors": errors,
        "disagreements": [_describe_disagreement(label) for label in wrong],
    }


def _describe_disagreement(label: Label) -> Disagreement:
    return Disagreement(
        id=label.id,
        assertion=label.assertion or "",
        label="pass" if label.person_passed else "fail",
        evidence=label.evidence,
    )
