"""Reads the grading files in an iteration, however its cases, setups and repeats are nested."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from syncd.exchange.skills.fields import Fields, as_object, find_text
from syncd.exchange.skills.reporter import Reporter, load_json, load_object
from syncd.exchange.skills.results import (
    ROLE_PATTERN,
    Result,
    Setup,
    Verdict,
    parse_setup,
    read_figures,
    read_totals,
    read_verdicts,
)
from syncd.exchange.sources import sort_visible

_RUN_FILE = re.compile(r"(?P<prefix>(?:.+[-_.])?)(?P<kind>grading|timing|config)\.json")
_REPEAT = re.compile(r"(?:run|trial|repeat)[-_]?(\d{1,6})")
_CASE_NUMBER = re.compile(r"(?:eval|case|test)[-_]?(\d+)(?![^-_])")
_NAME_AND_ROLE = re.compile(rf"(?P<name>.+?)[-_.](?P<role>{ROLE_PATTERN})")
_TRANSCRIPT_PATTERNS = (
    "transcript.*",
    "outputs/transcript.*",
    "output.*",
    "response.*",
    "outputs/response.*",
    "outputs/*.md",
)


class _RunFiles(NamedTuple):
    """The files of one run: those in `folder` whose names have `prefix`, such as `eval-1-`."""

    folder: Path
    prefix: str

    def locate(self, name: str) -> Path:
        return self.folder / f"{self.prefix}{name}"


class _PathFacts(NamedTuple):
    """What the path to a run's files says of it."""

    setup: Setup | None
    repeat: int
    names: list[str]  # the parts that give neither; the last names the case


def read_gradings(iteration: Path, reporter: Reporter) -> Iterator[Result]:
    """Yield the results, those nearest to the iteration's top first."""
    kinds_by_run = _find_runs(iteration)
    for run in sorted(kinds_by_run, key=lambda run: len(run.folder.parts)):
        if "grading" in kinds_by_run[run]:
            result = _read_result(iteration, run, reporter)
            if result:
                yield result
        elif "timing" in kinds_by_run[run]:
            has_runs_below = any(run.folder in other.folder.parents for other in kinds_by_run)
            if not has_runs_below:
                reporter.warn(f"{run.folder / run.prefix} has a run that was never graded")


def _find_runs(iteration: Path) -> dict[_RunFiles, set[str]]:
    """Return each run, with the kinds of file that it has."""
    kinds_by_run = defaultdict(set)
    for folder_name, subfolders, files in os.walk(iteration):
        folder = Path(folder_name)
        subfolders[:] = [
            name for name in sort_visible(subfolders) if name not in ("outputs", "inputs")
        ]
        for name in sorted(files):
            match = _RUN_FILE.fullmatch(name)
            if match:
                kinds_by_run[_RunFiles(folder, match["prefix"])].add(match["kind"])
        if os.path.isfile(folder / "outputs" / "grading.json"):
            kinds_by_run[_RunFiles(folder, "")].add("grading")
    return kinds_by_run


def _read_result(iteration: Path, run: _RunFiles, reporter: Reporter) -> Result | None:
    file = run.locate("grading.json")
    if not file.is_file():
        file = run.folder / "outputs" / "grading.json"
    grading = load_json(file, reporter)
    fields = as_object(grading)
    metadata = _load_metadata(iteration, run, reporter)

    setup, repeat, names = _read_path(iteration, run)
    if setup is None:
        setup = parse_setup(find_text(metadata | fields, "configuration", "mode", "variant") or "")
    case = find_text(fields | metadata, "eval_id", "id") or _name_case(names)
    if not case or not case.isprintable() or (setup is None and len(names) > 1):
        message = "its place does not say which case it grades, and whether with the skill"
        hint = "put it in a folder such as eval-1/with_skill/ or eval-1/without_skill/"
        reporter.add_problem(file, message, hint)
        return None

    verdicts = read_verdicts(grading)
    result = Result(
        case=case,
        setup=setup or Setup(),
        repeat=repeat,
        verdicts=verdicts,
        totals=None if verdicts else read_totals(as_object(fields.get("summary")) or fields),
        figures=read_figures(metadata) | read_figures(as_object(fields.get("timing"))),
        metadata=_add_grader(metadata, fields),
        labels=_list_labels(names, fields | metadata),
        transcript=_find_transcript(run),
    )
    if grading is not None and not result.is_graded:
        hint = "list them under `expectations`, each with `text` and `passed`"
        reporter.add_problem(file, "it holds no verdicts", hint)
    _report_undecided(file, verdicts, reporter)
    result.figures |= read_figures(load_object(run.locate("timing.json"), reporter))
    return result


