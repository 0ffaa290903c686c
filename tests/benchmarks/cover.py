"""How often a walk's cover survives a rebase, and how often it notices an edit afterwards.

Each trial takes one of syncd's own source files. A walk and the base each edit it at random, and
git merges the two. A trial whose merge has a conflict is passed over, as that needs a follow-up.
"""

import random
import sys
from collections import Counter

from syncd.base.location import locate
from syncd.core.engine.fingerprints import format_fingerprint
from syncd.review.cover.match import Piece, match_edit
from syncd.storage.git.store import Store
from syncd.storage.git.versions import Edit, Versions
from syncd.storage.records.work import FileChange
from tests.benchmarks.library import scratch_repo
from tests.repos import PROJECT

TRIALS = 600


def edit_lines(text, chance):
    """Add, change or remove a few lines, or add a block after a blank line."""
    lines = text.split(b"\n")
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(lines))
        new = [b"    new_%d()" % chance.randrange(10**9) for _ in range(chance.randint(1, 3))]
        kind = chance.choice(["add", "change", "remove", "block"])
        if kind == "block":
            at = chance.choice([number for number, line in enumerate(lines) if not line] or [at])
            new = [b"", *new]
        removed = chance.randint(1, 3) if kind in ("change", "remove") else 0
        lines[at : at + removed] = [] if kind == "remove" else new
    return b"\n".join(lines)


def swap_neighbours(text, separator, chance):
    parts = text.split(separator)
    at = chance.randrange(len(parts) - 1)
    parts[at : at + 2] = parts[at + 1], parts[at]
    return separator.join(parts)


def run_trials(repo, count, seed=0):
    """Count the verdicts, by the kind of branch."""
    chance = random.Random(seed)
    store = Store(locate(str(repo.path)))
    versions = Versions(store)
    texts = [file.read_bytes() for file in sorted((PROJECT / "syncd").rglob("*.py"))]
    texts = [text for text in texts if text.count(b"\n\n") > 10]

    def keep(text):
        return f"100644:{store.write_blob(text)}"

    verdicts = Counter()
    for _ in range(count):
        text = chance.choice(texts)
        start = keep(text)
        walked = keep(edit_lines(text, chance))
        base = keep(edit_lines(text, chance))
        rebased = versions.merge(walked, start, base)
        if rebased.has_conflict or rebased.version == base:
            continue
        fingerprint = format_fingerprint(versions.subtract(walked, start))
        [lines] = versions.count_lines([Edit(start, walked)])
        change = FileChange(before=start, after=walked, fingerprint=fingerprint, lines=lines)
        honest = versions.read(rebased.version)
        heads = {
            "honest": honest,
            "lines swapped": swap_neighbours(honest, b"\n", chance),
            "blocks swapped": swap_neighbours(honest, b"\n\n", chance),
        }
        for kind, head in heads.items():
            if kind == "honest" or head != honest:
                match = match_edit(versions, Edit(base, keep(head)), [Piece("walk", change)])
                verdicts[kind, "covered" if match else "uncovered"] += 1
    store.close()
    return verdicts


def main():
    with scratch_repo({".syncd.yaml": "format: 1\n"}) as repo:
        verdicts = run_trials(repo, int(sys.argv[1]) if sys.argv[1:] else TRIALS)
    for (kind, verdict), count in sorted(verdicts.items()):
        print(kind, verdict, count, sep="\t")


if __name__ == "__main__":
    main()
