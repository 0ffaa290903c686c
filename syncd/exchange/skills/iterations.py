"""Puts each past iteration together from its gradings, its benchmark and its feedback."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from syncd.exchange.skills.benchmarks import read_benchmark
from syncd.exchange.skills.feedback import Feedback, read_feedback
from syncd.exchange.skills.fields import Fields, as_object, find_text, slugify
from syncd.exchange.skills.find import list_iterations
from syncd.exchange.skills.gradings import read_gradings
from syncd.exchange.skills.reporter import Reporter, load_object
from syncd.exchange.skills.results import Result, Setup


class PastIteration(NamedTuple):
    """An iteration that another tool ran."""

    number: int
    folder: Path
    results: list[Result]
    subject: str | None
    judge: str | None
    ran_at: str | None
    note: str | None
    feedback: list[Feedback]


def read_iterations(workspaces: Sequence[Path], reporter: Reporter) -> Iterator[PastIteration]:
    folders_by_number: dict[int, Path] = {}
    for workspace in workspaces:
        stray_feedback = workspace / "feedback.json"
        if stray_feedback.is_file():
            message = "it does not say which iteration it is about"
            reporter.add_problem(stray_feedback, message, "move it into that iteration's folder")
        for number, folder in list_iterations(workspace):
            if number in folders_by_number:
                message = f"iteration {number} is already {folders_by_number[number]}"
                reporter.add_problem(folder, message, "give it a number of its own")
                continue
            iteration = _read_iteration(number, folder, reporter)
            if iteration:
                folders_by_number[number] = folder
                yield iteration


def _read_iteration(number: int, folder: Path, reporter: Reporter) -> PastIteration | None:
    benchmark_file = folder / "benchmark.json"
    benchmark = load_object(benchmark_file, reporter)
    from_benchmark = list(read_benchmark(benchmark_file, benchmark, reporter))
    from_gradings = list(read_gradings(folder, reporter))
    _replace_labels_by_ids([*from_benchmark, *from_gradings])
    results = _merge_results(from_gradings, from_benchmark, folder, reporter)
    results = _keep_two_setups(results, folder, reporter)
    if not any(result.is_graded for result in results):
        message = "it holds no results for single cases, so it was not imported"
        hint = "it needs a grading.json for each run, or a benchmark.json that lists its cases"
        reporter.add_problem(folder, message, hint)
        return None

    metadata = benchmark | as_object(benchmark.get("metadata"))
    first = next((result for result in results if not result.setup.is_baseline), results[0])
    return PastIteration(
        number=number,
        folder=folder,
        results=results,
        subject=_find_subject(metadata, first),
        judge=find_text(metadata, "grader_model", "judge_model"),
        ran_at=_find_time(metadata, first),
        note=_find_note(metadata),
        feedback=list(read_feedback(folder / "feedback.json", results, reporter)),
    )


def _replace_labels_by_ids(results: list[Result]) -> None:
    """Give a result that knows its case only by a label the id that another has for that label."""
    ids = {
        slugify(label): result.case
        for result in results
        for label in result.labels
        if label != result.case
    }
    for result in results:
        label = slugify(result.case)
        if label and result.case in result.labels:
            result.case = ids.get(label) or ids.get(label.removeprefix("eval-")) or result.case


def _merge_results(
    from_gradings: list[Result], from_benchmark: list[Result], folder: Path, reporter: Reporter
) -> list[Result]:
    """Return one result for each run. The benchmark fills in what the gradings lack."""
    runs: dict[tuple[str, Setup], dict[int, Result]] = defaultdict(dict)
    for result in from_gradings:
        first = runs[result.case, result.setup].setdefault(result.repeat, result)
        if first.verdicts != result.verdicts:
            reporter.warn(
                f"{folder} grades case {result.case} ({result.setup}) twice; "
                "the file nearest its top was read"
            )
    graded_repeats = {key: set(repeats) for key, repeats in runs.items()}
    for result in from_benchmark:
        first = runs[result.case, result.setup].setdefault(result.repeat, result)
        _fill_gaps(first, result)

    merged = []
    for key, repeats in runs.items():
        merged += _drop_renumbered(repeats, graded_repeats.get(key, set()))
    merged = [result for result in merged if result.is_graded or not result.setup.is_baseline]
    return sorted(merged, key=_by_case_and_repeat)


def _fill_gaps(result: Result, other: Result) -> None:
    result.figures = other.figures | result.figures
    result.metadata = other.metadata | result.metadata
    if not result.verdicts and (other.verdicts or not result.totals):
        result.verdicts = other.verdicts
        result.totals = other.totals


def _drop_renumbered(repeats: dict[int, Result], graded: set[int]) -> list[Result]:
    # Gradings may count from 0 where the benchmark counts from 1, and no run may count twice.
    if 0 in graded and len(repeats) == len(graded) + 1:
        return [repeats[number] for number in graded]
    return list(repeats.values())


def _by_case_and_repeat(result: Result) -> tuple[str, int]:
    case = result.case.zfill(12) if result.case.isdigit() else result.case
    return case, result.repeat


def _keep_two_setups(results: list[Result], folder: Path, reporter: Reporter) -> list[Result]:
    """Keep the results of one subject and one baseline, which is all that an iteration has."""
    setups = sorted({result.setup for result in results}, key=_by_preference)
    subject = next((setup for setup in setups if not setup.is_baseline), Setup())
    baselines = [
        setup for setup in setups if setup.is_baseline and setup.model in (subject.model, "")
    ]
    kept = [subject, *baselines[:1]]
    left_out = ", ".join(str(setup) for setup in setups if setup not in kept)
    if left_out:
        reason = "as an iteration has one subject and one baseline"
        reporter.warn(f"{folder}: left out {left_out}, {reason}")
    return [result for result in results if result.setup in kept]


def _by_preference(setup: Setup) -> tuple[str, bool, str]:
    """Order setups by model, with `with_skill` and `without_skill` before the other roles."""
    return setup.model, not setup.role.startswith("with"), setup.role


def _find_subject(metadata: Fields, result: Result) -> str | None:
    stated = find_text(result.metadata, "model") or find_text(metadata, "executor_model", "model")
    return stated or result.setup.model or None


def _find_time(metadata: Fields, result: Result) -> str | None:
    """Return when the iteration ran, in UTC. A time with no zone is taken to be in UTC."""
    written = find_text(metadata, "timestamp", "date")
    if written is None:
        written = find_text(result.metadata, "start_time", "timestamp")
    try:
        moment = datetime.fromisoformat(written or "")
        if moment.tzinfo:
            moment = moment.astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def _find_note(metadata: Fields) -> str | None:
    notes = metadata.get("notes")
    if isinstance(notes, list):
        return "\n".join(note for note in notes if isinstance(note, str)) or None
    note = find_text(metadata, "notes", "note", "changes", "description")
    return note or find_text(as_object(metadata.get("delta")), "description")
