"""Writes each client's files, and finds those that have drifted from their sources."""

import contextlib
import os
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum, auto

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint, Run
from syncd.base.replies.exports import Exported
from syncd.base.wording import did_you_mean, printable, some
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.instructions.generated import COPIES_FILE
from syncd.core.export.drift import HANDS_OFF, Comparison, judge_text, put_section
from syncd.core.export.readers import EXPORT_CLIENTS
from syncd.repo.check import load_catalog, read_work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.drift import DriftFinder, describe_drift
from syncd.repo.editing.refusals import refuse_missing_config
from syncd.storage.git.status import list_not_checked_out

_PROGRAM_MODE = 0o777
_FILE_MODE = 0o666


class _Stage(IntEnum):
    """The order of the changes. If they are cut short, every copy is still known for one."""

    WRITE_MARKED = auto()
    REMOVE_COPY = auto()
    UPDATE_COPIES_LIST = auto()
    WRITE_COPY = auto()
    REMOVE_MARKED = auto()


def export(checkout: Checkout, agents: Sequence[str] = (), *, check: bool = False) -> Exported:
    """Write the rules, skills, commands, subagents and paths that clients lack, in their formats.

    With no `agents`, it is for exactly the clients under `export`. With `check`, it writes nothing.
    """
    _require_clients(agents)
    source = read_work_tree_to_edit(checkout)
    catalog = load_catalog(checkout, source)
    _require_sound(catalog)
    finder = DriftFinder(checkout, source, catalog, is_work_tree=True)
    clients = _choose_clients(checkout, catalog, finder, agents)
    comparisons, notes = finder.compare(clients)
    if not finder.items:
        remedy = Run("import", "instructions")
        checkout.warn(Hint("there is no rule, skill or path to export; to add yours, ", remedy))

    drifted = [found for found in comparisons if found.state != "current"]
    mended = [] if check else _mend_all(checkout, drifted)
    done = {found.path for found in mended}
    return {
        "clients": clients,
        "written": _name_files(found for found in mended if found.wanted),
        "removed": _name_files(found for found in mended if not found.wanted),
        "unchanged": _name_files(found for found in comparisons if found.state == "current"),
        "drifted": [describe_drift(found) for found in drifted if found.path not in done],
        "notes": [
            {
                "client": note.client,
                "name": note.name,
                "source": printable(note.source),
                "message": note.message,
            }
            for note in notes
        ],
    }


def _require_clients(names: Sequence[str]) -> None:
    for name in names:
        if name not in EXPORT_CLIENTS:
            hint = did_you_mean(
                name, EXPORT_CLIENTS, f"the clients are {', '.join(EXPORT_CLIENTS)}"
            )
            raise UsageError(Code.USAGE, f"`{name}` is not a client that syncd can write for", hint)


def _require_sound(catalog: Catalog) -> None:
    if not catalog.is_configured:
        raise refuse_missing_config()
    # The files of a broken definition would be taken for orphans.
    broken = {found["file"] for found in catalog.diagnostics() if found["severity"] == "error"}
    if broken:
        message = f"nothing was exported, since there are errors in {some(sorted(broken), 3)}"
        raise Refusal(Code.BROKEN_DEFINITION, message, Hint(Call("check"), " shows what to mend"))


def _choose_clients(
    checkout: Checkout, catalog: Catalog, finder: DriftFinder, agents: Collection[str]
) -> list[str]:
    """Clients share files, so those named are added to the ones that already have an export."""
    listed = catalog.config.get("export")
    if listed is None and not agents:
        hint = f"give --agent CLIENT, or put `export: [CLIENT, ...]` in {CONFIG_FILE}"
        raise UsageError(Code.USAGE, "no client is named", hint)
    clients = {*agents, *(listed or ())}
    if agents:
        clients |= finder.existing.clients
    unlisted = [] if listed is None else sorted(set(agents) - set(listed))
    if unlisted:
        checkout.warn(
            f"add {some(unlisted)} to `export` in {CONFIG_FILE}, or the files are orphans"
        )
    return [client for client in EXPORT_CLIENTS if client in clients]


def _mend_all(checkout: Checkout, drifted: list[Comparison]) -> list[Comparison]:
    # A skill is one whole, so a person's hand in one of its files keeps them all as they are.
    edited_skills = {found.skill for found in drifted if found.skill and found.state in HANDS_OFF}
    absent = list_not_checked_out(checkout.location) if drifted else set()
    free = [
        found
        for found in drifted
        if not (found.state in HANDS_OFF or found.skill in edited_skills or found.path in absent)
    ]
    for found in free:
        # A copy and its line in the list cannot change at once. While they differ, it looks edited.
        if found.form == "copy" and found.state == "stale":
            _write_or_remove(checkout.location.top, found._replace(wanted=None))
    mended = []
    for found in sorted(free, key=_find_stage):
        if _write_or_remove(checkout.location.top, found):
            mended.append(found)
    return mended


def _find_stage(found: Comparison) -> _Stage:
    if found.form == "copy":
        return _Stage.WRITE_COPY if found.wanted else _Stage.REMOVE_COPY
    if found.path.endswith(COPIES_FILE):
        return _Stage.UPDATE_COPIES_LIST
    return _Stage.WRITE_MARKED if found.wanted else _Stage.REMOVE_MARKED


def _write_or_remove(top: str, found: Comparison) -> bool:
    """Write or remove one file, unless the disk holds something that git did not show."""
    file = os.path.join(top, found.path)
    if os.path.realpath(file) != os.path.normpath(file) or os.path.isdir(file):
        return False
    before = files.read(file)
    wanted = found.wanted
    is_marked = found.form != "copy"
    if is_marked and before is not None and judge_text(before, found.form, wanted) in HANDS_OFF:
        return False
    content = wanted.content if wanted else None
    if found.form == "section":
        content = put_section(before or b"", wanted)

    if content is None:
        _remove(top, file)
    elif wanted and found.form == "copy":
        mode = _PROGRAM_MODE if wanted.is_executable else _FILE_MODE
        if found.state == "missing":
            return files.create(file, content, mode)
        files.replace(file, content, mode)
    else:
        files.replace(file, content)
    return True


def _remove(top: str, file: str) -> None:
    """Remove a file, and the folders that this leaves empty."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(file)
    folder = os.path.dirname(file)
    with contextlib.suppress(OSError):
        while folder != top:
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def _name_files(comparisons: Iterable[Comparison]) -> list[str]:
    return sorted(printable(found.path) for found in comparisons)
