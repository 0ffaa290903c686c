"""What changed in the settings of a gate."""

from collections import ChainMap
from collections.abc import Iterator

from syncd.core.definitions.chains.build import GATE_DEFAULTS
from syncd.core.definitions.documents import Document
from syncd.core.diff.differences import Difference, diff_list_fields

GATE_KEYS = ("pass_threshold", "evaluation_enabled", "deliverables")


def diff_gate_defaults(old_path: Document, new_path: Document) -> Iterator[Difference]:
    """Compare the settings that a path or a chain gives all its gates."""
    return diff_gate(old_path, new_path, {}, {}, prefix="")


def diff_gate(
    old: Document, new: Document, old_path: Document, new_path: Document, prefix: str
) -> Iterator[Difference]:
    """Compare the settings that a step or a contract has for itself."""
    for key in GATE_DEFAULTS:
        before = ChainMap(old, old_path, GATE_DEFAULTS)[key]
        after = ChainMap(new, new_path, GATE_DEFAULTS)[key]
        if before == after or (key not in old and key not in new):
            continue
        if key == "evaluation_enabled":
            subject = "its gate is" if prefix else "its gates are"
            text = f"{subject} turned {'on' if after else 'off'}"
        else:
            text = f"pass_threshold is now {after}, not {before}"
        yield Difference(prefix + text, weakens=after < before)

    # With no deliverables named, all that changed was evaluated, so naming some asks less.
    evaluated_everything = not old.get("deliverables")
    for difference in diff_list_fields(old, new, {"deliverables": "delivers"}, prefix):
        yield difference._replace(weakens=difference.weakens or evaluated_everything)
