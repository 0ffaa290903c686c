"""Runs a gate in the caller's worktree, and makes the record of its evaluation."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from syncd.base.canonical import hashed
from syncd.base.replies.core import Value
from syncd.core.definitions.chains.model import Gate
from syncd.effects.commands import Place
from syncd.effects.runtime import LARGEST_OUTPUT
from syncd.gates.deliverables import Deliverables
from syncd.gates.run import HandedIn, commands_of, run_gate
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import load_revision_quietly, trust_of, world_of
from syncd.storage.index.chains.queries import line_of
from syncd.storage.records.journal import Journal, Record
from syncd.storage.records.layout import TRANSCRIPTS, now
from syncd.storage.records.transcripts import encode_transcript, reference_to


class PendingEvaluation(NamedTuple):
    """An evaluation that is not on record yet."""

    fields: dict[str, Any]
    transcripts: dict[str, bytes]

    def drafted(self, checkout: Checkout, journal: Journal, **about: Any) -> Record:
        """While the lock is held. `about` has its path, step, project, walk, snapshot and specification."""
        record = journal.draft("evaluation") | about | self.fields | {"replaces": None}
        if self.transcripts:
            journal.commit_files(
                TRANSCRIPTS, f"{about['path']}/{about['step']}: deliverables", self.transcripts
            )
        return record | {"number": checkout.records().chains.evaluation_count(line_of(record)) + 1}


def require_approved(checkout: Checkout, gate: Gate) -> None:
    trust_of(checkout).require(*commands_of(gate))


def evaluate(
    checkout: Checkout,
    gate: Gate,
    deliverables: Deliverables,
    task: str,
    state: Mapping[str, Value],
    began: str,
) -> PendingEvaluation:
    library, started, top = load_revision_quietly(checkout, "HEAD"), now(), checkout.location.top
    world = world_of(checkout, library)
    judge = library.model(library.config["judge"]) if "judge" in library.config else None
    work = HandedIn(
        deliverables, Place(top, top, {}, state), world.mask(task), _milliseconds(began, started)
    )
    verdict, results, model = run_gate(world, judge, gate, work)
    transcripts, reference = {}, None
    if len(deliverables.text) <= LARGEST_OUTPUT:
        text = world.mask(deliverables.text)
        _, file, content = encode_transcript(hashed("deliverables", text), {"output": text})
        transcripts, reference = {file: content}, reference_to(file)
    else:
        checkout.warn(
            f"the deliverables are over {LARGEST_OUTPUT // 2**20} MiB, so only their files' ids are kept"
        )
    handed_in = {
        "base": deliverables.base,
        "commit": deliverables.commit,
        "files": deliverables.files,
        "transcript": reference,
    }
    facts = {
        "threshold": gate.threshold,
        "model": model,
        "criteria_results": results,
        "started_at": started,
    }
    return PendingEvaluation(verdict._asdict() | facts | {"deliverables": handed_in}, transcripts)


def _milliseconds(start: str, end: str) -> int:
    try:
        return round(
            (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() * 1000
        )
    except (ValueError, TypeError):
        return 0
