"""Counts work, not time, so that every machine gives the same verdict."""

NODES = 400_000


class OverBudget(Exception):
    pass


class Budget:
    def __init__(self, nodes: int = NODES) -> None:
        self.left = nodes

    def spend(self, nodes: int = 1) -> None:
        self.left -= nodes
        if self.left < 0:
            raise OverBudget
