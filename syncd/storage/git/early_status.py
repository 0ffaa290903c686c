"""Has git look for uncommitted files while the rest of syncd is still loading."""

from contextlib import suppress

from syncd.base import files
from syncd.base.location import Location
from syncd.base.together import Task
from syncd.storage.git import program
from syncd.storage.git.status import list_uncommitted

# git's other threads would take the core that syncd is loading on.
_ONE_THREAD = program.config_options("core.preloadIndex=false")


class EarlyStatus:
    """Guesses that the pathspecs are those of the last time. A wrong guess costs only time."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._file = location.worktree_path("index", "pathspecs")
        self._guess: list[str] = []
        with suppress(OSError):
            self._guess = program.split_fields(files.read(self._file) or b"")
        self._listing: Task[list[str]] | None = None
        if self._guess:
            self._listing = Task(lambda: list_uncommitted(location, self._guess, _ONE_THREAD))

    def list_uncommitted(self, pathspecs: list[str]) -> list[str]:
        if self._listing and pathspecs == self._guess:
            return self._listing.wait()
        if pathspecs != self._guess:
            with suppress(OSError), open(self._file, "wb") as stream:
                stream.write(program.join_fields(pathspecs))
        return list_uncommitted(self._location, pathspecs)
