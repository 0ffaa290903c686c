"""What happened to a definition, or in a project."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Event
from syncd.core.definitions.layout import NAME, Layout
from syncd.core.definitions.paths.model import KINDS
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import document_of, look_up, require_positive, split_kind
from syncd.storage.git.history import commits_touching, commits_touching_named
from syncd.storage.index.records.queries import Record
from syncd.storage.records.summaries import summarise


def log(checkout: Checkout, name: str, *, limit: int = 50) -> list[Event]:
    """Newest first: the commits that changed a definition, or the records of a project (`project:NAME`)."""
    require_positive("limit", limit)
    definitions = checkout.definitions()
    kind, bare = split_kind(name, (*KINDS, "project"))
    if ("/" in bare or kind == "project") and (
        records := checkout.records().chains.history(bare, limit)
    ):
        return list(map(_event, records))
    broken = [row["file"] for row in definitions.left_out(bare) if kind in (None, row["kind"])]
    if kind == "project" or not (kind or broken or definitions.named(bare)):
        if records := checkout.records().line(bare, limit):
            return list(map(_event, records))
        if kind:
            raise Refusal(
                Code.NOT_FOUND,
                f"the project `{bare}` has no records",
                "`syncd list projects` shows those that do",
            )
    if broken and (kind or not definitions.named(bare)):
        return commits_touching(checkout.location, broken, limit)
    if not definitions.named(bare) and NAME.fullmatch(bare):
        folders = Layout(definitions.config or {}).folders()
        if (
            past := commits_touching_named(checkout.location, folders, bare, limit)
            if definitions.commit
            else []
        ):
            checkout.warn(f"`{bare}` is no longer defined at HEAD")
            return past
    match = look_up(definitions, name)
    document = document_of(definitions, match)
    attached = [document[key] for key in ("instructions_file", "skill") if key in document]
    return commits_touching(checkout.location, [match["file"], *attached], limit)


def _event(record: Record) -> Event:
    return {
        "id": record["id"],
        "time": record["time"],
        "author": record["author"],
        "summary": summarise(record),
    }
