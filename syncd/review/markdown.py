"""A review as a comment: the verdict, then what needs attention, with the rest folded away."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from syncd.base.replies.reviews import Change, Recheck, Review, SuiteReview
from syncd.base.wording import counted
from syncd.core.render.changes import render_change
from syncd.core.render.diagrams import render_mermaid
from syncd.core.render.markdown import code_block, details_block, escape, more_paragraph, table
from syncd.core.render.phrases import more_line
from syncd.review import attention, headline, load_outline, suite_outline, walk_outline
from syncd.review.attention import Point
from syncd.review.verdict import list_affected_suites, list_approvals, list_unplanned
from syncd.review.walk_markdown import render_walk

_Item = TypeVar("_Item")

GITHUB_LIMIT = 65_000
_EMOJI = {
    "worse": "\N{CROSS MARK}",
    "attention": "\N{WARNING SIGN}\N{VARIATION SELECTOR-16}",
    "neutral": "\N{MEDIUM WHITE CIRCLE}",
    "better": "\N{WHITE HEAVY CHECK MARK}",
    "clear": "\N{WHITE HEAVY CHECK MARK}",
}
_LIST_LENGTHS = (60, 25, 10, 4, 1, 0)
_MOST_POINTS_UNFOLDED = 8  # Of each group.
_MOST_WALKS_UNFOLDED = 3
_MOST_REASONS = 3
_MOST_STEPS_DRAWN = 60
_STEPS_DRAWN_PER_LIST_ITEM = 6


def render_comment(review: Review, limit: int = GITHUB_LIMIT) -> str:
    """Render a review in at most `limit` bytes.

    Lists are shortened until it fits, so nothing is ever cut in the middle.
    """
    for list_length in _LIST_LENGTHS:
        comment = "\n".join(_Comment(review, list_length).render())
        if len(comment.encode()) <= limit:
            break
    return comment


class _Comment:
    """The lines of a comment in which no list is longer than `list_length`."""

    def __init__(self, review: Review, list_length: int) -> None:
        self._review = review
        self._list_length = list_length

    def render(self) -> Iterator[str]:
        review = self._review
        yield f"## {_EMOJI[headline.choose_tone(review)]} syncd: {headline.write_title(review)}"
        yield ""
        yield headline.write_headline(review)
        yield ""
        groups = [group for group in attention.group_attention_points(review) if group]
        for group in groups:
            yield from self._render_list(group, self._render_point, _MOST_POINTS_UNFOLDED)
        if groups:
            yield ""
        yield from self._render_table(list_affected_suites(review))
        yield from self._render_usage()
        yield from self._render_walks()
        yield from self._render_rechecks()
        yield from self._render_loads()
        yield from self._fold_remaining_points(groups)
        yield from self._fold_untested_batch()
        yield from self._fold_changes()
        yield from self._fold_moved_cases()
        yield from self._fold_branch_work()
        yield from self._fold_unaffected_suites()
        yield _render_footnote(review)

    def _render_usage(self) -> list[str]:
        usage = suite_outline.list_usage(self._review)
        lines = self._render_list(usage, _render_bullet)
        return [f"{suite_outline.USAGE_TITLE}:", "", *lines, ""] if usage else []

    def _render_loads(self) -> list[str]:
        loads = self._review["loaded"][: self._list_length]
        rows = [[*map(escape, load_outline.build_load_row(load))] for load in loads]
        headings = ("Client", "Base", "This branch", "Change", "Files")
        return [f"{load_outline.TITLE}:", "", *table(headings, rows), ""] if rows else []

    def _render_walks(self) -> list[str]:
        """Render a table for each walk. Those that cover files come first."""
        walks = sorted(self._review["walks"], key=lambda walk: not walk["covers"])
        shown = [render_walk(walk, self._list_length) for walk in walks[: self._list_length]]
        unfolded = [line for lines in shown[:_MOST_WALKS_UNFOLDED] for line in lines]
        folded = [line for lines in shown[_MOST_WALKS_UNFOLDED:] for line in lines]
        title = counted(len(shown) - _MOST_WALKS_UNFOLDED, "more walk")
        left_out = more_line(walks, len(shown), "Walks that are left out for length: {}.\n")
        return unfolded + details_block(title, folded) + left_out

    def _render_rechecks(self) -> list[str]:
        unrun = walk_outline.mention_unrun_rechecks(self._review)
        if unrun:
            return [unrun, ""]
        rechecks = self._review["rechecks"]
        passed = [recheck for recheck in rechecks if recheck["status"] == "passed"]
        title = f"{len(passed):,} of {counted(len(rechecks), 'check')} passed again at HEAD"
        return details_block(title, self._render_list(rechecks, _render_recheck))

    def _fold_remaining_points(self, groups: list[list[Point]]) -> list[str]:
        points = [point for group in groups for point in group[_MOST_POINTS_UNFOLDED:]]
        title = f"{len(points):,} more that need attention"
        return details_block(title, self._render_list(points, self._render_point))

    def _fold_untested_batch(self) -> list[str]:
        batch = attention.describe_untested_batch(self._review)
        lines = self._render_list(batch, lambda line: [f"- {escape(line, 400)}"])
        return details_block(attention.UNTESTED_TITLE, lines)

    def _fold_changes(self) -> list[str]:
        changes = self._review["changes"]
        title = f"What changed in {counted(len(changes), 'definition')}"
        return details_block(title, self._render_list(changes, self._render_change))

    def _fold_moved_cases(self) -> list[str]:
        points: list[Point] = []
        for comparison in self._review["suites"].values():
            points += attention.list_moved_cases(comparison)
        title = f"{counted(len(points), 'case')} that moved"
        return details_block(title, self._render_list(points, self._render_point))

    def _fold_branch_work(self) -> list[str]:
        review = self._review
        by_noun = {
            "gate": [walk_outline.describe_gate(gate) for gate in review["gates"]],
            "approval": list(map(walk_outline.describe_override, list_approvals(review))),
            "override": list(map(walk_outline.describe_override, list_unplanned(review))),
        }
        counts = ", ".join(counted(len(items), noun) for noun, items in by_noun.items() if items)
        sentences = [sentence for items in by_noun.values() for sentence in items]
        lines = self._render_list(sentences, _render_bullet)
        return details_block(f"{counts} on this branch", lines)

    def _fold_unaffected_suites(self) -> list[str]:
        unaffected = [suite for suite in self._review["results"] if not suite["affected"]]
        stale = [suite for suite in unaffected if suite["stale"]]
        title = f"{counted(len(unaffected), 'suite')} that this does not affect"
        if stale:
            title += f", {len(stale):,} stale"
        return details_block(title, self._render_table(unaffected))

    def _render_list(
        self,
        items: Sequence[_Item],
        render_item: Callable[[_Item], list[str]],
        limit: int | None = None,
    ) -> list[str]:
        shown = items[: self._list_length][:limit]
        lines = [line for item in shown for line in render_item(item)]
        return lines + more_line(items, len(shown), "- and {} more")

    def _render_point(self, point: Point) -> list[str]:
        lines = [f"- **{point.label}:** {escape(point.text, 400)}"]
        reasons = point.reasons[: min(self._list_length, _MOST_REASONS)]
        return lines + [f"  - {escape(reason)}" for reason in reasons if reason]

    def _render_table(self, suites: Sequence[SuiteReview]) -> list[str]:
        rows = []
        for suite in suites[: self._list_length]:
            row = suite_outline.build_suite_row(suite, self._review["suites"].get(suite["suite"]))
            rows.append([escape(cell) for cell in row])
        headings = ("Suite", "Base", "This branch", "Change", "Verdict")
        lines = [*table(headings, rows), ""] if rows else []
        return lines + more_paragraph(suites, len(rows))

    def _render_change(self, change: Change) -> list[str]:
        lines = ["", *render_change(change, self._list_length)]
        graph = change["graph"]
        most_steps = min(_MOST_STEPS_DRAWN, self._list_length * _STEPS_DRAWN_PER_LIST_ITEM)
        if graph and len(graph["steps"]) <= most_steps:
            lines += ["", *code_block("mermaid", "\n".join(render_mermaid(graph)))]
        return [*lines, ""]


def _render_bullet(text: str) -> list[str]:
    return [f"- {escape(text)}"]


def _render_recheck(recheck: Recheck) -> list[str]:
    summary = escape(walk_outline.describe_recheck(recheck))
    return [f"- {summary}", f"  - {escape(recheck['evidence'] or '')}"]


def _render_footnote(review: Review) -> str:
    return (
        f"<sub>This compares {review['head'][:10]} with {review['merge_base'][:10]}, "
        f"where it left {escape(review['base'], 80)}. "
        "A suite is a set of test cases for the agent's instructions. "
        "A range is the 95% interval of the change in pass rate; "
        "one that spans 0 decides nothing, and fresh repeats overrule it.</sub>"
    )
