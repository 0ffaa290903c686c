"""The `rename` operation: gives one name another in every file of the work tree, or in none."""

import contextlib
import os
from bisect import bisect
from collections.abc import Iterator

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.replies.renames import Mention, Renamed, RenamedFile
from syncd.core.definitions.source import READ_LIMIT, Source
from syncd.core.formats.text import decode_verbatim, encode_like
from syncd.core.symbols.collect import build_table
from syncd.core.symbols.lookup import look_up_symbol
from syncd.core.symbols.model import format_symbol
from syncd.core.symbols.rename import RenamePlan, list_line_ends, list_mentions
from syncd.core.symbols.rewrite import apply_edits
from syncd.core.symbols.table import SymbolTable
from syncd.repo.check import load_catalog, read_work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.editing.refusals import (
    refuse_changed_file,
    refuse_edit,
    refuse_missing_config,
    refuse_not_checked_out,
)
from syncd.repo.editing.rename_check import list_notes, plan_sound_rename
from syncd.repo.editing.transaction import hold_edit_lock
from syncd.storage.git.sources import Overlay


def rename(
    checkout: Checkout, old: str, new: str, *, kind: str | None = None, dry_run: bool = False
) -> Renamed:
    """Rename a definition, a state key, or a step or a contract, which is written PATH/ID.

    `kind` says which is meant, where several things are called `old`. Commits nothing.
    """
    top = checkout.location.top
    with contextlib.nullcontext() if dry_run else hold_edit_lock(checkout):
        source = read_work_tree_to_edit(checkout)
        catalog = load_catalog(checkout, source)
        if not catalog.is_configured:
            raise refuse_missing_config()
        table = build_table(_AsOnDisk(top, source), catalog.entries)
        symbol = look_up_symbol(table, old, kind)
        new_name = new.removeprefix(f"{symbol.owner}/") if symbol.owner else new
        with checkout.memo.in_use() as memo:
            plan = plan_sound_rename(checkout, source, catalog, table, symbol, new_name, memo)
        contents = _read_files_to_change(top, table, plan)
        if not dry_run:
            _write_all_or_none(top, table, plan, contents)

    followers = [step._replace(name=new_name) for step in plan.new_names if step != symbol]
    return Renamed(
        kind=symbol.kind,
        old=format_symbol(symbol),
        new=format_symbol(symbol._replace(name=new_name)),
        written=not dry_run,
        files=sorted(_describe_files(table, plan), key=lambda changed: changed["file"]),
        steps=sorted(map(format_symbol, followers)),
        mentions=[
            Mention(file=file, line=line) for file, line in list_mentions(table, plan, symbol)
        ],
        notes=list_notes(catalog, symbol, new_name),
    )


class _AsOnDisk(Overlay):
    """The work tree with the line ends that its files have, which git may store otherwise."""

    def __init__(self, top: str, source: Source) -> None:
        super().__init__(source, [], lambda _: None)
        self._top = top

    def read(self, path: str, limit: int = READ_LIMIT) -> bytes:
        file = os.path.join(self._top, path)
        content = None if os.path.islink(file) else files.read(file)
        return super().read(path, limit) if content is None else content


def _read_files_to_change(top: str, table: SymbolTable, plan: RenamePlan) -> dict[str, bytes]:
    contents = {}
    for file in {*plan.edits, *plan.moves}:
        content = files.read(files.resolve_inside(top, file))
        if content is None:
            raise refuse_not_checked_out(file)
        if decode_verbatim(content, "replace") != table.files[file].text:
            raise refuse_changed_file(file, "rename")
        if encode_like(table.files[file].text, content) != content:
            raise refuse_edit(file, "some of its bytes are not text", "save the file as UTF-8")
        contents[file] = content
    return contents


def _write_all_or_none(
    top: str, table: SymbolTable, plan: RenamePlan, contents: dict[str, bytes]
) -> None:
    """Carry out a plan. Each undo is noted before its write, as an interrupt may follow that."""
    file = ""
    try:
        with contextlib.ExitStack() as undo:
            for file, edits in plan.edits.items():
                on_disk = files.resolve_inside(top, file)
                text = apply_edits(table.files[file].text, edits)
                undo.callback(_put_back, on_disk, contents[file])
                files.replace(on_disk, encode_like(text, contents[file]))
            for file, text in plan.new_files.items():
                on_disk = files.resolve_inside(top, file)
                undo.callback(_put_back, on_disk, None)
                files.replace(on_disk, text.encode())
            for former, file in plan.moves.items():
                origin = files.resolve_inside(top, former)
                on_disk = files.resolve_inside(top, file)
                undo.callback(_move_back, on_disk, origin)
                os.rename(origin, on_disk)
            undo.pop_all()
    except OSError as error:
        message = f"cannot write {file}, so nothing was renamed: {error.strerror}"
        raise Fault(Code.IO_ERROR, message, "check permissions and free space") from None


def _put_back(file: str, content: bytes | None) -> None:
    if files.read(file) == content:
        return
    if content is None:
        os.unlink(file)
    else:
        files.replace(file, content)


def _move_back(file: str, origin: str) -> None:
    if not os.path.lexists(origin):
        os.rename(file, origin)


def _describe_files(table: SymbolTable, plan: RenamePlan) -> Iterator[RenamedFile]:
    for file in plan.new_files:
        yield RenamedFile(file=file, former=None, is_new=True, lines=[])
    for file in {*plan.edits, *plan.moves}:
        line_ends = list_line_ends(table.files[file].text)
        lines = {bisect(line_ends, edit.start) + 1 for edit in plan.edits.get(file, ())}
        former = file if file in plan.moves else None
        now = plan.moves.get(file, file)
        yield RenamedFile(file=now, former=former, is_new=False, lines=sorted(lines))
