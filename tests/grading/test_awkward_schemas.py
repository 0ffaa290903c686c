import json

import pytest

from syncd.base.canonical import canonical
from syncd.grading.json_schemas import validate_output


@pytest.mark.parametrize(
    ("schema", "output", "expected"),
    [
        ({"pattern": "^é+$"}, '"éé"', True),
        ({"pattern": "^é+$"}, '"e"', False),
        ({"$ref": "#/required", "required": ["a"]}, "{}", None),
        ({"multipleOf": 0.5}, "1e999", None),
        ({"additionalProperties": {"type": "null"}}, '{"\\ud800": 1}', False),
    ],
)
def test_any_schema_gives_a_verdict_or_an_error_that_can_be_recorded(schema, output, expected):
    passed, _ = json.loads(canonical(validate_output(schema, output)))
    assert passed is expected
