"""Sets agents' clients up for `init`, and checks them for `doctor`, from one list of edits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from syncd.agents.clients import CLIENTS
from syncd.agents.clients.client import Client
from syncd.agents.clients.workspace import Workspace
from syncd.base.errors import Refusal
from syncd.base.location import Location
from syncd.base.replies.core import Checkup, UserStep
from syncd.repo.file_writer import FileWriter, draft_edit
from syncd.setup import checkups
from syncd.storage.git.status import list_not_checked_out


class AgentSetUp(NamedTuple):
    files: list[str]  # The clients' files, whether or not they had to change.
    user_steps: list[UserStep]  # What is left for the user to do.


def set_up_agents(
    writer: FileWriter, location: Location, names: Sequence[str], *, guard: bool
) -> AgentSetUp:
    """Write the clients' files."""
    workspace = Workspace(location)
    clients = [CLIENTS[name](workspace) for name in dict.fromkeys(names)]
    files = []
    for client in clients:
        # Tried out first, so that a file with one faulty part is not left half edited.
        for edit in client.list_edits(guard=guard):
            writer.try_edit(edit.file, edit.change)
        # Listed anew, as an edit may depend on what those before it have written.
        for edit in client.list_edits(guard=guard):
            writer.edit_text(edit.file, edit.change)
            files.append(edit.file)

    return AgentSetUp(files, [step for client in clients for step in client.list_user_steps()])


def check_agents(location: Location) -> Iterator[Checkup]:
    """Check each client that is set up."""
    workspace = Workspace(location)
    for make_client in CLIENTS.values():
        client = make_client(workspace)
        if client.is_set_up():
            yield _check_client(client)


def _check_client(client: Client) -> Checkup:
    command = f"run `syncd init --agent {client.name}`"
    if not client.has_hooks():
        command += ", with --no-guard if you want no hooks"
    try:
        faults = _describe_missing_edits(client)
    except Refusal as refusal:
        return checkups.problem(client.name, refusal.message, refusal.hint)
    if not client.has_server():
        return checkups.problem(client.name, f"{client.server_file} lacks the server", command)

    remedies = [command] if faults else []
    for switch in client.list_off_switches():
        if switch.is_set(client.workspace):
            setting = ".".join(switch.keys)
            faults.append(f"{setting} in {switch.file} turns off {switch.turns_off}")
            remedies.append(f"change {setting}, unless you mean that")

    steps = list(client.list_user_steps())
    due = [step["message"] for step in steps if step["status"] == "due"]
    if due:
        faults.append(f"{client.title} waits for a step of yours")
    if faults:
        return checkups.warning(client.name, "; ".join(faults), "; ".join(remedies + due))

    message = "set up, with the guard" if client.has_hooks() else "set up, without the guard"
    unknown = "; ".join(step["message"] for step in steps)
    return checkups.ok(client.name, message, f"if you have not yet, {unknown}" if steps else "")


def _describe_missing_edits(client: Client) -> list[str]:
    """Say what `init` would change in each file. Refuses a file that it could not edit."""
    left_out = list_not_checked_out(client.workspace.location)
    subjects: dict[str, list[str]] = {}
    for edit in client.list_edits(guard=client.has_hooks()):
        if edit.file in left_out:
            continue
        try:
            content = draft_edit(client.workspace.top, edit.file, edit.change)
        except Refusal as refusal:
            message = f"{edit.file}: {refusal.message}"
            raise Refusal(refusal.code, message, refusal.hint) from None
        if content is not None:
            subjects.setdefault(f"{edit.file} {edit.verb}", []).append(edit.subject)
    return [f"{opening} {', '.join(listed)}" for opening, listed in subjects.items()]
