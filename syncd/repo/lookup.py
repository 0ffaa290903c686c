"""From a name that someone typed to a definition, or to a refusal that says why there is none."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Match
from syncd.base.wording import did_you_mean
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.paths.build import directives_named
from syncd.core.definitions.paths.model import KINDS, Document
from syncd.storage.index.definitions.queries import Definitions


def split_kind(name: str, kinds: tuple[str, ...] = KINDS) -> tuple[str | None, str]:
    kind, colon, rest = name.partition(":")
    return (kind_named(kind, kinds), rest) if colon else (None, name)


def kind_named(word: str, kinds: tuple[str, ...] = KINDS) -> str:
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
        command = "syncd check" if definitions.from_work_tree else "syncd check --rev HEAD"
        message = f"the {kinds[0]} `{name}` is not served: {left_out[0]['reason']}"
        raise Refusal(Code.BROKEN_DEFINITION, message, f"`{command}` shows what to mend")
    where = "in the work tree" if definitions.from_work_tree else "at HEAD"
    otherwise = (
        f"`syncd list {kind}s` shows what there is" if kind else "`syncd find` searches by words"
    )
    hint = did_you_mean(
        name.rpartition("/")[2].partition(".")[0], definitions.names(kind), otherwise
    )
    if others := definitions.named(name):
        hint = f"`{name}` is a {others[0]['kind']}; {otherwise}"
    raise Refusal(Code.NOT_FOUND, f"there is no {kind or 'definition'} `{name}` {where}", hint)


def document_of(definitions: Definitions, match: Match) -> Document:
    document = definitions.document(match["kind"], match["name"])
    if document is None:
        raise Refusal(
            Code.NOT_FOUND, f"`{match['name']}` was removed by a commit just now", "ask again"
        )
    return document


def path_documents(
    definitions: Definitions, name: str
) -> tuple[str, Document, dict[str, Document]]:
    found = any_path_documents(definitions, name)
    require_steps(found[0], found[1])
    return found


def require_steps(name: str, path: Document) -> None:
    if is_chain(path):
        raise Refusal(
            Code.IS_A_CHAIN,
            f"{name} is a chain, and has no steps",
            f"`syncd claim {name}` takes one of its contracts",
        )


def any_path_documents(
    definitions: Definitions, name: str
) -> tuple[str, Document, dict[str, Document]]:
    """The name of a path or a chain, its document, and those of the directives that it uses."""
    match = look_up(definitions, name, "path")
    path = document_of(definitions, match)
    used = {
        name: document_of(definitions, look_up(definitions, name, "directive"))
        for name in directives_named(path)
    }
    return match["name"], path, used


def require_positive(name: str, number: float, least: int = 1) -> None:
    if not least <= number < 2**31:
        most = f"to {2**31 - 1:,}" if number > least else "up"
        raise UsageError(
            Code.BAD_NUMBER, f"{name} cannot be {number}", f"give a number from {least} {most}"
        )


def require_still_defined(definitions: Definitions, path: str, way_out: str) -> None:
    """For a refresh. A path that is only broken has a refusal of its own."""
    left_out = [row["name"] for row in definitions.left_out() if row["kind"] == "path"]
    if definitions.document("path", path) is None and path not in left_out:
        message = f"{path} is no longer defined here, so there is nothing to take up"
        raise Refusal(Code.NOT_FOUND, message, f"finish it as it is, or end it with `{way_out}`")
