"""Writes a commit's loose objects as git would, without a process and a wait for each."""

import contextlib
import os
import zlib
from collections.abc import Mapping
from functools import partial
from typing import BinaryIO

from syncd.base.together import Task
from syncd.storage.git.packs import flush_file


def write_objects(folder: str, objects: Mapping[str, tuple[str, bytes]]) -> None:
    """Write each kind and content under its id. None gets its name before it is on disk."""
    with contextlib.ExitStack() as cleanup:
        drafts = {}
        for object_id, (kind, content) in objects.items():
            file = os.path.join(folder, object_id[:2], object_id[2:])
            draft = cleanup.enter_context(_open_draft(os.path.dirname(file)))
            cleanup.callback(_remove_if_left, draft.name)
            header = b"%s %d\0" % (kind.encode(), len(content))
            draft.write(zlib.compress(header + content, 1))
            draft.flush()
            drafts[file] = draft

        # Flushes that come together share one write of the file system's journal.
        with contextlib.ExitStack() as flushes:
            for draft in drafts.values():
                flushes.callback(Task(partial(flush_file, draft.fileno())).wait)
        for file, draft in drafts.items():
            os.replace(draft.name, file)


def _open_draft(folder: str) -> BinaryIO:
    os.makedirs(folder, exist_ok=True)
    # `git gc` clears away any tmp_obj_ file that a crash leaves.
    file = os.path.join(folder, f"tmp_obj_{os.urandom(8).hex()}")
    return open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o444))


def _remove_if_left(draft: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(draft)
