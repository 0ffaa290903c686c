"""Completion and hover, in the protocol's terms."""

from concurrent.futures import Future

from lsprotocol import types

from syncd.core.definitions.constants import CONFIG_FILE, KINDS
from syncd.lsp.assist.complete import Offer, complete
from syncd.lsp.assist.cursor import Cursor, place_cursor
from syncd.lsp.assist.explain import explain
from syncd.lsp.assist.facts import Facts
from syncd.lsp.assist.failures import describe_failures_later
from syncd.lsp.feature import Feature, Request

_ICONS = {
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "keyword": types.CompletionItemKind.Keyword,
    "state key": types.CompletionItemKind.Variable,
    "parameter": types.CompletionItemKind.Variable,
    "directive": types.CompletionItemKind.Function,
    "helper": types.CompletionItemKind.Function,
    "path": types.CompletionItemKind.Module,
}


def answer_completion(
    request: Request, params: types.CompletionParams
) -> types.CompletionList | None:
    cursor = _place_cursor(request, params.position)
    if cursor is None:
        return None
    offers = complete(cursor, request.file, Facts(request.workspace))
    items = [_build_item(request, rank, offer) for rank, offer in enumerate(offers)]
    # The offers were chosen by what is typed, so the editor has to ask again as that changes.
    return types.CompletionList(is_incomplete=True, items=items)


def answer_hover(request: Request, params: types.HoverParams) -> Future[types.Hover] | None:
    cursor = _place_cursor(request, params.position)
    if cursor is None:
        return None
    _, owner = _identify_file(request)
    facts = Facts(request.workspace)
    explanation = explain(cursor, owner, facts)
    if explanation is None:
        return None
    span = request.text.to_range(*cursor.word_span)
    hover: Future[types.Hover] = Future()

    def finish(last_words: str) -> None:
        markdown = "\n\n".join(filter(None, [*explanation.paragraphs, last_words]))
        if hover.set_running_or_notify_cancel():
            content = types.MarkupContent(types.MarkupKind.Markdown, markdown)
            hover.set_result(types.Hover(content, span))

    if explanation.step:
        location = request.workspace.checkout.location
        counting = describe_failures_later(location, facts.config, *explanation.step)
        counting.add_done_callback(lambda done: finish("" if done.exception() else done.result()))
    else:
        finish("")
    return hover


def _identify_file(request: Request) -> tuple[str, str]:
    """Return the kind and the name of what a file defines. Both are empty if it is not syncd's."""
    if request.file == CONFIG_FILE:
        return "config", ""
    slot = request.workspace.layout.slot(request.file)
    if slot:
        return slot.kind, slot.name
    if request.workspace.layout.find_library(request.file):
        for kind in KINDS:
            for name, file in request.workspace.list_names(kind).items():
                if file == request.file and file.endswith((".yaml", ".yml")):
                    return kind, name
    return "", ""


def _place_cursor(request: Request, position: types.Position) -> Cursor | None:
    kind, _ = _identify_file(request)
    if not kind:
        return None
    return place_cursor(kind, request.text.text, request.text.to_offset(position))


def _build_item(request: Request, rank: int, offer: Offer) -> types.CompletionItem:
    # As plain text, nothing in a description is taken for markup.
    documentation = types.MarkupContent(types.MarkupKind.PlainText, offer.description)
    return types.CompletionItem(
        label=offer.label,
        kind=_ICONS.get(offer.kind, types.CompletionItemKind.Reference),
        detail=offer.kind,
        documentation=documentation if offer.description else None,
        sort_text=f"{rank:03}",
        filter_text=offer.opening + offer.label,
        text_edit=request.text.build_edit(*offer.span, offer.text),
    )


FEATURES = [
    Feature(
        types.TEXT_DOCUMENT_COMPLETION,
        answer_completion,
        types.CompletionOptions(trigger_characters=[" ", ".", "{", "[", "(", "'", '"']),
    ),
    Feature(types.TEXT_DOCUMENT_HOVER, answer_hover),
]
