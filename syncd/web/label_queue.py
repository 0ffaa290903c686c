"""Which of an iteration's outputs people have labelled, and which comes next."""

from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.evals import Iteration
from syncd.repo.checkout import Checkout
from syncd.storage.index.evals.browse import OutputPlace, list_labels, list_places
from syncd.storage.records.transcripts import Transcripts, parse_reference


class Spot(NamedTuple):
    """One assertion of one output."""

    place: OutputPlace
    assertion: str


class LabelQueue:
    """The outputs to judge: those with verdicts that this clone can show, without the baseline's.

    Where a judge gave verdicts, only those wait for a label, as `calibrate` counts no others.
    """

    def __init__(self, checkout: Checkout, iteration: Iteration) -> None:
        database = checkout.records().database
        transcripts = Transcripts(checkout.store, checkout.remote())
        self.places = list_places(database, iteration["id"])
        outputs = [place.output for place in self.places if place.output]
        self.labels = {
            (label.output, label.assertion): label for label in list_labels(database, outputs)
        }
        repeats = [place for place in self.places if not place.baseline]
        self.readable = [place for place in repeats if _is_readable(place, transcripts)]
        self.has_judge = any(judged for place in repeats for _, judged in place.verdicts)
        self.outputs = [place for place in self.readable if self.list_wanted(place)]

    def find_place(self, case: str, repeat: int, *, baseline: bool) -> OutputPlace:
        for place in self.places:
            if (place.case, place.repeat, place.baseline) == (case, repeat, baseline):
                return place
        message = "this iteration has no such output"
        raise Refusal(Code.NOT_FOUND, message, "open the case from its suite")

    def find_neighbour(self, place: OutputPlace, step: int) -> OutputPlace | None:
        """Return the output after this one, or with a `step` of -1 before it. Skip baselines."""
        ahead = self.places[self.places.index(place) :: step][1:]
        return next((other for other in ahead if not other.baseline), None)

    def choose_assertion(self, place: OutputPlace, wanted: str | None) -> str | None:
        """Choose the assertion that the next label goes on."""
        names = [name for name, _ in place.verdicts]
        if wanted in names:
            return wanted
        return next(iter(self.list_unlabelled(place) or names), None)

    def list_wanted(self, place: OutputPlace) -> list[str]:
        """List the assertions that an output needs labels on."""
        return [name for name, judged in place.verdicts if judged or not self.has_judge]

    def list_unlabelled(self, place: OutputPlace) -> list[str]:
        wanted = self.list_wanted(place)
        return [name for name in wanted if (place.output, name) not in self.labels]

    def count_done(self) -> int:
        return sum(not self.list_unlabelled(place) for place in self.outputs)

    def count_overruled(self) -> int:
        return sum(place.overruled for place in self.places)

    def find_next(self, start: OutputPlace | None = None) -> OutputPlace | None:
        """Return the first output that lacks a label, from `start` on and then from the top."""
        if start and self.list_unlabelled(start):
            return start
        position = self.outputs.index(start) if start in self.outputs else 0
        ahead = self.outputs[position:] + self.outputs[:position]
        return next((place for place in ahead if self.list_unlabelled(place)), None)

    def find_labelled_before(self, spot: Spot | None) -> Spot | None:
        """Return the label that was set before this one, or the last of all if it has none."""
        keys = list(self.labels)
        if spot and (spot.place.output, spot.assertion) in self.labels:
            keys = keys[: keys.index((spot.place.output or "", spot.assertion))]
        if not keys:
            return None
        output, assertion = keys[-1]
        return Spot(next(place for place in self.places if place.output == output), assertion)


def _is_readable(place: OutputPlace, transcripts: Transcripts) -> bool:
    if place.transcript is None:
        return False
    file = parse_reference(place.transcript)
    # An imported output is a file of the work tree, and so is in every clone.
    return file is None or transcripts.has(file)
