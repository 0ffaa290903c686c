"""What is on offer after a directive, for an agent that follows no path."""

from syncd.base.replies.core import Position
from syncd.core.engine.candidates import offer_links
from syncd.repo.lookup import look_up, read_document
from syncd.storage.index.definitions.queries import Definitions
from syncd.walks.position import build_idle_position, directive_for_agent
from syncd.walks.project import Project


def build_pathless_position(project: Project, definitions: Definitions, directive: str) -> Position:
    """Build the reply that offers the directives that may follow this one, with no path."""
    match = look_up(definitions, directive, "directive")
    name = match["name"]
    reply = build_idle_position(project.checkout, project.name, project.state)
    document = read_document(definitions, match)
    reply["directive"] = directive_for_agent(project.checkout, name, document)
    reply["warnings"] = project.checkout.warnings
    reply["why"] = f"what is on offer from {name}, with no path"
    reply["options"] = offer_links(definitions.links_from(name), project.state)
    return reply
