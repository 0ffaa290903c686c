"""The text of syncd's own hook files, and how to tell them from anyone else's."""

import re
import shlex
import sys
import zlib

from syncd.base.bundled import bundled

# Each hook, and the line that does its work from a hook that is not syncd's.
HOOKS = {
    "pre-commit": "syncd check --staged || exit 1",
    "pre-merge-commit": "syncd check --staged || exit 1",
    "post-commit": "syncd hooks run post-commit || true",
    "post-merge": "syncd hooks run post-merge || true",
    # The rest of a shared hook, such as Git LFS, needs what git writes to stdin.
    "pre-push": 'syncd hooks run pre-push "$@" < /dev/null || true',
}
GUARDS = ("pre-commit", "pre-merge-commit")  # The others never stop git.

_SEAL = re.compile(rb"Seal: ([0-9a-f]{8})")
_UNSEALED = b"Seal: @SEAL@"


def script_for(hook: str) -> bytes:
    template = (bundled("hooks") / "hook.sh").read_text("utf-8")
    text = template.replace("@HOOK@", hook).replace(
        "@UNLESS@", "" if hook in GUARDS else " || true"
    )
    text = text.replace("@PYTHON@", shlex.quote(sys.executable))
    unsealed = text.encode(errors="surrogateescape")
    return unsealed.replace(_UNSEALED, b"Seal: %08x" % zlib.crc32(unsealed), 1)


def is_ours(content: bytes | None) -> bool:
    """Whether some release of syncd wrote this, and nobody has edited it since."""
    seal = _SEAL.search(content or b"")
    return seal is not None and int(seal[1], 16) == zlib.crc32(
        _SEAL.sub(_UNSEALED, seal.string, count=1)
    )
