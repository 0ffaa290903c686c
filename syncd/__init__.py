"""syncd keeps an AI agent's instructions as code.

`syncd.open(path)` gives a repository with a method for each operation. `syncd.toolkit` has the
helper functions, and `syncd.types` the types of what both return. All other modules are private.
"""

# Every command starts by importing this file, so it imports nothing, not even `typing`.
TYPE_CHECKING = False

__all__ = [
    "Fault",
    "Refusal",
    "Repository",
    "SyncdError",
    "UsageError",
    "__version__",
    "open",
    "toolkit",
    "types",
]

if TYPE_CHECKING:
    from syncd import toolkit, types
    from syncd.base.errors import Fault, Refusal, SyncdError, UsageError
    from syncd.base.version import __version__
    from syncd.toolkit.repository import Repository, open
else:
    _HOMES = {
        **dict.fromkeys(("Fault", "Refusal", "SyncdError", "UsageError"), "syncd.base.errors"),
        **dict.fromkeys(("Repository", "open"), "syncd.toolkit.repository"),
        "__version__": "syncd.base.version",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'syncd' has no attribute {name!r}")
        from importlib import import_module

        return (
            getattr(import_module(_HOMES[name]), name)
            if name in _HOMES
            else import_module(f"syncd.{name}")
        )

    def __dir__() -> list[str]:
        return __all__
