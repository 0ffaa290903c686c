"""The operation `import aifp`."""

import os
from collections.abc import Sequence

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.imports import Imported
from syncd.exchange.account import Account
from syncd.exchange.aifp.convert import convert_records
from syncd.exchange.aifp.read import read_records
from syncd.exchange.destination import Destination
from syncd.exchange.sources import find_sources
from syncd.repo.checkout import Checkout

_COUNTED = ("directives", "flows", "helpers", "helper_links")


def import_aifp(checkout: Checkout, sources: Sequence[str | os.PathLike[str]]) -> Imported:
    """Convert AIFP's JSON files, or folders of them, named from the current directory.

    Overwrites nothing and commits nothing.
    """
    paths = [os.fspath(source) for source in sources]
    account = Account()
    problems = account.problems
    files = find_sources(paths, account, "it is not JSON, nor the Markdown that a directive names")
    records = read_records(files, account)
    if not records and not problems:
        raise Refusal(
            Code.NOTHING_TO_IMPORT,
            f"there are no directives, flows or helpers in {', '.join(paths)}",
            "name AIFP's JSON files, or a folder that holds them, such as dev/",
        )
    if not records:
        return account.build_reply(_COUNTED)
    destination = Destination(checkout)
    rendered = convert_records(records, files, destination, problems)
    return destination.write_drafts(rendered, _COUNTED, account)
