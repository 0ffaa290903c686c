from tests.chains.conftest import repo, wait

__all__ = ["repo", "wait"]
