"""The text of syncd's own hook files, and how to tell them from anyone else's."""

import shlex
import sys

from syncd.base.bundled import read_bundled
from syncd.setup.seal import add_seal, has_intact_seal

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

# A sparse checkout may have the file in the index alone.
_USES_SYNCD = "[ -e .syncd.yaml ] || git cat-file -e :.syncd.yaml 2> /dev/null"


def build_script(hook: str) -> bytes:
    text = read_bundled("hooks/hook.sh")
    text = text.replace("@HOOK@", hook)
    text = text.replace("@UNLESS@", "" if hook in GUARDS else " || true")
    text = text.replace("@USES_SYNCD@", _USES_SYNCD)
    text = text.replace("@PYTHON@", shlex.quote(sys.executable))
    return add_seal(text.encode(errors="surrogateescape"))


def build_config_command(hook: str) -> str:
    """Return the command for git's config, which outlives its script if that is deleted.

    The path is worked out when the hook runs, so the repository can be moved. It is a function,
    because git adds the hook's arguments to its end.
    """
    exit_code = 3 if hook in GUARDS else 0
    return (
        f'run() {{ script="$(git rev-parse --git-common-dir)/syncd/hooks/{hook}"; '
        'if [ -f "$script" ]; then sh "$script" "$@"; '
        f"elif {_USES_SYNCD}; then "
        "echo \"syncd: $script is gone; run 'syncd hooks install'.\" >&2; "
        f"return {exit_code}; fi; }}; run"
    )


def is_ours(script: bytes | None) -> bool:
    """Return whether some release of syncd wrote `script`, and nobody has edited it since."""
    return script is not None and has_intact_seal(script)
