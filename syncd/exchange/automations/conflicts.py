"""Decides which conversions can go into the repository together, so that it still passes `check`."""

from collections.abc import Callable

from syncd.base.replies.core import Diagnostic
from syncd.base.replies.imports import ImportProblem
from syncd.base.wording import some
from syncd.exchange.automations.entry import Conversion
from syncd.exchange.destination import Destination
from syncd.exchange.drafts import Draft, Key
from syncd.exchange.sources import Unconvertible

Check = Callable[[dict[str, bytes]], list[Diagnostic]]


def settle(
    conversions: list[Conversion],
    destination: Destination,
    check: Check,
    problems: list[ImportProblem],
) -> tuple[list[Conversion], list[tuple[Draft, bytes]]]:
    """Those that are new and sound, and all that is to be delivered. `check` sees the work tree with files added."""
    homeless = destination.place(draft for one in conversions for draft in one.drafts)
    rendered: dict[Key, tuple[Draft, bytes]] = {}
    new: list[Conversion] = []
    old: list[Conversion] = []
    for one in conversions:
        try:
            rendered |= _render(one, rendered, homeless, destination)
            (old if one.draft.key in destination.existing else new).append(one)
        except Unconvertible as error:
            problems.append(one.refusal(error.message, error.hint))
    # Leaving one out may break another that refers to it.
    while errors := _errors(new, rendered, destination, check):
        problems += (
            new[at].refusal(error["message"], error["hint"]) for at, error in errors.items()
        )
        new = [one for at, one in enumerate(new) if at not in errors]
    wanted = {draft.key for one in new for draft in one.drafts}
    for one in old:
        # A helper that was deleted is written again only for a directive that still refers to it.
        is_same = destination.document(one.draft.key) == one.draft.document
        wanted |= {
            draft.key for draft in one.drafts if is_same or draft.key in destination.existing
        }
    return new, [pair for key, pair in rendered.items() if key in wanted]


def _render(
    conversion: Conversion,
    before: dict[Key, tuple[Draft, bytes]],
    homeless: dict[Key, str],
    destination: Destination,
) -> dict[Key, tuple[Draft, bytes]]:
    rendered = {}
    for draft in conversion.drafts:
        if draft.key in homeless:
            raise Unconvertible(
                f"{homeless[draft.key]} is taken, ignored or behind a link",
                "free it, or rename this",
            )
        if draft.key in before and before[draft.key][0].document != draft.document:
            earlier = before[draft.key][0].document
            keys = some(
                [
                    f"`{key}`"
                    for key in earlier | draft.document
                    if earlier.get(key) != draft.document.get(key)
                ]
            )
            message = f"an earlier entry gives the helper {draft.name} another {keys}"
            raise Unconvertible(
                message, "give this action another name, or only its name and parameters"
            )
        if draft is not conversion.draft and draft.key in destination.existing:
            if conversion.draft.key not in destination.existing and _is_another(draft, destination):
                raise Unconvertible(
                    f"the helper {draft.name} exists, and runs something else", "rename one of them"
                )
            if draft.name not in (
                f"{conversion.draft.name}_action",
                f"{conversion.draft.name}_poll",
            ):
                continue  # The entry only refers to it.
        rendered[draft.key] = draft, draft.render()
    return rendered


def _is_another(helper: Draft, destination: Destination) -> bool:
    run = helper.document.get("run") or helper.document.get("metadata", {}).get("run")
    there = destination.document(helper.key)
    return run is not None and there != helper.document and run != there.get("run")


def _errors(
    new: list[Conversion],
    rendered: dict[Key, tuple[Draft, bytes]],
    destination: Destination,
    check: Check,
) -> dict[int, Diagnostic]:
    there = destination.existing
    files = [
        {destination.file_of(d.key): d.key for d in one.drafts if d.key not in there} for one in new
    ]
    contents = {file: rendered[key][1] for own in files for file, key in own.items()}
    found = (
        {one["file"]: one for one in reversed(check(contents)) if one["severity"] == "error"}
        if contents
        else {}
    )
    return {at: found[file] for at, own in enumerate(files) for file in own if file in found}
