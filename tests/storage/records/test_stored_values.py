import msgspec

from syncd.storage.records.record import Stored


class Leaf(Stored, kw_only=True):
    count: int
    note: str | None = None


class Tree(Stored, kw_only=True):
    first: Leaf | None
    listed: list[Leaf]
    named: dict[str, Leaf] = msgspec.field(name="by_name")


def test_unknown_keys_survive_at_every_depth():
    leaf = {"count": 1, "colour": {"red": [1]}}
    stored = {"first": leaf, "listed": [leaf], "by_name": {"a": leaf}, "extra": 5, "new": None}
    assert Tree.from_json(stored).to_json() == stored


def test_unknown_keys_survive_a_change():
    leaf = Leaf.from_json({"count": 1, "colour": "red"})
    assert leaf.replace(count=2).to_json() == {"count": 2, "colour": "red"}


def test_a_field_at_its_default_is_not_written():
    assert Leaf(count=1).to_json() == {"count": 1}


def test_a_whole_number_may_be_stored_with_a_fraction():
    assert Leaf.from_json({"count": 1.0}).count == 1
