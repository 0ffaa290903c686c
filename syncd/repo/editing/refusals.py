"""The refusals that all edits of the work tree share."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint, Run
from syncd.base.location import Location
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import Layout
from syncd.storage.git.status import is_ignored


def refuse_edit(file: str, why: str, hint: str) -> Refusal:
    return Refusal(Code.CANNOT_EDIT, f"cannot write {file}: {why}", hint)


def refuse_taken_file(file: str) -> Refusal:
    return refuse_edit(file, "something else has that name", "move it away, or choose another name")


def refuse_not_checked_out(file: str) -> Refusal:
    return refuse_edit(file, "it is not checked out", "add it to the sparse checkout")


def refuse_changed_file(file: str, checked: str) -> Refusal:
    """Editors take no lock, and a proof or a fetch lasts long enough for someone to save."""
    return refuse_edit(file, f"it changed while the {checked} was being checked", "try again")


def refuse_missing_config() -> Refusal:
    return Refusal(Code.NOT_INITIALISED, f"the work tree has no {CONFIG_FILE}", Hint(Run("init")))


def require_not_ignored(location: Location, layout: Layout, file: str) -> None:
    """Refuse a new definition's file if git or the configuration ignores it."""
    if layout.slot(file) is None or is_ignored(location, file):
        why = "it is ignored, so it would never be served"
        raise refuse_edit(file, why, f"see .gitignore and {CONFIG_FILE}")


def read_sound_config(content: bytes) -> Document:
    """Return the settings, or refuse with their first error."""
    config, problems = read_config(content)
    errors = [problem for problem in problems if problem.severity == "error"]
    if errors:
        message = f"{CONFIG_FILE} has an error: {errors[0].message}"
        hint = Hint(Call("check"), " shows where; mend it and try again")
        raise Refusal(Code.BROKEN_CONFIG, message, hint)
    return config
