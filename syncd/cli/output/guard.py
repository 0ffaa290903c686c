"""Words the context that the guard gives a conversation."""

from syncd.base.replies.guard import Briefing
from syncd.cli.output.style import escape, strip_styles
from syncd.cli.output.walks import render_position

# Claude Code takes 10,000 characters, Copilot 10 KB, and Codex about 2,500 tokens.
MOST_BYTES = 8_000

_LEAD = (
    "This repository's workflows are kept in syncd. Where the `syncd` MCP server has a tool for a "
    "command below, call the tool."
)
_NO_WALK = "No walk is under way. A question needs none. Before you change a file, start a walk."
_UNDER_WAY = "If your task is this work, go on with it. A question can be answered without that."
_CUT = "\n[There is more. `syncd next` gives all of it.]"


def render_briefing(briefing: Briefing) -> str | None:
    """Return the context, or None if there is no walk, no path that applies, and no rule."""
    position = briefing["position"]
    has_work = position["step"] or position["contract"]
    if not has_work and not position["options"] and not briefing["rules"]:
        return None

    lines = [_LEAD, _UNDER_WAY if has_work else _NO_WALK]
    if briefing["rules"]:
        lines.append("\nThese files may change only inside a walk:")
        lines += [f"  {rule}" for rule in briefing["rules"]]
    if position["step"] is None:
        position = {**position, "previous": None}  # The last walk's verdict is old news.
    lines += ["", *render_position(position, names_project=briefing["names_project"])]
    return _fit(strip_styles("\n".join(map(escape, lines))))


def _fit(text: str) -> str:
    content = text.encode(errors="replace")
    if len(content) <= MOST_BYTES:
        return text
    return content[: MOST_BYTES - len(_CUT)].decode(errors="ignore") + _CUT
