import pytest

from syncd.storage.records.eval_records import IterationRecord
from syncd.storage.records.stored import UNSET, Stored, Unset, WrongShape


class Leaf(Stored):
    count: int
    note: str | None = None


class Tree(Stored):
    first: Leaf | None
    listed: list[Leaf]
    named: dict[str, Leaf]


def test_unknown_keys_survive_at_every_depth():
    leaf = {"count": 1, "colour": {"red": [1]}}
    stored = {"first": leaf, "listed": [leaf], "named": {"a": leaf}, "extra": 5, "new": None}
    assert Tree.from_json(stored).to_json() == stored


def test_unknown_keys_survive_a_change():
    leaf = Leaf.from_json({"count": 1, "colour": "red"})
    assert leaf.replace(count=2).to_json() == {"count": 2, "colour": "red"}


def test_a_price_may_have_unknown_keys():
    texts = ("id", "type", "time", "author", "suite", "iteration", "content", "snapshot")
    stored = dict.fromkeys(texts, "a") | dict.fromkeys(("branch", "commit", "version"))
    stored |= {"format": 1, "prices": {"subject": {"input": 1, "output": 2, "currency": "USD"}}}
    assert IterationRecord.from_json(stored).to_json() == stored


def test_a_field_at_its_default_is_not_written():
    assert Leaf(count=1).to_json() == {"count": 1}


def test_a_whole_number_may_be_stored_with_a_fraction():
    assert Leaf.from_json({"count": 1.0}).count == 1


class Measure(Stored):
    ratio: float = 0.5
    written: int | float | Unset | None = UNSET
    names: tuple[str, ...] = ()


def test_a_number_that_may_be_either_kind_stays_as_it_was_written():
    measures = [Measure.from_json({"written": number}) for number in (1, 1.0)]
    assert [type(measure.written) for measure in measures] == [int, float]


def test_null_is_told_from_absent():
    assert Measure.from_json({"written": None}).to_json() == {"written": None}


def test_a_list_is_read_as_the_tuple_that_its_field_has():
    assert Measure.from_json({"names": ["a"]}) == Measure(names=("a",))


@pytest.mark.parametrize(
    "stored",
    [
        {"first": None, "listed": []},
        {"first": 1, "listed": [], "named": {}},
        {"first": None, "listed": [{"count": "9"}], "named": {}},
        {"first": None, "listed": [], "named": {"a": {"count": True}}},
    ],
)
def test_json_of_another_shape_is_refused(stored):
    with pytest.raises(WrongShape):
        Tree.from_json(stored)


def test_a_misspelt_field_is_refused():
    with pytest.raises(TypeError):
        Leaf(count=1).replace(cuont=2)


def test_a_value_never_changes():
    with pytest.raises(AttributeError):
        Leaf(count=1).count = 2
