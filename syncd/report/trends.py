"""From the runs of each iteration to a series for each case and each category."""

from collections.abc import Callable, Sequence

from syncd.base.replies.evals import Iteration, Run
from syncd.base.replies.reports import CaseTrend, CategoryTrend
from syncd.core.engine.scores.compare import is_redefined
from syncd.core.engine.scores.rates import mean


def trends(
    iterations: Sequence[Iteration], runs_of: Callable[[str], list[Run]]
) -> tuple[list[CategoryTrend], list[CaseTrend]]:
    """Holds one iteration's runs at a time, as all of them together can be large."""
    size = len(iterations)
    categories: dict[str | None, CategoryTrend] = {}
    cases: dict[str, CaseTrend] = {}
    last: dict[str, Run] = {}
    for column, iteration in enumerate(iterations):
        groups: dict[str | None, list[Run]] = {}
        for run in runs_of(iteration["id"]):
            name = run["case"]
            groups.setdefault(run["category"], []).append(run)
            if name not in cases:
                cases[name] = CaseTrend(
                    case=name,
                    category=None,
                    statuses=["absent"] * size,
                    pass_rates=[None] * size,
                    redefined=[],
                )
            elif is_redefined(last[name], run):
                cases[name]["redefined"].append(iteration["number"])
            # An imported run with no totals says nothing of its case, and must not hide a later change.
            if name not in last or run["definition"] or run["assertions_total"]:
                last[name] = run
            case = cases[name]
            case["category"] = run["category"]
            case["statuses"][column], case["pass_rates"][column] = run["status"], run["pass_rate"]
        for category, runs in groups.items():
            empty = CategoryTrend(
                category=category, pass_rates=[None] * size, avg_tokens=[None] * size
            )
            trend = categories.setdefault(category, empty)
            trend["pass_rates"][column] = mean(run["pass_rate"] for run in runs)
            trend["avg_tokens"][column] = mean(run["token_count"] for run in runs)
    return sorted(
        categories.values(), key=lambda one: (not one["category"], one["category"] or "")
    ), [*cases.values()]


def named_categories(categories: Sequence[CategoryTrend]) -> list[tuple[str, CategoryTrend]]:
    """The weakest first. A lone category only repeats the suite's own figures, so it is left out."""

    def last_rate(trend: CategoryTrend) -> float:
        return 2 if (rate := trend["pass_rates"][-1]) is None else rate

    ranked = sorted(categories, key=last_rate) if len(categories) > 1 else []
    return [(one["category"] or "no category", one) for one in ranked]
