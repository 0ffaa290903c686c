"""What this clone may push. A push cannot be taken back, so in any doubt that is nothing."""

import os
from collections.abc import Iterator
from typing import Literal

from syncd.base import files
from syncd.base.hints import Call, Hint
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.source import OutsideRepository, resolve
from syncd.core.formats.problems import Problem
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.repo.checkout import Checkout
from syncd.storage.git.default_branch import USUAL_NAMES
from syncd.storage.git.sources import Committed
from syncd.storage.git.store import Store

PushSetting = Literal["none", "results", "all"]
_STRICTEST_FIRST: tuple[PushSetting, ...] = ("none", "results", "all")


def read_push_setting(checkout: Checkout) -> PushSetting:
    """Return the strictest `records.push` that the work tree and HEAD state.

    If they state none, the default branch decides, as HEAD may be an old commit.
    """
    has_config = False
    for contents in _list_configs(checkout):
        stated = set()
        for content in filter(None, contents):
            has_config = True
            config, problems = read_config(content)
            if any(map(_may_hide_setting, problems)):
                reason = f"no records are pushed while {CONFIG_FILE} has errors; "
                checkout.warn(Hint(reason, Call("check"), " shows them"))
                return "none"
            stated.add(config.get("records", {}).get("push"))
        for setting in _STRICTEST_FIRST:
            if setting in stated:
                return setting
    return "results" if has_config else "none"


def _list_configs(checkout: Checkout) -> Iterator[list[bytes | None]]:
    """Yield the config files of the work tree and HEAD, and then those of the default branch."""
    store = checkout.store
    remote = checkout.remote()
    on_disk = files.read(os.path.join(checkout.location.top, CONFIG_FILE), MAX_FILE_BYTES + 1)
    yield [on_disk, read_committed_config(store, store.head().commit)]

    # Every branch that may be the default counts, so the strictest of them wins.
    prefixes = (f"refs/remotes/{remote}/", "refs/heads/")
    refs = [prefix + name for prefix in prefixes for name in ("HEAD", *USUAL_NAMES)]
    yield [read_committed_config(store, store.ref(ref)) for ref in refs]


def read_committed_config(store: Store, commit: str | None) -> bytes | None:
    source = Committed(store, commit)
    try:
        path, _ = resolve(source, CONFIG_FILE)
    except OutsideRepository:
        return None
    return source.read(path)


def _may_hide_setting(problem: Problem) -> bool:
    """Return whether a problem is with the whole file, its format, `records`, or any key's name."""
    return problem.on_key or not problem.pointer or problem.pointer[0] in ("records", "format")
