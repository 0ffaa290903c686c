"""An iteration's benchmark.json. Only what it says of single cases is read; its summaries are worked out again."""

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

_LISTS = ("runs", "evals", "results", "cases")


def read_benchmark(file: Path, benchmark: dict[str, Any], notes: Notes) -> Iterator[Result]:
    repeats: dict[tuple[str, Setup], int] = {}
    for position, (setup, run) in enumerate(_runs(benchmark, None), 1):
        fields = run | as_map(run.get("result"))
        case, verdicts = (
            text_in(run, "eval_id", "id", "eval_name", "name", "eval"),
            verdicts_in(run),
        )
        totals = None if verdicts else totals_in(fields)
        if setup is None or case is None or not (verdicts or totals):
            hint = "give it `eval_id`, a `configuration` of with_skill or without_skill, and `passed` and `total`"
            notes.problem(
                file,
                "it does not say which case and setup had what result",
                hint,
                f"run {position}",
            )
            continue
        repeats[case, setup] = repeats.get((case, setup), 0) + 1
        repeat = run["run_number"] if type(run.get("run_number")) is int else repeats[case, setup]
        about: dict[str, Any] = {key: run[key] for key in ("prompt", "model") if key in run}
        labels = tuple(filter(None, [text_in(run, "eval_name", "name")]))
        yield Result(case, setup, repeat, verdicts, totals, figures_in(fields), about, labels)


def _runs(value: Any, setup: Setup | None) -> Iterator[tuple[Setup | None, dict[str, Any]]]:
    """Cases may be listed under their setup, name it, or hold one result for each setup."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if (named := setup_named(key)) or key in (*_LISTS, "configurations"):
                yield from _runs(inner, named or setup)
    elif isinstance(value, list):
        for run in map(as_map, value):
            held = [
                (named, run | one)
                for key, one in run.items()
                if as_map(one) and (named := setup_named(key))
            ]
            stated = text_in(run, "configuration", "config", "variant", "mode")
            yield from held
            if not held:
                yield setup or (setup_named(stated) if stated else Setup()), run
