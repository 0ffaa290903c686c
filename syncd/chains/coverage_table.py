"""A coverage matrix as the cells of a table."""

from collections.abc import Iterator

from syncd.base.replies.chains import Coverage, CoverageRow
from syncd.base.wording import counted, one_line
from syncd.core.render import markdown


def headline(coverage: Coverage) -> str:
    stopped = " A person stopped it." * (coverage["status"] == "stopped")
    if coverage["specification"] is None:
        return f"{coverage['chain']} has no specification.{stopped}"
    met = f"{len(coverage['met']):,} of {counted(coverage['requirements'], 'requirement')}"
    return f"{coverage['chain']} meets {met} of {coverage['specification']}.{stopped}"


def cells(coverage: Coverage, longest: int) -> list[dict[str, str]]:
    is_verified = any(row["verified"] for row in coverage["rows"])
    return [
        {
            "requirement": _named(row["requirement"], row["title"], longest // 2)
            + " (must)" * (row["priority"] == "must"),
            "criterion": _named(row["criterion"], row["description"], longest // 2),
            "contract": f"{row['contract']} ({row['status']})" if row["contract"] else "",
            "verdict": _verdict(row),
            **({"at HEAD": row["verified"] or ""} if is_verified else {}),
            "evidence": one_line(row["evidence"] or "", longest),
        }
        for row in coverage["rows"]
    ]


def as_markdown(coverage: Coverage) -> Iterator[str]:
    rows = cells(coverage, longest=300)
    yield from (markdown.text(headline(coverage)), "")
    yield from markdown.table(
        [name[0].upper() + name[1:] for name in rows[0]],
        ([*map(markdown.text, row.values())] for row in rows),
    )


def _named(name: str | None, words: str | None, longest: int) -> str:
    return f"{name or ''} {one_line(words or '', longest)}".strip()


def _verdict(row: CoverageRow) -> str:
    return "no criterion" if row["contract"] and not row["criterion"] else row["verdict"]
