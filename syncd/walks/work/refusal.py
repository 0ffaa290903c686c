"""The refusal of a step that has changed files outside its scope."""

import shlex
from collections.abc import Iterator, Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import printable, some
from syncd.core.definitions.scopes import Scope
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Version, get_blob
from syncd.storage.git.work_tree import write_tree
from syncd.walks.work.edits import OwnEdit

_MOST_FILES_IN_A_COMMAND = 20
_SHORT_ID_LENGTH = 12


def refuse_out_of_scope(
    store: Store, step: str, scope: Scope, edits: Mapping[str, OwnEdit]
) -> Refusal:
    files = [printable(file) for file in edits]
    verb = "has" if len(files) == 1 else "have"
    message = f"{step} may change {scope}, but {some(files)} {verb} changed since it began"
    commands = " && ".join(
        _list_commands(store, {file: edit.before for file, edit in edits.items()})
    )
    hint = "undo that, and report the step again"
    if commands:
        hint = (
            f"to undo that, run `{commands}` at the top of the repository; "
            "then report the step again"
        )
    return Refusal(Code.OUT_OF_SCOPE, message, hint, step=step, files=files, edits=scope.patterns)


def _list_commands(store: Store, wanted: Mapping[str, Version]) -> Iterator[str]:
    """Yield the commands that put the files back."""
    kept = {
        file: version
        for file, version in wanted.items()
        if version and store.has(get_blob(version))
    }
    if kept:
        tree = write_tree(store.location, kept)[:_SHORT_ID_LENGTH]
        yield f"git restore --source={tree} --overlay ."
    new = [file for file, version in wanted.items() if version is None]
    if new:
        yield shlex.join(["rm", "--", *map(printable, new[:_MOST_FILES_IN_A_COMMAND])])
