"""Write a chain that covers a specification."""

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.chains import PlannedChain
from syncd.base.wording import first_line
from syncd.chains.group_requirements import build_contracts, group_by_requirement
from syncd.chains.model_planner import ask_for_groups
from syncd.core.definitions.layout import NAME, NAME_RULE
from syncd.core.definitions.source import Source
from syncd.core.formats.yaml.write import format_yaml
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import look_up, read_document
from syncd.storage.git import sources


def plan(
    checkout: Checkout,
    specification: str,
    *,
    model: str | None = None,
    name: str | None = None,
    dry_run: bool = False,
) -> PlannedChain:
    """Write a chain for a specification in the work tree.

    Each requirement gets a contract, unless a `model` groups and orders them.
    """
    definitions = checkout.definitions(worktree=True)
    match = look_up(definitions, specification, "directive")
    directive = match["name"]
    document = read_document(definitions, match)
    source = definitions.source()
    if not document.get("requirements"):
        message = f"{directive} has no requirements"
        raise Refusal(Code.NOT_A_SPECIFICATION, message, "add `requirements` to it")
    name = name or f"deliver_{directive.removesuffix('_spec')}"
    file = _choose_file(checkout, source, name, directive)

    groups = ask_for_groups(checkout, model, document) if model else group_by_requirement(document)
    contracts, repairs = build_contracts(document, groups)
    for repair in repairs:
        checkout.warn(f"in the model's plan, {repair}")
    chain = {
        "description": first_line(document["description"]),
        "specification": directive,
        "contracts": contracts,
    }
    text = format_yaml(chain, spaced=True)
    _require_valid(checkout, source, name, file, text)

    if not dry_run:
        is_created = files.create(files.resolve_inside(checkout.location.top, file), text.encode())
        if not is_created:
            raise _name_taken(name)
    return PlannedChain(
        chain=name,
        file=file,
        contracts=[contract["id"] for contract in contracts],
        text=text,
        written=not dry_run,
    )


def _choose_file(checkout: Checkout, source: Source, name: str, specification: str) -> str:
    """Choose a new chain's file. The chain of a user directive goes among the user's paths."""
    if not NAME.fullmatch(name):
        raise UsageError(Code.USAGE, f"`{name}` cannot name a chain", NAME_RULE)
    catalog = load_catalog(checkout, source)
    if name in catalog.names["path"]:
        raise _name_taken(name)
    folder = "user" if catalog.names["directive"][specification].is_user else ""
    return catalog.layout.file_for("path", name, folder)


def _require_valid(checkout: Checkout, source: Source, name: str, file: str, text: str) -> None:
    """Refuse a chain that would not pass `syncd check`, and pass on that check's warnings."""
    with_chain = sources.with_files(checkout.store, source, {file: text.encode()})
    catalog = load_catalog(checkout, with_chain)
    errors = []
    for diagnostic in catalog.diagnostics():
        if diagnostic["file"] != file:
            continue
        if diagnostic["severity"] == "error":
            errors.append(diagnostic["message"])
        else:
            checkout.warn(f"{diagnostic['message']}; {diagnostic['hint']}")
    if name not in catalog.names["path"]:
        errors.append("it is ignored")
    if errors:
        message = f"{file} would not pass the check: {errors[0]}"
        raise Refusal(Code.BAD_PLAN, message, "nothing was written")


def _name_taken(name: str) -> Refusal:
    hint = Hint("give ", Option("name"), ", or delete its file")
    return Refusal(Code.ALREADY_THERE, f"there is already a path {name}", hint)
