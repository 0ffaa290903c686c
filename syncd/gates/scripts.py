"""The files of the repository that a gate's commands run, or name as their `inputs`."""

from collections.abc import Mapping

from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.commands.scripts import SCRIPT_REACH
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import expand_steps
from syncd.core.definitions.scopes import build_scope
from syncd.gates.needs import list_commands
from syncd.repo.revision import Revision


def hash_scripts(revision: Revision, gate: Gate) -> dict[str, str]:
    """Return the blob id of each of those files in a revision."""
    blobs: dict[str, str] = {}
    for command in list_commands(gate, revision.find_inputs):
        blobs |= revision.command(command.arguments, command.inputs, SCRIPT_REACH).inputs
    return blobs


def is_written_by_a_step(script: str, path: Document, directives: Mapping[str, Document]) -> bool:
    """Return whether a script is the work itself, as a step's `edits` names it."""
    steps = expand_steps(path) if "steps" in path else []
    return any(build_scope(step, directives).names(script) for step in steps)