def _load_metadata(iteration: Path, run: _RunFiles, reporter: Reporter) -> Fields:
    """Merge the metadata of each folder on the way to a run, and then the run's own."""
    metadata: Fields = {}
    folder = iteration
    for part in run.folder.relative_to(iteration).parts:
        folder /= part
        metadata |= load_object(folder / "eval_metadata.json", reporter)
    return metadata | load_object(run.locate("config.json"), reporter)


def _add_grader(metadata: Fields, grading: Fields) -> Fields:
    grader = find_text(grading, "grader_model", "grader", "judge")
    return metadata | {"grader": grader} if grader else metadata


def _list_labels(names: list[str], fields: Fields) -> list[str]:
    stated = find_text(fields, "eval_name")
    return [*names[-1:], stated] if stated else names[-1:]


def _report_undecided(file: Path, verdicts: list[Verdict], reporter: Reporter) -> None:
    for position, verdict in enumerate(verdicts, 1):
        if verdict.passed is None:
            message = "it is neither a pass nor a fail"
            hint = "set `passed` to true or false"
            reporter.add_problem(file, message, hint, f"verdict {position}")


def _read_path(iteration: Path, run: _RunFiles) -> _PathFacts:
    setup = None
    repeat = 1
    names = []
    for part in [*run.folder.relative_to(iteration).parts, *_split_prefix(run.prefix)]:
        repeat_match = _REPEAT.fullmatch(part)
        name_and_role = _NAME_AND_ROLE.fullmatch(part)
        named_setup = parse_setup(part)
        if repeat_match:
            repeat = int(repeat_match[1])
        elif named_setup and named_setup.model.startswith("eval") and name_and_role:
            # In `eval-1-with_skill`, what looks like a model is the case.
            setup = parse_setup(name_and_role["role"])
            names.append(name_and_role["name"])
        elif named_setup and (named_setup.role != "baseline" or not named_setup.model):
            setup = named_setup
        elif part != "runs":
            names.append(part)
    return _PathFacts(setup, repeat, names)


def _split_prefix(prefix: str) -> list[str]:
    """Return a prefix as the folders that it stands for: `eval-1-with_skill-` gives two."""
    if not prefix:
        return []
    stem = prefix[:-1]
    match = _NAME_AND_ROLE.fullmatch(stem)
    return [match["name"], match["role"]] if match else [stem]


def _name_case(names: list[str]) -> str | None:
    if not names:
        return None
    match = _CASE_NUMBER.match(names[-1])
    return str(int(match[1])) if match else names[-1]


def _find_transcript(run: _RunFiles) -> Path | None:
    return next((file for file in _suggest_transcripts(run) if file.is_file()), None)


def _suggest_transcripts(run: _RunFiles) -> Iterator[Path]:
    if not run.prefix:
        for pattern in _TRANSCRIPT_PATTERNS:
            yield from sorted(run.folder.glob(pattern))
        return
    for stem in ("transcript", "output", "response"):
        yield run.locate(f"{stem}.md")
        yield run.locate(f"{stem}.txt")
    yield run.folder / f"{run.prefix[:-1]}.md"
