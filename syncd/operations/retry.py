"""Runs one operation in this process, and turns the environment's failures into errors with a remedy."""

from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.operations.registry import OPERATIONS
from syncd.repo.checkout import Checkout
from syncd.storage.git.store import is_store_error
from syncd.storage.index.database import Moved, is_damage, is_database_error

# These do only what is still left to do.
_REPEATABLE = ("sync", "sync_with_push", "eval_for_hook")


def perform(checkout: Checkout, name: str, arguments: dict[str, Any]) -> Any:
    """The result. Warnings are left in the checkout, also when this raises."""
    function = OPERATIONS[name].load()
    checkout.warnings = []
    moves, may_discard, may_race = checkout.store.moves, True, True
    while True:
        try:
            return function(checkout, **arguments)
        except Exception as error:
            has_recorded = checkout.store.moves != moves and name not in _REPEATABLE
            if may_discard and is_damage(error):
                may_discard, is_mended = False, True
                checkout.discard_indexes()
            elif may_race and isinstance(error, Fault) and error.code == Code.RECORDS_MOVED:
                may_race, is_mended = False, True
            else:
                is_mended = isinstance(error, Moved)
            if is_mended and not has_recorded:
                continue
            if (fault := _as_fault(checkout, error, is_mended)) is None:
                raise
            if has_recorded:
                hint = f"what it recorded before that is safe, so see `syncd status` before you repeat it; {fault.hint}"
                fault = Fault(fault.code, fault.message, hint, recorded=True)
            raise fault from error


def _as_fault(checkout: Checkout, error: Exception, is_mended: bool) -> Fault | None:
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return Fault(
            Code.IO_ERROR, f"{error.strerror or error}{where}", "check permissions and free space"
        )
    if is_database_error(error) or (is_mended and is_damage(error)):
        hint = f"check permissions and free space; {checkout.location.of_clone('index')} is safe to delete"
        return Fault(Code.INDEX_FAILED, f"cannot use the index: {error}", hint)
    if is_store_error(error):
        hint = "check permissions and free space, then run `git fsck`"
        return Fault(Code.GIT_FAILED, f"cannot use the repository: {error}", hint)
    return None
