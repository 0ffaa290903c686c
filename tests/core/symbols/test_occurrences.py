import pytest

from syncd.core.symbols.files import find_occurrences
from syncd.core.symbols.model import Symbol, SymbolFile
from syncd.core.symbols.table import SymbolTable


def mark(kind, text, name="own", subject="", path="file.yaml"):
    """Put « and » round each name that is found."""
    found = find_occurrences(SymbolFile(path, kind, name, text, subject))
    for start, end in sorted({(each.start, each.end) for each in found if each.end}, reverse=True):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    return text


def unmark(text):
    return text.replace("«", "").replace("»", "")


@pytest.mark.parametrize(
    "condition",
    [
        "«a.b» and not «c» == 'a.b' # a.b",
        "'«a» == ''a'' or exists(«b»)'",
        '"«n» == \\"n\\" and\\n«n» \\\n  or\\x20«t»"',
        '"«\\x61b» > 1"',
        ">- # a\n  «a» and\n\n  «b»",
        "|\n  «a»\n  or «b» in ['a']",
        "«a» and\n  «b»",
        "&a !!str «a»",
        "{«a»: a, any: [{'«b»': {gt: 1}}, «c» > 1], not: {«d»: true}}",
        "«a» == '😀é' and «b» and",
    ],
)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_keys_are_found_in_each_spelling_of_a_condition(condition, start, line_end):
    text = f"{start}description: a 😀\nrequires_state: {condition}\n".replace("\n", line_end)
    assert mark("directive", unmark(text)) == text


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("directive", "parent: «a»\ninteractions: [{directive: «b», when: «c»}]"),
        (
            "directive",
            "invalidates_state: [«a»]\nproduces_state: {«b»: b}\nreports_state: {«c»: count}",
        ),
        (
            "directive",
            "acceptance_criteria: [{check: {command: [a, '${«a»} $${a} ${SYNCD_ROOT}']}}]",
        ),
        (
            "directive",
            "trigger: {poll: «a», when: «b»}\nparameters: {p: 1}\n"
            "helpers: [«c», {name: «d», parameters_mapping: {x: '${«c».level} ${p} ${«e»}'}}]",
        ),
        ("path", "escalate_to: «a»\nsteps: [«b», {id: «c», path: «d», next_on_success: end}]"),
        ("path", "steps: [{directive: «a», edits: [a, {like: «b»}, {except: «c»}]}]"),
        ("path", "steps: [{directive: «a», independent_of: [«b».«c»], next_on_failure: «d»}]"),
        ("path", "contracts: [{id: «a», path: «b», set: {«c»: 1}, depends_on: [«d»]}]"),
        ("path", "metadata: &shared {directive: «a»}\nsteps: [{<<: *shared, id: «b»}]"),
        ("path", "steps: [{}, other: 1, [a], {id: [a]}]"),
        ("suite", "assertions: [{not: {follows: «a»}}, {skill_used: «b»}, {contains: '${c}'}]"),
        ("suite", "subject: {path: «p»}\ncases: [{reports: {«a».«b»: [{state: {«c»: 1}}]}}]"),
        ("config", "require: [{files: [a], paths: [«a»], follow_up: {path: «b»}}]"),
    ],
)
def test_each_name_of_a_file_is_found(kind, text):
    assert mark(kind, unmark(text)) == text


@pytest.mark.parametrize(
    ("kind", "path", "text"),
    [
        ("cases", "c.yaml", "- {id: a, state: {«k»: 1}, assertions: [{visits: [«a»]}]}"),
        (
            "rows",
            "c.jsonl",
            '{"id": "a", "state": {"«k»": 1}, "assertions": [{"visits": ["«a»"]}]}',
        ),
        ("rows", "c.csv", 'id,prompt,state\na,about k,"{""«k»"": 1}"\n'),
    ],
)
def test_names_are_found_in_a_file_of_cases(kind, path, text):
    assert mark(kind, unmark(text), subject="p", path=path) == text


def test_a_step_inside_a_call_belongs_to_the_called_path():
    table = SymbolTable(
        [
            SymbolFile("inner", "path", "lib.inner", "steps: [test]"),
            SymbolFile("outer", "path", "outer", "steps: [test, {id: sub, path: lib.inner}]"),
            SymbolFile("cases", "cases", "s", "- assertions: [visits: [sub.test]]", "outer"),
        ]
    )
    found = table.find(Symbol("step", "test", "lib.inner"))
    assert [each.file for each in found] == ["inner", "cases"]
