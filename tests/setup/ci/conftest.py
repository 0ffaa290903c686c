from tests.effects.forges.conftest import github, gitlab, no_real_forge

__all__ = ["github", "gitlab", "no_real_forge"]
