"""The operation `library list`."""

from syncd.base.errors import SyncdError
from syncd.base.replies.libraries import Library
from syncd.base.wording import printable
from syncd.operations.libraries.fetch import require_timeout
from syncd.operations.libraries.folder import CopyFolder
from syncd.operations.libraries.pins import Pin, Pins
from syncd.repo.checkout import Checkout
from syncd.storage.git.addresses import parse_address
from syncd.storage.git.foreign import ForeignRepository


def list_libraries(
    checkout: Checkout, *, offline: bool = False, timeout: float = 15
) -> list[Library]:
    """List the libraries that the work tree pins, and ask each one's repository if it has moved.

    One that cannot be asked is listed too, as `unknown`. With `offline`, none is asked.
    """
    require_timeout(timeout)
    libraries = []
    for name, pin in sorted(Pins(checkout).by_name.items()):
        folder = CopyFolder(checkout.location, name)
        edited = {*folder.list_edits(pin.digest), *folder.list_missing(pin.digest)}
        library: Library = {
            "name": name,
            "url": "",  # Until it is known to hold no password.
            "rev": pin.rev,
            "commit": pin.commit,
            "status": "unknown",
            "latest": None,
            "reason": None,
            "edited": sorted(map(printable, edited)),
        }
        try:
            _add_status(checkout, library, pin, None if offline else timeout)
        except SyncdError as error:
            library["reason"] = error.message
        libraries.append(library)
    return libraries


def _add_status(checkout: Checkout, library: Library, pin: Pin, seconds: float | None) -> None:
    """Fill in whether a library is behind. With no `seconds`, its repository is not asked."""
    address = parse_address(checkout.location, pin.url)
    library["url"] = address.shown
    if pin.rev == pin.commit:
        library["status"] = "fixed"
        return
    if seconds is None:
        library["reason"] = "its repository was not asked"
        return
    latest = ForeignRepository(checkout.location, address, seconds).find_commit(pin.rev)
    library["latest"] = latest
    if latest is None:
        library["status"] = "fixed"
    else:
        library["status"] = "current" if latest == pin.commit else "behind"
