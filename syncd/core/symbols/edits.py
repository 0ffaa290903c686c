"""Works out the edits that give the names in one file new ones, and touch nothing else."""

from collections.abc import Iterator

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import find_line_end
from syncd.core.formats.yaml.read import read_with_events
from syncd.core.symbols.files import read_document
from syncd.core.symbols.model import Occurrence, SymbolFile
from syncd.core.symbols.rewrite import NewNames, TextEdit, apply_edits, rewrite_names, spell_out_ids
from syncd.core.symbols.table import SymbolTable
from syncd.core.symbols.uses import list_uses


def plan_edits(table: SymbolTable, file: SymbolFile, new_names: NewNames) -> list[TextEdit]:
    """Return one file's edits. Raises Refusal if they would change anything but those names."""
    occurrences = [each for each in table.list_in_file(file.path) if each.use.pointer]
    edits = {
        TextEdit(each.start, each.end, new_names[each.symbol])
        for each in occurrences
        if each.symbol in new_names and not each.use.is_default_id
    }
    edits.update(_give_ids(file.text, occurrences, new_names))
    if edits and not _changes_only_names(table, file, apply_edits(file.text, edits), new_names):
        raise Refusal(
            Code.CANNOT_EDIT,
            f"cannot write {file.path}: the new name would change more there than the name",
            "write out a YAML alias that shares it with something else, "
            "or choose a name that YAML reads as text",
        )
    return sorted(edits)


def _give_ids(text: str, occurrences: list[Occurrence], new_names: NewNames) -> Iterator[TextEdit]:
    """Give an `id` to each step that has none, and will not be called after what it names."""
    named = {each.use.pointer: each.symbol for each in occurrences if each.role == "uses"}
    for step in occurrences:
        if step.use.is_default_id:
            default_id = new_names.get(named[step.use.pointer], step.symbol.name)
            step_id = new_names.get(step.symbol, step.symbol.name)
            if step_id != default_id:
                yield from _insert_id(text, step.use.pointer, step_id)


def _insert_id(text: str, pointer: KeyPath, step_id: str) -> Iterator[TextEdit]:
    """`pointer` leads to the name of the step's directive or path."""
    mark_length = len(text) - len(text.lstrip("\ufeff"))
    _, events = read_with_events(text[mark_length:])
    key, value = events[pointer]

    def insert(index: int, addition: str) -> TextEdit:
        return TextEdit(mark_length + index, mark_length + index, addition)

    if key is None:  # The step is a bare name.
        yield insert(value.start_mark.index, f"{{id: {step_id}, directive: ")
        yield insert(value.end_mark.index, "}")
    elif events[pointer[:-1]].value.flow_style:
        yield insert(key.start_mark.index, f"id: {step_id}, ")
    else:
        line_end = find_line_end(text)
        indent = " " * key.start_mark.column
        yield insert(key.start_mark.index, f"id: {step_id}{line_end}{indent}")


def _changes_only_names(
    table: SymbolTable, file: SymbolFile, new_text: str, new_names: NewNames
) -> bool:
    before = spell_out_ids(read_document(file))
    uses = map(table.resolve, list_uses(file.document_kind, file.name, before, file.subject))
    try:
        after = spell_out_ids(read_document(file._replace(text=new_text)))
    except Unreadable:
        return False
    return after == rewrite_names(before, uses, new_names)
