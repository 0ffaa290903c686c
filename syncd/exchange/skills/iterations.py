"""A workspace's past iterations, each put together from its gradings, its benchmark and its feedback."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from syncd.exchange.skills.benchmarks import read_benchmark
from syncd.exchange.skills.feedback import read_feedback
from syncd.exchange.skills.find import iterations_in, slug
from syncd.exchange.skills.gradings import read_gradings
from syncd.exchange.skills.notes import Notes, as_map, text_in
from syncd.exchange.skills.results import Result, Setup


class Past(NamedTuple):
    number: int
    folder: Path
    results: list[Result]
    subject: str | None
    judge: str | None
    ran_at: str | None
    note: str | None
    feedback: list[tuple[str, str]]


def read_iterations(workspaces: Sequence[Path], notes: Notes) -> Iterator[Past]:
    taken: dict[int, Path] = {}
    for workspace in workspaces:
        if (stray := workspace / "feedback.json").is_file():
            notes.problem(
                stray,
                "it does not say which iteration it is about",
                "move it into that iteration's folder",
            )
        for number, folder in iterations_in(workspace):
            if number in taken:
                notes.problem(
                    folder,
                    f"iteration {number} is already {taken[number]}",
                    "give it a number of its own",
                )
            elif past := _read(number, folder, notes):
                taken[number] = folder
                yield past


def _read(number: int, folder: Path, notes: Notes) -> Past | None:
    benchmark = notes.fields(folder / "benchmark.json")
    summarised = list(read_benchmark(folder / "benchmark.json", benchmark, notes))
    results = _chosen(
        _merged(list(read_gradings(folder, notes)), summarised, folder, notes), folder, notes
    )
    if not any(one.is_read for one in results):
        hint = "it needs a grading.json for each run, or a benchmark.json that lists its cases"
        notes.problem(folder, "it holds no results for single cases, so it was not imported", hint)
        return None
    about = benchmark | as_map(benchmark.get("metadata"))
    first = next((one for one in results if not one.setup.is_baseline), results[0])
    return Past(
        number,
        folder,
        results,
        text_in(first.about, "model")
        or text_in(about, "executor_model", "model")
        or first.setup.model
        or None,
        text_in(about, "grader_model", "judge_model"),
        _time(
            text_in(about, "timestamp", "date") or text_in(first.about, "start_time", "timestamp")
        ),
        _note(about),
        list(read_feedback(folder / "feedback.json", results, notes)),
    )


def _merged(
    graded: list[Result], summarised: list[Result], folder: Path, notes: Notes
) -> list[Result]:
    """A grading is the first word on its run. The benchmark fills in what the gradings lack."""
    ids = {
        slug(label): one.case
        for one in (*summarised, *graded)
        for label in one.labels
        if label != one.case
    }
    for one in (*graded, *summarised):
        if one.case in one.labels and slug(one.case):
            one.case = ids.get(
                slug(one.case), ids.get(slug(one.case).removeprefix("eval-"), one.case)
            )
    runs: dict[tuple[str, Setup], dict[int, Result]] = {}
    for one in graded:
        if (
            runs.setdefault((one.case, one.setup), {}).setdefault(one.repeat, one).verdicts
            != one.verdicts
        ):
            notes.warn(
                f"{folder} grades case {one.case} ({one.setup}) twice; the file nearest its top was read"
            )
    for one in summarised:
        known = runs.setdefault((one.case, one.setup), {}).setdefault(one.repeat, one)
        known.figures, known.about = one.figures | known.figures, one.about | known.about
        if not known.verdicts and (one.verdicts or not known.totals):
            known.verdicts, known.totals = one.verdicts, one.totals
    for (case, setup), repeats in runs.items():
        # Runs may be numbered from 0 in one place and from 1 in the other, and must not count twice.
        own = (
            {one.repeat for one in graded if (one.case, one.setup) == (case, setup)}
            if len(repeats) > 1
            else set()
        )
        if 0 in own and len(repeats) == len(own) + 1:
            runs[case, setup] = {number: repeats[number] for number in own}
    found = [
        one
        for repeats in runs.values()
        for one in repeats.values()
        if one.is_read or not one.setup.is_baseline
    ]
    return sorted(
        found, key=lambda one: (one.case.zfill(12) if one.case.isdigit() else one.case, one.repeat)
    )


def _chosen(results: list[Result], folder: Path, notes: Notes) -> list[Result]:
    """An iteration has one subject and one baseline."""
    setups = sorted(
        {one.setup for one in results},
        key=lambda one: (one.model, not one.role.startswith("with"), one),
    )
    main = next((one for one in setups if not one.is_baseline), Setup())
    baseline = next(
        (one for one in setups if one.is_baseline and one.model in (main.model, "")), None
    )
    if others := [str(one) for one in setups if one not in (main, baseline)]:
        notes.warn(
            f"{folder}: left out {', '.join(others)}, as an iteration has one subject and one baseline"
        )
    return [one for one in results if one.setup in (main, baseline)]


def _time(written: str | None) -> str | None:
    try:
        moment = datetime.fromisoformat(written or "")
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def _note(about: dict[str, Any]) -> str | None:
    if isinstance(about.get("notes"), list):
        return "\n".join(one for one in about["notes"] if isinstance(one, str)) or None
    return text_in(about, "notes", "note", "changes", "description") or text_in(
        as_map(about.get("delta")), "description"
    )
