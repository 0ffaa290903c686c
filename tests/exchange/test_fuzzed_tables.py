import json

from hypothesis import given

from syncd.base.canonical import canonical
from syncd.core.definitions.parse import parse_definition
from syncd.exchange.account import Account
from syncd.exchange.automations.convert import convert_entries
from syncd.exchange.automations.read import read_entries
from tests.fuzzing import edited_texts

TABLE = """\
name,description,time,days,command,parameters
a,A,9pm,Mon-Fri,go ${room},room=hall; l=[0]
"""


@given(edited_texts(TABLE))
def test_any_table_imports_as_valid_definitions_or_problems(text):
    account = Account()
    problems = account.problems
    entries = read_entries("a.csv", "a", text.encode(), "csv", account, str)
    for conversion in convert_entries(entries, {}, problems):
        summary, _ = parse_definition(conversion.draft.kind, conversion.draft.render())
        assert summary.problems == []
    for problem in json.loads(canonical(problems)):
        assert problem["message"]
        assert problem["hint"]
