"""The grading files in an iteration's folder, whichever way its cases, setups and repeats are nested."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from syncd.exchange.skills.notes import Notes, as_map, text_in
from syncd.exchange.skills.results import (
    Result,
    Setup,
    figures_in,
    setup_named,
    totals_in,
    verdicts_in,
)

_REPEAT = re.compile(r"(?:run|trial|repeat)[-_]?(\d{1,6})")

_FILE = re.compile(r"(?:(.+)[-_.])?(grading|timing|config)\.json")
_SETUP_IN_NAME = re.compile(r"(.+?)[-_.]((?:with|without|old|new|no)[-_]skill|baseline)")
_TRANSCRIPTS = (
    "transcript.*",
    "outputs/transcript.*",
    "output.*",
    "response.*",
    "outputs/response.*",
    "outputs/*.md",
)


def read_gradings(iteration: Path, notes: Notes) -> Iterator[Result]:
    """The shallowest come first."""
    found: dict[tuple[Path, str], set[str]] = {}
    for name, inner, files in os.walk(iteration):
        inner[:] = sorted(
            one for one in inner if one not in ("outputs", "inputs") and not one.startswith(".")
        )
        for match in filter(None, map(_FILE.fullmatch, sorted(files))):
            found.setdefault(
                (Path(name), match.group(0).removesuffix(f"{match.group(2)}.json")), set()
            ).add(match[2])
        if "grading.json" not in files and os.path.isfile(
            os.path.join(name, "outputs", "grading.json")
        ):
            found.setdefault((Path(name), ""), set()).add("grading")
    for (folder, prefix), kinds in sorted(found.items(), key=lambda item: len(item[0][0].parts)):
        if "grading" in kinds:
            yield from _result(iteration, folder, prefix, notes)
        elif "timing" in kinds and not any(
            other.is_relative_to(folder) and other != folder for other, _ in found
        ):
            notes.warn(f"{folder / prefix} has a run that was never graded")


def _result(iteration: Path, folder: Path, prefix: str, notes: Notes) -> Iterator[Result]:
    file = folder / f"{prefix}grading.json"
    file = file if file.is_file() else folder / "outputs" / "grading.json"
    grading = notes.json(file)
    fields, parts = as_map(grading), folder.relative_to(iteration).parts
    about: dict[str, Any] = {}
    for depth in range(1, len(parts) + 1):
        about |= notes.fields(iteration.joinpath(*parts[:depth], "eval_metadata.json"))
    about |= notes.fields(folder / f"{prefix}config.json")
    setup, repeat, names = _from_path([*parts, *_split(prefix[:-1])])
    stated = text_in(about | fields, "configuration", "mode", "variant")
    setup = setup or setup_named(stated or "")
    number = re.match(r"(?:eval|case|test)[-_]?(\d+)(?![^-_])", names[-1]) if names else None
    case = text_in(fields | about, "eval_id", "id") or (
        str(int(number.group(1))) if number else "".join(names[-1:])
    )
    if not case or not case.isprintable() or (setup is None and len(names) > 1):
        hint = "put it in a folder such as eval-1/with_skill/ or eval-1/without_skill/"
        notes.problem(
            file, "its place does not say which case it grades, and whether with the skill", hint
        )
        return
    verdicts = verdicts_in(grading)
    totals = None if verdicts else totals_in(as_map(fields.get("summary")) or fields)
    if grading is not None and not verdicts and not totals:
        notes.problem(
            file,
            "it holds no verdicts",
            "list them under `expectations`, each with `text` and `passed`",
        )
    for position, verdict in enumerate(verdicts, 1):
        if verdict.passed is None:
            notes.problem(
                file,
                "it is neither a pass nor a fail",
                "set `passed` to true or false",
                f"verdict {position}",
            )
    figures: dict[str, int] = {}
    for source in (
        about,
        as_map(fields.get("timing")),
        notes.fields(folder / f"{prefix}timing.json"),
    ):
        figures |= figures_in(source)
    about |= (
        {"grader": grader} if (grader := text_in(fields, "grader_model", "grader", "judge")) else {}
    )
    labels = (*names[-1:], *filter(None, [text_in(fields | about, "eval_name")]))
    yield Result(
        case,
        setup or Setup(),
        repeat,
        verdicts,
        totals,
        figures,
        about,
        labels,
        _transcript(folder, prefix),
    )


def _split(name: str) -> list[str]:
    match = _SETUP_IN_NAME.fullmatch(name)
    return list(match.groups()) if match else [name] if name else []


def _from_path(parts: list[str]) -> tuple[Setup | None, int, list[str]]:
    """The setup, the repeat, and the parts that are neither."""
    setup, repeat = None, 1
    names: list[str] = []
    for part in parts:
        named = setup_named(part)
        if match := _REPEAT.fullmatch(part):
            repeat = int(match.group(1))
        elif named and named.model.startswith("eval") and len(pieces := _split(part)) == 2:
            setup, names = setup_named(pieces[1]), [*names, pieces[0]]
        elif named and (named.role != "baseline" or not named.model):
            setup = named
        elif part != "runs":
            names.append(part)
    return setup, repeat, names


def _transcript(folder: Path, prefix: str) -> Path | None:
    if prefix:
        names = [
            f"{prefix}{word}.{end}"
            for word in ("transcript", "output", "response")
            for end in ("md", "txt")
        ]
        return next(
            (folder / name for name in [*names, f"{prefix[:-1]}.md"] if (folder / name).is_file()),
            None,
        )
    return next(
        (
            file
            for pattern in _TRANSCRIPTS
            for file in sorted(folder.glob(pattern))
            if file.is_file()
        ),
        None,
    )
