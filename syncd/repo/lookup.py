"""From a name that someone typed to a definition, or to a refusal that says why there is none."""

import re
from collections.abc import Sequence

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Match
from syncd.base.wording import did_you_mean
from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.documents import Document
from syncd.core.definitions.libraries.pins import drop_library
from syncd.core.definitions.paths.build import list_directive_names
from syncd.storage.index.definitions.queries import Definitions


def split_kind(name: str, kinds: tuple[str, ...] = KINDS) -> tuple[str | None, str]:
    """Split KIND:NAME. A bare name has no kind."""
    kind, colon, rest = name.partition(":")
    if not colon:
        return None, name
    return read_kind(kind, kinds), rest


def read_kind(word: str, kinds: tuple[str, ...] = KINDS) -> str:
    kind = word.lower().removesuffix("s")
    if kind not in kinds:
        hint = did_you_mean(kind, kinds, "the kinds are " + ", ".join(kinds))
        raise UsageError(Code.UNKNOWN_KIND, f"`{word}` is not a kind", hint)
    return kind


def look_up(definitions: Definitions, name: str, kind: str | None = None) -> Match:
    named_kind, name = split_kind(name, (kind,) if kind else KINDS)
    kind = named_kind or kind
    found = [match for match in definitions.named(name) if kind in (None, match["kind"])]
    left_out = [row for row in definitions.left_out(name) if kind in (None, row["kind"])]
    kinds = sorted({match["kind"] for match in found} | {row["kind"] for row in left_out})
    if len(kinds) > 1:
        choices = " or ".join(f"{kind}:{name}" for kind in kinds)
        raise Refusal(
            Code.AMBIGUOUS_NAME, f"`{name}` names a {' and a '.join(kinds)}", f"write {choices}"
        )
    if found:
        return found[0]
    if left_out:
        check = Call("check") if definitions.from_work_tree else Call("check", rev="HEAD")
        message = f"the {kinds[0]} `{name}` is not served: {left_out[0]['reason']}"
        raise Refusal(Code.BROKEN_DEFINITION, message, Hint(check, " shows what to mend"))
    where = "in the work tree" if definitions.from_work_tree else "at HEAD"
    message = f"there is no {kind or 'definition'} `{name}` {where}"
    raise Refusal(Code.NOT_FOUND, message, _suggest_other_name(definitions, name, kind))


def _suggest_other_name(definitions: Definitions, name: str, kind: str | None) -> Hint:
    if kind:
        search = Hint(
            Call("list", f"{kind}s"),
            " shows what there is",
            for_agent=Hint(Call("find"), f" searches the {kind}s by words"),
        )
    else:
        search = Hint(Call("find"), " searches by words")
    namesakes = definitions.named(name)
    if namesakes:
        return Hint(f"`{name}` is a {namesakes[0]['kind']}; ", search)
    # People often give the file, as in paths/fix_bug.yaml.
    stem = re.sub(r"\.(ya?ml|md)$", "", name.rpartition("/")[2])
    return suggest_name(stem, definitions.names(kind), search)


def suggest_name(typed: str, names: Sequence[str], otherwise: Hint) -> Hint:
    """Suggest a library's definition of that name, or else the nearest name."""
    for name in names:
        if drop_library(name) == typed:
            return Hint(f"did you mean `{name}`?")
    return Hint(did_you_mean(typed, names, otherwise))


def read_document(definitions: Definitions, match: Match) -> Document:
    document = definitions.document(match["kind"], match["name"])
    if document is None:
        raise Refusal(
            Code.NOT_FOUND, f"`{match['name']}` was removed by a commit just now", "ask again"
        )
    return document


def read_path(definitions: Definitions, name: str) -> tuple[str, Document, dict[str, Document]]:
    """Like `read_path_or_chain`, but refuse a chain."""
    name, path, directives = read_path_or_chain(definitions, name)
    require_steps(name, path)
    return name, path, directives


def require_steps(name: str, path: Document) -> None:
    from syncd.core.definitions.chains.model import is_chain  # `next` loads nothing of chains.

    if is_chain(path):
        hint = Hint(Call("claim", name), " takes one of its contracts")
        raise Refusal(Code.IS_A_CHAIN, f"{name} is a chain, and has no steps", hint)


def read_path_or_chain(
    definitions: Definitions, name: str
) -> tuple[str, Document, dict[str, Document]]:
    """Return a path's or a chain's name, its document, and those of the directives that it uses."""
    match = look_up(definitions, name, "path")
    path = read_document(definitions, match)
    used = {
        name: read_document(definitions, look_up(definitions, name, "directive"))
        for name in list_directive_names(path)
    }
    return match["name"], path, used


def require_positive(name: str, number: float, least: int = 1) -> None:
    if not least <= number < 2**31:
        most = f"to {2**31 - 1:,}" if number > least else "up"
        raise UsageError(
            Code.BAD_NUMBER, f"{name} cannot be {number}", f"give a number from {least} {most}"
        )


def require_still_defined(definitions: Definitions, path: str, way_out: Call) -> None:
    """Refuse to refresh from a path that is gone. A broken one has a refusal of its own."""
    left_out = [row["name"] for row in definitions.left_out() if row["kind"] == "path"]
    if definitions.document("path", path) is None and path not in left_out:
        message = f"{path} is no longer defined here, so there is nothing to take up"
        raise Refusal(Code.NOT_FOUND, message, Hint("finish it as it is, or end it with ", way_out))
