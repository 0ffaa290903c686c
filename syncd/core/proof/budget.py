"""A limit on the proof that counts work, not time, so that every machine gives the same verdict."""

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

    def check(self) -> None:
        """Raise OverBudget if earlier work ran out and carried on."""
        self.spend(0)
