"""Tells a ref of syncd's that is damaged from one that is absent, which git reports alike."""

import os
import re
from functools import lru_cache

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location
from syncd.storage.git import program

_OWN_REF = re.compile(r"refs/syncd/.+|refs/remotes/.+/syncd-(records|transcripts)")
_PACKED_LINE = re.compile(rb"# pack-refs .*|\^[0-9a-f]{40,64}|[0-9a-f]{40,64} refs/\S+")


def is_own_ref(name: str) -> bool:
    return _OWN_REF.fullmatch(name) is not None


def find_damage(location: Location, name: str) -> Fault | None:
    """Explain why a ref leads to no commit. Return None if there is no such ref."""
    require_sound_packed_refs(location)
    loose_file = os.path.join(location.common_dir, name)
    if os.path.isfile(loose_file):
        return _explain_damage(name, f"delete {loose_file}")

    if os.path.isdir(os.path.join(location.common_dir, "reftable")):
        is_stored = program.answer(location, "rev-parse", "--verify", "--quiet", name) is not None
    else:
        is_stored = os.fsencode(name) in _list_packed_own_refs(location)
    if is_stored:
        return _explain_damage(name, f"run `git update-ref -d {name}`")
    return None


def require_sound_packed_refs(location: Location) -> None:
    _list_packed_own_refs(location)


def _explain_damage(name: str, removal: str) -> Fault:
    if name.startswith("refs/remotes/"):
        hint = f"it is only a copy of the remote's branch: {removal}, then run `syncd sync`"
    else:
        hint = (
            f"nothing was changed; do not run `git gc` yet; {removal}, then run "
            f"`git update-ref {name} COMMIT` with its last commit, which `git fsck` lists as "
            "dangling; or else `syncd sync` brings back what was pushed"
        )
    return Fault(Code.UNREADABLE_REPOSITORY, f"{name} is damaged: it leads to no commit", hint)


def _list_packed_own_refs(location: Location) -> set[bytes]:
    file = os.path.join(location.common_dir, "packed-refs")
    try:
        stat = os.stat(file)
    except FileNotFoundError:
        return set()
    return _read_packed_own_refs(file, (stat.st_ino, stat.st_mtime_ns, stat.st_size))


@lru_cache(maxsize=4)
def _read_packed_own_refs(file: str, version: object) -> set[bytes]:
    """Raises Fault for any bad line, since it may have been one of syncd's."""
    lines = (files.read(file, files.ANY_SIZE) or b"").splitlines(keepends=True)
    for number, line in enumerate(lines, 1):
        if not line.endswith(b"\n") or not _PACKED_LINE.fullmatch(line[:-1]):
            raise Fault(
                Code.UNREADABLE_REPOSITORY,
                f"{file}:{number}: this line is damaged, so the records cannot be found",
                "nothing was changed; make it a commit's id, a space and a ref's name, "
                "or delete it; then run `git fsck`",
            )
    return {line.split()[-1] for line in lines if b"syncd" in line}
