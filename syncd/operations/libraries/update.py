"""The operations `library add` and `library update`."""

import os
from collections.abc import Callable, Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option, Run
from syncd.base.replies.libraries import LibraryUpdate
from syncd.base.wording import counted
from syncd.core.definitions.layout import NAME, NAME_RULE
from syncd.operations.libraries.edit import LibraryEdit, open_library_edit
from syncd.operations.libraries.effects import predict_effects
from syncd.operations.libraries.fetch import Fetched, fetch_library, require_timeout
from syncd.operations.libraries.folder import CopyFolder
from syncd.operations.libraries.pins import Pin, make_pin
from syncd.repo.checkout import Checkout
from syncd.repo.editing.transaction import describe_diagnostic
from syncd.storage.git.addresses import parse_address

_LONGEST_NAME = 100


def add_library(
    checkout: Checkout,
    url: str,
    name: str,
    *,
    rev: str | None = None,
    dry_run: bool = False,
    timeout: float = 120,
    _folder: str = ".",
) -> LibraryUpdate:
    """Copy another repository's definitions and skills to libraries/NAME/, and pin the commit.

    `rev` is a branch, a tag or a commit. Without it, the library follows the default branch.
    """
    if not NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise UsageError(Code.BAD_ARGUMENT, f"{name[:60]!r} cannot name a library", NAME_RULE)
    require_timeout(timeout)
    address = parse_address(checkout.location, url, os.path.abspath(_folder))
    with open_library_edit(checkout, dry_run=dry_run) as edit:
        if name in edit.pins.by_name:
            hint = Hint("choose another name, or ", Run("library update", name))
            raise Refusal(Code.ALREADY_THERE, f"there is a library `{name}` already", hint)
        folder = edit.open_folder(name)
        folder.require_not_ignored()
        fetched = fetch_library(checkout, address, _drop_head(rev), timeout)
        if folder.list_edits(None, fetched):
            message = f"{folder.path} has files of your own"
            raise Refusal(Code.ALREADY_THERE, message, "choose another name, or move them away")
        if address.has_credentials:
            checkout.warn(
                "the credentials in the URL were not saved; "
                "an update needs a git credential helper or an SSH key"
            )
        update = predict_effects(checkout, edit, {name: fetched})
        if not dry_run:
            _require_no_errors(update, "mend that first, or choose another revision")
            edit.write({name: fetched})
            update["written"] = True
        return update


def update_libraries(
    checkout: Checkout,
    name: str | None = None,
    *,
    rev: str | None = None,
    dry_run: bool = False,
    allow_broken: bool = False,
    restore: bool = False,
    timeout: float = 120,
    _report: Callable[[LibraryUpdate], None] | None = None,
) -> LibraryUpdate:
    """Move a library's pin, or every library's, and say what that does to this repository.

    An update that brings errors is refused, unless `allow_broken`. `restore` keeps the pin, and
    puts the copy back as it was fetched.
    """
    require_timeout(timeout)
    if rev is not None and restore:
        hint = Hint("restore it first, and then give ", Option("rev"))
        raise UsageError(Code.USAGE, "a restore keeps the pin where it is", hint)
    with open_library_edit(checkout, dry_run=dry_run) as edit:
        pins = edit.pins.by_name if name is None else {name: edit.pins.require(name)}
        if rev is not None and len(pins) != 1:
            raise UsageError(Code.USAGE, "a revision belongs to one library", "give its name")
        folders = {library: edit.open_folder(library) for library in pins}
        wanted = {}
        for library, pin in pins.items():
            wanted[library] = _fetch_next(checkout, pin, rev, timeout, restore=restore)
            if not restore:
                folders[library].require_no_edits(pin.digest, wanted[library])

        update = predict_effects(checkout, edit, wanted)
        for copied in update["libraries"]:
            library = copied["name"]
            copied["changed"] = not _is_in_place(pins[library], folders[library], wanted[library])
        if _report:
            _report(update)
        if dry_run:
            return update
        if not allow_broken and not restore:
            hint = Hint("to update anyway and then mend them, pass ", Option("allow_broken"))
            _require_no_errors(update, hint)
        _write_changed(edit, update, folders, wanted)
        return update


def _fetch_next(
    checkout: Checkout, pin: Pin, rev: str | None, seconds: float, *, restore: bool
) -> Fetched:
    address = parse_address(checkout.location, pin.url)
    if restore:
        return fetch_library(checkout, address, pin.commit, seconds)._replace(rev=pin.rev)
    followed = pin.rev if rev is None else _drop_head(rev)
    return fetch_library(checkout, address, followed, seconds)


def _drop_head(rev: str | None) -> str | None:
    """HEAD is the default branch, which a pin follows by naming no revision."""
    return None if rev == "HEAD" else rev


def _is_in_place(pin: Pin, folder: CopyFolder, fetched: Fetched) -> bool:
    return pin == make_pin(fetched) and folder.holds(fetched)


def _require_no_errors(update: LibraryUpdate, hint: Hint | str) -> None:
    errors = [found for found in update["diagnostics"] if found["severity"] == "error"]
    if errors:
        message = (
            f"nothing was written, as this would bring {counted(len(errors), 'error')}: "
            f"{describe_diagnostic(errors[0])}"
        )
        raise Refusal(Code.INVALID_EDIT, message, hint, update=update)


def _write_changed(
    edit: LibraryEdit,
    update: LibraryUpdate,
    folders: Mapping[str, CopyFolder],
    wanted: Mapping[str, Fetched],
) -> None:
    changed = [copied for copied in update["libraries"] if copied["changed"]]
    for copied in changed:
        name = copied["name"]
        edits = folders[name].list_edits(edit.pins.by_name[name].digest, wanted[name])
        if edits:
            copied["saved_edits"] = folders[name].save(edits)
    if changed:
        edit.write({copied["name"]: wanted[copied["name"]] for copied in changed})
        update["written"] = True
