import pytest

from syncd.base.assignment import Assignment
from syncd.base.location import locate
from tests.agents.guard.talk import Talk

SPECIFICATION = """
description: A shop.
requirements: [{id: R1, description: It adds up.}]
acceptance_criteria:
  - {id: A1, description: It is there., check: {file_exists: src/cart.py}, requirement_ids: [R1]}
"""
CHAIN = "{specification: spec, contracts: [{id: cart, requirement_ids: [R1]}]}"


@pytest.fixture
def talk(shop):
    return Talk(shop)


@pytest.fixture
def assign(shop, monkeypatch):
    """Give this process the variables of a run, at a position or else in a new walk of `fix`."""

    def assign(position=None):
        position = position or shop.syncd("start", "fix")
        clone = locate(str(shop.path)).common_dir
        place = [position[key] for key in ("project", "step", "visit")]
        for name, value in Assignment("dev/one", *place, clone).to_variables().items():
            monkeypatch.setenv(name, value)

    return assign


@pytest.fixture
def claimed(shop):
    """The worktree holds a contract of a chain."""
    shop.commit({"directives/spec.yaml": SPECIFICATION, "paths/shop.yaml": CHAIN})
    shop.syncd("start", "shop")
    shop.syncd("claim", "shop/cart")
