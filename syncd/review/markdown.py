"""A review as a comment: the verdict, then what needs attention, with the rest folded away."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from syncd.base.replies.reviews import Change, Review, SuiteReview
from syncd.base.wording import counted
from syncd.core.render.diagrams import mermaid
from syncd.core.render.markdown import block, diff_block, folded, more_paragraph, table, text
from syncd.core.render.phrases import more
from syncd.review import outline

Item = TypeVar("Item")

GITHUB_LIMIT = 65_000
_SIGNS = {"worse": "\u274c", "attention": "\u26a0\ufe0f", "better": "\u2705", "clear": "\u2705"}
_MOST_IN_THE_OPEN = 8
_MOST_STEPS_DRAWN = 60


def review_markdown(review: Review, limit: int = GITHUB_LIMIT) -> str:
    """Lists are shortened until it fits, so nothing is ever cut in the middle."""
    for most in (60, 25, 10, 4, 1, 0):
        comment = "\n".join(_Comment(review, most).lines())
        if len(comment.encode()) <= limit:
            break
    return comment


def change_heading(change: Change) -> str:
    about = [change["description"]] * (change["change"] == "added") + [outline.reach(change)]
    return f"**{text(outline.change_title(change))}**" + "".join(
        f" \u00b7 {text(one)}" for one in about if one
    )


class _Comment:
    def __init__(self, review: Review, most: int) -> None:
        self._review = review
        self._most = most

    def lines(self) -> Iterator[str]:
        review = self._review
        yield f"## {_SIGNS[review['verdict']]} syncd: {outline.TITLES[review['verdict']]}"
        yield from ("", outline.headline(review), "")
        groups = [group for group in outline.attention(review) if group]
        for group in groups:
            yield from self._listed(group, self._point, _MOST_IN_THE_OPEN)
        yield from [""] * bool(groups)
        affected = [one for one in review["results"] if one["affected"]]
        yield from self._table(affected)
        rest = [point for group in groups for point in group[_MOST_IN_THE_OPEN:]]
        yield from folded(
            f"{len(rest):,} more that need attention", self._listed(rest, self._point)
        )
        changed = counted(len(review["changes"]), "definition")
        yield from folded(
            f"What changed in {changed}", self._listed(review["changes"], self._change)
        )
        moves = [point for one in review["suites"].values() for point in outline.moves(one)]
        yield from folded(
            f"{counted(len(moves), 'case')} that moved", self._listed(moves, self._point)
        )
        yield from self._work()
        others = [one for one in review["results"] if not one["affected"]]
        stale = sum(bool(one["stale"]) for one in others)
        title = (
            f"{counted(len(others), 'suite')} that this does not affect"
            + f", {stale:,} stale" * bool(stale)
        )
        yield from folded(title, self._table(others))
        yield (
            f"<sub>This compares {review['head'][:10]} with {review['merge_base'][:10]}, where it left "
            f"{text(review['base'], 80)}. A suite is a set of test cases for the agent's instructions. "
            "A range is the 95% interval of the change in pass rate; one that spans 0 is inconclusive.</sub>"
        )

    def _work(self) -> list[str]:
        review = self._review
        said = [
            *map(outline.walk_words, review["walks"]),
            *map(outline.gate_words, review["gates"]),
            *map(outline.override_words, review["overrides"]),
        ]
        numbers = {
            "walk": len(review["walks"]),
            "gate": len(review["gates"]),
            "override": len(review["overrides"]),
        }
        title = ", ".join(counted(number, noun) for noun, number in numbers.items() if number)
        return folded(
            f"{title} on this branch", self._listed(said, lambda words: [f"- {text(words)}"])
        )

    def _listed(
        self, items: Sequence[Item], render: Callable[[Item], list[str]], most: int = 1000
    ) -> list[str]:
        shown = items[: min(most, self._most)]
        return [line for item in shown for line in render(item)] + more(
            items, len(shown), "- and {} more"
        )

    def _point(self, point: outline.Point) -> list[str]:
        reasons = [
            f"  - {text(reason)}" for reason in point.reasons[: min(self._most, 3)] if reason
        ]
        return [f"- **{point.label}:** {text(point.text, 400)}", *reasons]

    def _table(self, results: Sequence[SuiteReview]) -> list[str]:
        rows = [
            map(text, outline.suite_row(one, self._review["suites"].get(one["suite"])))
            for one in results[: self._most]
        ]
        headings = ("Suite", "Base", "This branch", "Change", "Verdict")
        lines = [*table(headings, map(list, rows)), ""] if rows else []
        return lines + more_paragraph(results, len(rows))

    def _change(self, change: Change) -> list[str]:
        lines = ["", change_heading(change), ""]
        for detail in change["details"][: self._most]:
            lines += [f"- {text(detail['text'], 400)}"]
            if diff := detail["diff"]:
                lines += ["", *diff_block(diff, self._most), ""]
        lines += more(change["details"], self._most, "- and {} more")
        if (graph := change["graph"]) and len(graph["steps"]) <= min(
            _MOST_STEPS_DRAWN, self._most * 6
        ):
            lines += ["", *block("mermaid", "\n".join(mermaid(graph)))]
        return [*lines, ""]
