"""Decides which conversions can go into the repository together, so that it passes `check`."""

from typing import NamedTuple

from syncd.base.replies.core import Diagnostic
from syncd.base.replies.imports import ImportProblem
from syncd.base.wording import some
from syncd.exchange.automations.conversion import Conversion
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft, Key, RenderedDraft
from syncd.exchange.problems import Unconvertible


class Resolution(NamedTuple):
    accepted: list[Conversion]  # those that are new and sound
    rendered: list[RenderedDraft]  # all that is to be written, or compared with what is there


def resolve_conflicts(
    conversions: list[Conversion], destination: Destination, problems: list[ImportProblem]
) -> Resolution:
    drafts = [draft for conversion in conversions for draft in conversion.drafts]
    blocked = destination.choose_files(drafts)
    rendered: dict[Key, RenderedDraft] = {}
    wanted: set[Key] = set()
    new = []
    for conversion in conversions:
        try:
            rendered |= _render_conversion(conversion, rendered, blocked, destination)
        except Unconvertible as error:
            problems.append(conversion.refuse(error))
            continue
        if conversion.draft.key in destination.existing:
            wanted |= _list_keys_to_revisit(conversion, destination)
        else:
            new.append(conversion)

    accepted = _drop_invalid(new, rendered, destination, problems)
    wanted |= {draft.key for conversion in accepted for draft in conversion.drafts}
    return Resolution(accepted, [item for key, item in rendered.items() if key in wanted])


def _render_conversion(
    conversion: Conversion,
    earlier: dict[Key, RenderedDraft],
    blocked: dict[Key, Unconvertible],
    destination: Destination,
) -> dict[Key, RenderedDraft]:
    is_new = conversion.draft.key not in destination.existing
    own_helpers = (f"{conversion.draft.name}_action", f"{conversion.draft.name}_poll")
    rendered = {}
    for draft in conversion.drafts:
        if draft.key in blocked:
            raise blocked[draft.key]
        if draft.key in earlier:
            _require_same(draft, earlier[draft.key].draft)
        if draft is not conversion.draft and draft.key in destination.existing:
            if is_new and _runs_something_else(draft, destination):
                message = f"the helper {draft.name} exists, and runs something else"
                raise Unconvertible(message, "rename one of them")
            if draft.name not in own_helpers:
                continue  # The entry only refers to it.
        rendered[draft.key] = RenderedDraft(draft, draft.render())
    return rendered


def _require_same(helper: Draft, earlier: Draft) -> None:
    if helper.document == earlier.document:
        return
    differing_keys = [
        f"`{key}`"
        for key in earlier.document | helper.document
        if earlier.document.get(key) != helper.document.get(key)
    ]
    raise Unconvertible(
        f"an earlier entry gives the helper {helper.name} another {some(differing_keys)}",
        "give this action another name, or only its name and parameters",
    )


def _runs_something_else(helper: Draft, destination: Destination) -> bool:
    run = helper.document.get("run") or helper.document.get("metadata", {}).get("run")
    existing = destination.read_document(helper.key)
    return run is not None and existing != helper.document and run != existing.get("run")


def _list_keys_to_revisit(conversion: Conversion, destination: Destination) -> set[Key]:
    """Return what to compare, or to write again, for a directive that is there already."""
    keys = {draft.key for draft in conversion.drafts}
    # A helper that was deleted is written again only for a directive that still refers to it.
    if destination.read_document(conversion.draft.key) == conversion.draft.document:
        return keys
    return keys & destination.existing.keys()


def _drop_invalid(
    conversions: list[Conversion],
    rendered: dict[Key, RenderedDraft],
    destination: Destination,
    problems: list[ImportProblem],
) -> list[Conversion]:
    # Leaving one out may break another that refers to it, so the rest are checked again.
    while True:
        errors = _check_together(conversions, rendered, destination)
        valid = []
        for conversion in conversions:
            own_errors = [errors[draft.key] for draft in conversion.drafts if draft.key in errors]
            if own_errors:
                error = own_errors[-1]
                problems.append(conversion.refuse(Unconvertible(error["message"], error["hint"])))
            else:
                valid.append(conversion)
        if len(valid) == len(conversions):
            return valid
        conversions = valid


def _check_together(
    conversions: list[Conversion], rendered: dict[Key, RenderedDraft], destination: Destination
) -> dict[Key, Diagnostic]:
    """Return the first error that `check` would find in each new definition."""
    keys_by_file = {
        destination.chosen_files[draft.key]: draft.key
        for conversion in conversions
        for draft in conversion.drafts
        if draft.key not in destination.existing
    }
    if not keys_by_file:
        return {}
    contents = {file: rendered[key].content for file, key in keys_by_file.items()}
    errors: dict[Key, Diagnostic] = {}
    for diagnostic in destination.check_with(contents):
        if diagnostic["severity"] == "error" and diagnostic["file"] in keys_by_file:
            errors.setdefault(keys_by_file[diagnostic["file"]], diagnostic)
    return errors
