"""Reads what records point to: conversations, a gate's deliverables, and changed files.

Any of these may be missing, since a clone need not share them and a person may redact them.
"""

import json
from functools import cached_property

from syncd.base.errors import SyncdError
from syncd.core.formats.atif import decode_trajectory
from syncd.core.render.turns import Conversation, build_conversation
from syncd.effects.secrets import Masker
from syncd.repo.checkout import Checkout
from syncd.report.listing import Listing
from syncd.storage.git import patches
from syncd.storage.git.versions import get_blob, get_mode
from syncd.storage.records.chain_records import EvaluationRecord
from syncd.storage.records.layout import TRANSCRIPTS
from syncd.storage.records.transcripts import Transcripts, parse_reference
from syncd.storage.records.work import FileChange

_LARGEST_FILE = 4 * 2**20
_EXECUTABLE = "100755"


class Evidence:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def load_conversation(self, name: str) -> Conversation | None:
        """Load a conversation by the name that `name_conversation` gives it."""
        try:
            file = f"{TRANSCRIPTS.folder}{name[:2]}/{name}.json"
            trajectory = decode_trajectory(json.loads(self._transcripts.read_bytes(file) or b""))
        except (ValueError, RecursionError):
            return None
        return build_conversation(trajectory)

    def load_deliverables(self, evaluation: EvaluationRecord) -> Listing | None:
        file = parse_reference(evaluation.deliverables.transcript or "")
        transcript = self._transcripts.load(file) if file else None
        if transcript is None:
            return None
        return Listing(transcript.output, is_diff=transcript.output.startswith("diff --git "))

    def load_change(self, file: str, change: FileChange) -> Listing | None:
        """Return the diff of a file that a walk changed, if this clone has both versions."""
        sides = []
        for version in (change.before, change.after):
            side = {}
            if version:
                try:
                    content = self._checkout.store.read(get_blob(version), _LARGEST_FILE)
                except SyncdError:
                    return None
                side[file] = patches.PatchFile(content, get_mode(version) == _EXECUTABLE)
            sides.append(side)
        mask = Masker(self._checkout.config())
        return Listing(mask(patches.make_patch(*sides).text), is_diff=True)

    @cached_property
    def _transcripts(self) -> Transcripts:
        return Transcripts(self._checkout.store, self._checkout.remote())


def name_conversation(reference: str) -> str:
    """Return what a conversation is called in a URL, from how a record names it."""
    return reference.rpartition("/")[2].removesuffix(".json")
