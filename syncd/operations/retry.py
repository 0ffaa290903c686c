"""Runs one operation in this process, retries what can be mended, and words what cannot."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError
from syncd.base.hints import Call, Hint
from syncd.base.location import Location
from syncd.base.writable import explain_read_only, require_writable
from syncd.operations.operation import Operation, Reply
from syncd.repo.checkout import Checkout
from syncd.storage.git.store import is_store_error
from syncd.storage.index.errors import Moved, is_damage, is_database_error

if TYPE_CHECKING:
    from syncd.effects.trust import Grant
    from syncd.repo.revision import Revision

_GIT_CODES = (Code.GIT_FAILED, Code.REMOTE_FAILED)
_WRITE_CODES = (Code.IO_ERROR, Code.GIT_FAILED)
_SQLITE_CODES = (Code.INDEX_FAILED, Code.SQL_ERROR, Code.SQL_FAILED)


def open_checkout(location: Location) -> Checkout:
    return Checkout(location, _list_grants, _build_agent_subject)


def _build_agent_subject(*arguments: Any) -> object:
    from syncd.agents.subject.version import build_agent_subject

    return build_agent_subject(*arguments)


def _list_grants(revision: "Revision") -> "Iterable[Grant]":
    from syncd.operations.trust import find_grants

    return [grant for _, grant in find_grants(revision)]


def perform(
    checkout: Checkout, operation: Operation[..., Reply], arguments: dict[str, Any]
) -> Reply:
    """Run an operation. Its warnings are left in the checkout, also when it raises."""
    function = operation.load()
    checkout.clear_warnings()
    if operation.must_write and not arguments.get("dry_run"):
        require_writable(checkout.location, operation.name if operation.is_tool else None)
    moves_before = checkout.store.moves
    mender = _Mender(checkout)
    while True:
        try:
            return function(checkout, **arguments)
        except Exception as error:
            has_recorded = checkout.store.moves != moves_before and not operation.is_repeatable
            is_mended = mender.mend(error)
            if is_mended and not has_recorded:
                continue
            fault: SyncdError | None = _explain_failure(checkout, error, is_mended=is_mended)
            fault = _blame_old_version(checkout, fault or error) or fault
            if not operation.is_read:
                fault = _blame_read_only(checkout, fault or error) or fault
            if fault is None:
                raise
            if has_recorded and isinstance(fault, Fault):
                fault = _mark_as_recorded(fault)
            raise fault from error


class _Mender:
    """Decides whether an operation is worth another try. Damage and a lost race get one each."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._has_discarded = False
        self._has_raced = False

    def mend(self, error: Exception) -> bool:
        if is_damage(error) and not self._has_discarded:
            self._has_discarded = True
            self._checkout.discard_indexes()
            return True
        if isinstance(error, Fault) and error.code == Code.RECORDS_MOVED and not self._has_raced:
            self._has_raced = True
            return True
        return isinstance(error, Moved)


def _explain_failure(checkout: Checkout, error: Exception, *, is_mended: bool) -> Fault | None:
    """Turn a failure of the disk, SQLite or git into a fault with a remedy."""
    remedy = "check permissions and free space"
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return Fault(Code.IO_ERROR, f"{error.strerror or error}{where}", remedy)
    if is_database_error(error) or (is_mended and is_damage(error)):
        hint = f"{remedy}; {checkout.location.clone_path('index')} is safe to delete"
        return Fault(Code.INDEX_FAILED, f"cannot use the index: {error}", hint)
    if is_store_error(error):
        hint = f"{remedy}, then run `git fsck`"
        return Fault(Code.GIT_FAILED, f"cannot use the repository: {error}", hint)
    return None


def _blame_old_version(checkout: Checkout, error: Exception) -> SyncdError | None:
    """Name a git or an SQLite that failed and is too old. Asking only then costs no start-up."""
    if not isinstance(error, SyncdError) or error.code not in (*_GIT_CODES, *_SQLITE_CODES):
        return None
    from syncd.setup.versions import find_git, find_sqlite

    installed = find_git(checkout.location) if error.code in _GIT_CODES else find_sqlite()
    if not installed.is_too_old:
        return None
    message = f"{installed.describe_need()}: {error.message}"
    hint = Hint(installed.remedy, "; if that is not the cause, ", error.remedy)
    return type(error)(error.code, message, hint, **error.details)


def _blame_read_only(checkout: Checkout, error: Exception) -> Fault | None:
    """Explain the failed write of an operation that only sometimes writes."""
    if not isinstance(error, Fault) or error.code not in _WRITE_CODES:
        return None
    read_only = explain_read_only(checkout.location)
    if read_only is None or error.details.get("read_only"):
        return None
    message = f"{error.message}; {read_only.message}"
    return Fault(read_only.code, message, read_only.remedy, **read_only.details)


def _mark_as_recorded(fault: Fault) -> Fault:
    hint = Hint(
        "what it recorded before that is safe, so see ",
        Call("status"),
        " before you repeat it; ",
        fault.remedy,
    )
    return Fault(fault.code, fault.message, hint, recorded=True)
