"""The object that `syncd.open` gives."""

import os
from pathlib import Path
from typing import Self

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.location import locate
from syncd.operations import registry
from syncd.toolkit.arguments import checked
from syncd.toolkit.call import Caller
from syncd.toolkit.method import Method


class Repository:
    """One worktree, with a method for each operation. Any number of threads may share it.

    A method returns what its command prints with `--json`, and raises a `SyncdError` where that
    prints an error. Definitions come from HEAD as it is at each call, or with `worktree=True` from
    the files. `project` defaults to SYNCD_PROJECT, and else to the worktree's own.
    """

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        folder = os.fsdecode(path)
        if "\0" in folder:
            hint = "name a folder inside a git repository"
            raise UsageError(Code.NO_FOLDER, f"{folder!r} is not a folder", hint)
        self._caller = Caller(locate(folder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"syncd.open({self._caller.location.top!r})"

    @property
    def path(self) -> Path:
        """The top of the worktree. File names in replies start from here."""
        return Path(self._caller.location.top)

    @property
    def warnings(self) -> list[str]:
        """The warnings of this thread's last operation, also if it raised."""
        return self._caller.warnings

    def close(self) -> None:
        """Let go of the indexes and the daemon. Calls under way finish; later ones are refused."""
        self._caller.close()

    start = Method(registry.start)
    next = Method(registry.next)
    done = Method(registry.done)
    run = Method(registry.run)
    plan = Method(registry.plan)
    claim = Method(registry.claim)
    resolve = Method(registry.resolve)
    coverage = Method(registry.coverage)
    stop = Method(registry.stop)
    state = Method(registry.state)
    set_state = Method(registry.set_state)
    status = Method(registry.status)
    list = Method(registry.list)
    show = Method(registry.show)
    find = Method(registry.find)
    log = Method(registry.log)
    graph = Method(registry.graph)
    sql = Method(registry.sql)
    uncommitted = Method(registry.uncommitted)
    check = Method(registry.check)
    rename = Method(registry.rename)
    init = Method(registry.init)
    eval = Method(registry.eval)
    compare = Method(registry.compare)
    failures = Method(registry.failures)
    report = Method(registry.report)
    blame = Method(registry.blame)
    feedback = Method(registry.feedback)
    calibrate = Method(registry.calibrate)
    improve = Method(registry.improve)
    prune = Method(registry.prune)
    trust = Method(registry.trust)
    review = Method(registry.review)
    waive = Method(registry.waive)
    activate = Method(registry.activate)
    deactivate = Method(registry.deactivate)
    fire = Method(registry.fire)
    emit = Method(registry.emit)
    propose = Method(registry.propose)
    proposals = Method(registry.proposals)
    sync = Method(registry.sync)
    redact = Method(registry.redact)
    install_hooks = Method(registry.install_hooks)
    uninstall_hooks = Method(registry.uninstall_hooks)
    import_aifp = Method(registry.import_aifp)
    import_instructions = Method(registry.import_instructions)
    import_promptfoo = Method(registry.import_promptfoo)
    import_skill = Method(registry.import_skill)
    import_directives = Method(registry.import_directives)
    export = Method(registry.export)
    add_library = Method(registry.add_library)
    update_libraries = Method(registry.update_libraries)
    list_libraries = Method(registry.list_libraries)
    remove_library = Method(registry.remove_library)
    doctor = Method(registry.doctor)


@checked
def open(path: str | os.PathLike[str] = ".") -> Repository:
    """Open the git worktree that holds the folder `path`. Use it in a `with` block, or close it."""
    return Repository(path)
