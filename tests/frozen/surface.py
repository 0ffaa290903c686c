"""Holds the public surface to `surface.txt`.

`python -m tests.frozen.surface` adds what is new, and drops nothing.
"""

import os
import sys
import tempfile
from pathlib import Path

from tests.frozen.facts import NEEDS, facts
from tests.frozen.thawing import thaw

PINNED = Path(__file__).with_name("surface.txt")


def read(file=PINNED):
    return set(file.read_text("utf-8").splitlines())


def breaks(pinned, present):
    """List what would stop something that works with the pinned surface."""
    gone = [f"removed: {line}" for line in pinned - present if NEEDS not in line]
    return sorted(gone + [f"newly required: {line}" for line in _new_demands(pinned, present)])


def additions(pinned, present):
    return sorted(present - pinned - _new_demands(pinned, present))


def record(present, file=PINNED):
    pinned = read(file)
    added = additions(pinned, present)
    file.write_text("".join(f"{line}\n" for line in sorted({*pinned, *added})), "utf-8")
    return added


def _new_demands(pinned, present):
    return {
        line for line in present - pinned if NEEDS in line and line.partition(NEEDS)[0] in pinned
    }


def main():
    for name in [name for name in os.environ if name.startswith(("GIT_", "SYNCD_"))]:
        del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"})
    with tempfile.TemporaryDirectory() as folder:
        present = facts(thaw(Path(folder) / "site"))
    print(f"Added {len(record(present)):,} lines to tests/frozen/surface.txt.")
    broken = breaks(read(), present)
    if broken:
        sys.exit("\n".join(["These break what is public, so undo them:", *broken]))


if __name__ == "__main__":
    main()
