"""Lay a chain's coverage out as a table, for the terminal or for Markdown."""

from collections.abc import Iterator

from syncd.base.replies.chains import Coverage, CoverageRow
from syncd.base.wording import counted, one_line
from syncd.core.render import markdown

_MARKDOWN_CELL_WIDTH = 300


def summarise_coverage(coverage: Coverage) -> str:
    chain = coverage["chain"]
    if coverage["specification"] is None:
        summary = f"{chain} has no specification."
    else:
        met = f"{len(coverage['met']):,} of {counted(coverage['requirements'], 'requirement')}"
        summary = f"{chain} meets {met} of {coverage['specification']}."
    if coverage["status"] == "stopped":
        summary += " A person stopped it."
    return summary


def build_table(coverage: Coverage, longest: int) -> list[dict[str, str]]:
    """Return each row's cells by column. Evidence is cut to `longest` characters."""
    is_verified = any(row["verified"] for row in coverage["rows"])
    return [_build_cells(row, longest, is_verified=is_verified) for row in coverage["rows"]]


def render_markdown(coverage: Coverage) -> Iterator[str]:
    rows = build_table(coverage, longest=_MARKDOWN_CELL_WIDTH)
    headings = [column[0].upper() + column[1:] for column in rows[0]]
    cells = [[markdown.escape(cell) for cell in row.values()] for row in rows]
    yield markdown.escape(summarise_coverage(coverage))
    yield ""
    yield from markdown.table(headings, cells)


def _build_cells(row: CoverageRow, longest: int, *, is_verified: bool) -> dict[str, str]:
    cells = {
        "requirement": _label(row["requirement"], row["title"], longest // 2),
        "criterion": _label(row["criterion"], row["description"], longest // 2),
        "contract": f"{row['contract']} ({row['status']})" if row["contract"] else "",
        "verdict": row["verdict"],
    }
    if row["priority"] == "must":
        cells["requirement"] += " (must)"
    if row["contract"] and not row["criterion"]:
        cells["verdict"] = "no criterion"
    if is_verified:
        cells["at HEAD"] = row["verified"] or ""
    cells["evidence"] = one_line(row["evidence"] or "", longest)
    return cells


def _label(name: str | None, description: str | None, longest: int) -> str:
    return f"{name or ''} {one_line(description or '', longest)}".strip()
