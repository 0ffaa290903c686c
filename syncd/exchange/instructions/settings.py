"""Reads the further instruction files that a client's own settings list."""

from collections.abc import Iterator

from syncd.core.definitions.instructions.files import GEMINI_LISTS, OPENCODE_LISTS
from syncd.core.definitions.patterns import check_glob
from syncd.core.definitions.source import Source
from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.text import decode_loosely
from syncd.exchange.account import Account


def read_listed_patterns(work_tree: Source, account: Account) -> Iterator[str]:
    for file, keys in (OPENCODE_LISTS | GEMINI_LISTS).items():
        anchor = "/" if file in OPENCODE_LISTS else ""  # Gemini looks for a name in every folder.
        node = work_tree.node(file)
        if node is None or node.kind != "file":
            continue
        field = ".".join(keys)
        try:
            listed = Jsonc(decode_loosely(work_tree.read(file))).get(*keys) or []
        except ValueError:
            account.add_unread(file, "it is not valid JSON, and may list more instructions")
            continue
        for name in listed if isinstance(listed, list) else [listed]:
            if not _is_local_markdown(name):
                reason = "only Markdown in the repository can be included"
                account.add_unread(file, reason, f"{field}: {name}")
                continue
            pattern = anchor + name.removeprefix("./")
            problems = check_glob(pattern, ())
            if problems:
                account.add_unread(file, problems[0].message, f"{field}: {name}")
            else:
                yield pattern


def _is_local_markdown(name: object) -> bool:
    if not isinstance(name, str) or not name.isprintable():
        return False
    is_local = "://" not in name and not name.startswith(("/", "~", "..", "!"))
    return is_local and name.endswith((".md", ".mdc", "*"))
