"""The first thing that a command runs. Loading click is most of a query's time, so the daemon is set to work before."""

import gc
import os
import sys

from syncd.base.client.daemon import Client
from syncd.base.errors import SyncdError
from syncd.base.location import locate

_ANSWERED_FROM_HEAD = ("next", "show", "find", "list", "sql")


def main() -> None:
    # Nearly all that a command allocates lives until it ends, so looking for cycles as often as usual is wasted.
    gc.set_threshold(50_000, 50, 100)
    ahead = _ask_what_is_uncommitted(sys.argv[1:])
    from syncd.cli.main import run

    code = run(sys.argv[1:], ahead)
    gc.freeze()
    sys.exit(code)


def _ask_what_is_uncommitted(arguments: list[str]) -> Client | None:
    if os.environ.get("SYNCD_NO_DAEMON") or not any(
        one in _ANSWERED_FROM_HEAD for one in arguments[:4]
    ):
        return None
    try:
        client = Client(
            locate(
                arguments[arguments.index("-C") + 1] if "-C" in arguments[:-1] else ".", os.environ
            )
        )
    except (SyncdError, OSError, ValueError):
        return None
    return client if client.send("uncommitted", {}) else None
