"""Makes a patch from files in memory, which no attribute or setting of the user's can change."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from syncd.base.location import Location
from syncd.storage.git import program

_SETTINGS = program.config_options("core.quotePath=false", "core.ignoreCase=false")


class PatchFile(NamedTuple):
    """A file on one side of a patch. One with a NUL at its start is only named."""

    content: bytes
    is_executable: bool = False


class Patch(NamedTuple):
    text: str
    old_names: set[str]  # Of the files that were renamed.


def make_patch(before: Mapping[str, PatchFile], after: Mapping[str, PatchFile]) -> Patch:
    """Commit both sides to a new repository, and have git compare them."""
    if not (before or after):
        return Patch("", set())
    with tempfile.TemporaryDirectory(prefix="syncd-") as folder:
        git_dir = os.path.join(folder, ".git")
        environment = {
            "HOME": folder,
            "XDG_CONFIG_HOME": folder,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
        }

        def git(*arguments: str, given: bytes = b"") -> bytes:
            location = Location(folder, git_dir, git_dir)
            return program.output(
                location, *_SETTINGS, *arguments, given=given, extra=environment, is_isolated=True
            )

        git("init", "--template=")
        commits = b"".join([*_encode_commit("before", before), *_encode_commit("after", after)])
        git("-c", "core.compression=0", "fast-import", "--quiet", "--depth=0", given=commits)
        diff = ("diff-tree", "-r", "--find-renames", "before", "after")
        text = git(*diff, "--patch").decode(errors="replace")
        renames = []
        if before.keys() - after.keys():
            renames = program.split_fields(git(*diff, "-z", "--name-status", "--diff-filter=R"))
    return Patch(text, set(renames[1::3]))  # Each is a status, the old name and the new.


def _encode_commit(branch: str, files: Mapping[str, PatchFile]) -> Iterator[bytes]:
    yield f"commit refs/heads/{branch}\ncommitter syncd <> 0 +0000\ndata 0\n".encode()
    for path, (content, is_executable) in files.items():
        mode = 755 if is_executable else 644
        quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
        yield f'M {mode} inline "{quoted}"\ndata {len(content)}\n'.encode()
        yield content
        yield b"\n"
