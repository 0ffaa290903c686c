"""Reads what an iteration's benchmark.json says of single cases.

Its summaries are not read, as syncd works them out again.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from syncd.exchange.skills.fields import Fields, as_object, find_text
from syncd.exchange.skills.reporter import Reporter
from syncd.exchange.skills.results import (
    Result,
    Setup,
    parse_setup,
    read_figures,
    read_totals,
    read_verdicts,
)

_GROUP_KEYS = ("runs", "evals", "results", "cases", "configurations")
_HINT = (
    "give it `eval_id`, a `configuration` of with_skill or without_skill, and `passed` and `total`"
)


class _Run(NamedTuple):
    setup: Setup | None  # None if it names one that is not known
    fields: Fields


def read_benchmark(file: Path, benchmark: Fields, reporter: Reporter) -> Iterator[Result]:
    repeats: Counter[tuple[str, Setup]] = Counter()
    for position, (setup, run) in enumerate(_find_runs(benchmark, None), 1):
        case = find_text(run, "eval_id", "id", "eval_name", "name", "eval")
        outcome = run | as_object(run.get("result"))
        verdicts = read_verdicts(run)
        totals = None if verdicts else read_totals(outcome)
        if setup is None or case is None or not (verdicts or totals):
            message = "it does not say which case and setup had what result"
            reporter.add_problem(file, message, _HINT, f"run {position}")
            continue

        repeats[case, setup] += 1
        run_number = run.get("run_number")
        label = find_text(run, "eval_name", "name")
        yield Result(
            case=case,
            setup=setup,
            repeat=run_number if type(run_number) is int else repeats[case, setup],
            verdicts=verdicts,
            totals=totals,
            figures=read_figures(outcome),
            metadata={key: run[key] for key in ("prompt", "model") if key in run},
            labels=[label] if label else [],
        )


def _find_runs(value: Any, setup: Setup | None) -> Iterator[_Run]:
    """Yield the runs in a value. They may be listed under the name of their setup."""
    if isinstance(value, dict):
        for key, inner in value.items():
            named_setup = parse_setup(key)
            if named_setup or key in _GROUP_KEYS:
                yield from _find_runs(inner, named_setup or setup)
    elif isinstance(value, list):
        for item in value:
            yield from _split_item(as_object(item), setup)


def _split_item(item: Fields, setup: Setup | None) -> list[_Run]:
    """Return the runs in an item, which holds one result for each setup, or else is one run."""
    runs = []
    for key, value in item.items():
        named_setup = parse_setup(key)
        if named_setup and as_object(value):
            runs.append(_Run(named_setup, item | value))
    if runs:
        return runs
    if setup is None:
        stated = find_text(item, "configuration", "config", "variant", "mode")
        setup = parse_setup(stated) if stated else Setup()
    return [_Run(setup, item)]
