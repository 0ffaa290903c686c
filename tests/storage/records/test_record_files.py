import sys

import msgspec

from syncd.storage.records.record import encode_readably

RECORD = {
    "text": 'é \U0001f600 "\\ \n \x00 \u2028',
    "numbers": [1.0, 1e-07, 1e22, -0.0, 10**30],
    "empty": [{}, [], "", None],
    "nested": {"list": [{"flag": True}]},
}


def test_a_records_file_is_the_same_whether_or_not_msgspec_is_loaded(monkeypatch):
    with_msgspec = encode_readably(RECORD)
    monkeypatch.delitem(sys.modules, msgspec.__name__)
    assert encode_readably(RECORD) == with_msgspec
