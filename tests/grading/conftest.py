from tests.evals.conftest import repo

__all__ = ["repo"]
