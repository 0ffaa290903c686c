"""What this clone may push. A push cannot be taken back, so any doubt means nothing."""

import os
from typing import Literal

from syncd.base import files
from syncd.core.definitions.config import read_config
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.definitions.source import OutsideRepository, resolve
from syncd.repo.checkout import Checkout
from syncd.storage.git.sources import Committed

Setting = Literal["none", "results", "all"]
_STRICTEST_FIRST: tuple[Setting, ...] = ("none", "results", "all")


def push_setting(checkout: Checkout) -> Setting:
    """The strictest that the work tree and HEAD state; failing those, the main branch, as HEAD may be an old commit."""
    store, remote = checkout.store, checkout.remote()
    here = [
        files.read(os.path.join(checkout.location.top, CONFIG_FILE)),
        _config_at(checkout, store.head().commit),
    ]
    mains = (
        f"refs/{place}/{name}"
        for place in (f"remotes/{remote}", "heads")
        for name in ("HEAD", "main", "master")
    )
    is_used = False
    for contents in (here, (_config_at(checkout, store.ref(name)) for name in mains)):
        stated = set()
        for config, problems in map(read_config, filter(None, contents)):
            is_used = True
            if any(
                one.pointer[:1] in ((), ("records",), ("format",)) or one.on_key for one in problems
            ):
                checkout.warn(
                    f"no records are pushed while {CONFIG_FILE} has errors; `syncd check` shows them"
                )
                return "none"
            stated.add(config.get("records", {}).get("push"))
        if setting := next((one for one in _STRICTEST_FIRST if one in stated), None):
            return setting
    return "results" if is_used else "none"


def _config_at(checkout: Checkout, commit: str | None) -> bytes | None:
    source = Committed(checkout.store, commit)
    try:
        return source.read(resolve(source, CONFIG_FILE)[0])
    except OutsideRepository:
        return None
