import io

import pytest

from syncd.base.errors import Fault, Refusal, UsageError
from syncd.operations.pool import Pool


@pytest.fixture
def pool():
    return Pool(io.StringIO, most_idle=1)


def test_the_oldest_is_kept_when_there_are_too_many(pool):
    with pool.borrow() as oldest, pool.borrow() as newer:
        pass
    with pool.borrow() as lent:
        assert lent is oldest
    assert newer.closed


@pytest.mark.parametrize(
    ("error", "is_closed"),
    [(Refusal("a", "b"), False), (Fault("a", "b"), True), (KeyboardInterrupt(), True)],
)
def test_only_an_unplanned_error_costs_a_member(pool, error, is_closed):
    with pytest.raises(type(error)), pool.borrow() as member:
        raise error
    assert member.closed is is_closed


def test_what_is_lent_as_the_pool_closes_is_closed_on_its_return(pool):
    with pool.borrow() as member:
        pool.close()
        assert not member.closed
    assert member.closed


def test_a_closed_pool_lends_nothing(pool):
    pool.close()
    with pytest.raises(UsageError), pool.borrow():
        pass
