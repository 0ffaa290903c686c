"""Brings existing material into the work tree."""

from collections.abc import Sequence

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.imports import Imported, ImportProblem
from syncd.base.wording import some
from syncd.core.definitions.config import read_config
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.effects.secrets import Masker
from syncd.exchange.aifp.convert import COUNTED, convert
from syncd.exchange.aifp.read import read_records
from syncd.exchange.destination import Destination
from syncd.exchange.skills.convert import Linker
from syncd.exchange.skills.find import find_skills
from syncd.exchange.skills.history import Recorder
from syncd.exchange.skills.iterations import read_iterations
from syncd.exchange.skills.notes import Notes
from syncd.exchange.sources import find_sources
from syncd.repo.check import catalog_of, work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.file_writer import FileWriter
from syncd.storage.git.sources import not_checked_out, work_tree
from syncd.storage.index.evals.queries import Logbook


def import_aifp(checkout: Checkout, sources: Sequence[str]) -> Imported:
    """Converts AIFP's JSON files, or folders of them. Overwrites nothing and commits nothing."""
    problems: list[ImportProblem] = []
    found = find_sources(sources, problems)
    records = read_records(found, problems, checkout.warn)
    if not records and not problems:
        hint = "name AIFP's JSON files, or a folder that holds them, such as dev/"
        raise Refusal(
            Code.NOTHING_TO_IMPORT,
            f"there are no directives, flows or helpers in {', '.join(sources)}",
            hint,
        )
    if not records:
        return {
            "counts": dict.fromkeys(COUNTED, 0),
            "written": [],
            "unchanged": [],
            "kept": [],
            "problems": problems,
        }
    destination = _destination(
        checkout, FileWriter(checkout.location.top, left_out=not_checked_out(checkout.location))
    )
    drafts = convert(records, found, destination, problems)
    return destination.deliver(drafts, COUNTED, problems)


def import_skill(checkout: Checkout, sources: Sequence[str]) -> Imported:
    """Links skills and their cases, and records their past iterations. Overwrites nothing and commits no file."""
    notes = Notes(checkout.warn)
    skills, strays = find_skills(sources, notes)
    if not skills:
        hint = (
            "name a skill's folder, or a folder of skills"
            + ", together with the workspace" * bool(strays)
        )
        raise Refusal(
            Code.NOTHING_TO_IMPORT,
            f"there is no SKILL.md or evals.json in {', '.join(sources)}",
            hint,
        )
    for stray in strays:
        notes.problem(
            stray,
            "nothing says which skill this workspace is of",
            "import it together with that skill alone",
        )
    workspace = FileWriter(checkout.location.top, left_out=not_checked_out(checkout.location))
    linker = Linker(
        _destination(checkout, workspace), workspace, lambda: work_tree(checkout.store), notes
    )
    history = [
        (one, past)
        for one in linker.link(skills)
        for past in read_iterations(one.workspaces, notes)
    ]
    result = linker.deliver()
    if history:
        mask = Masker(read_config(files.read(files.inside(workspace.top, CONFIG_FILE)) or b"")[0])
        with checkout.journal() as journal:
            recorder = Recorder(
                workspace.top, Logbook(checkout.records().database), journal.draft, mask, notes
            )
            for linked, past in history:
                recorder.add(linked.suite, linked.cases, past)
            if recorder.records:
                suites = list(dict.fromkeys(record["suite"] for record in recorder.records))
                journal.append(
                    f"Import the history of {some(suites, 3)}", recorder.records, recorder.blobs
                )
        result["counts"] |= recorder.counts
    return result


def _destination(checkout: Checkout, workspace: FileWriter) -> Destination:
    return Destination(
        checkout.location, workspace, catalog_of(checkout, work_tree_to_edit(checkout))
    )
