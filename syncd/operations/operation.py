"""One entry in the table of operations."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

if TYPE_CHECKING:
    from inspect import Signature

    from syncd.repo.checkout import Checkout

Parameters = ParamSpec("Parameters")
Reply = TypeVar("Reply")


class Operation(Generic[Parameters, Reply]):
    """A function that front ends call by name, and how they may call it.

    The daemon answers only an operation that `is_read`. All others run in the caller, with its
    environment and identity. With `has_project`, the project defaults to SYNCD_PROJECT. One that
    `is_repeatable` does only what is left to do, so it may be retried after it has recorded.
    One that `must_write` to the git directory is refused at once where that is read-only. If
    it also `is_tool`, the refusal says that an agent can call it over MCP.
    """

    def __init__(
        self,
        name: str,
        function: "Callable[Concatenate[Checkout, Parameters], Reply]",
        *,
        is_read: bool = False,
        has_project: bool = False,
        is_repeatable: bool = False,
        must_write: bool = False,
        is_tool: bool = False,
    ) -> None:
        self.name = name
        self.is_read = is_read
        self.has_project = has_project
        self.is_repeatable = is_repeatable
        self.must_write = must_write
        self.is_tool = is_tool
        self._module, _, self._function = str(function).rpartition(".")

    def load(self) -> Callable[..., Reply]:
        function: Callable[..., Reply] = getattr(import_module(self._module), self._function)
        return function

    def read_signature(self) -> "Signature":
        """Return the signature that users see, without the parameters that front ends fill."""
        import inspect

        signature = inspect.signature(self.load())
        _checkout, *parameters = signature.parameters.values()
        public = [parameter for parameter in parameters if _is_public(parameter.name)]
        return signature.replace(parameters=public)

    def name_arguments(self, arguments: tuple[Any, ...]) -> dict[str, Any]:
        """Map positional arguments to their parameters' names, as a request to the daemon needs."""
        if not arguments:
            return {}
        return dict(zip(self.read_signature().parameters, arguments, strict=False))


def _is_public(parameter: str) -> bool:
    return parameter != "as_agent" and not parameter.startswith("_")


class LazyName:
    """A dotted name that is spelt like an attribute, and imports nothing."""

    def __init__(self, name: str) -> None:
        self.__name = name

    def __getattr__(self, attribute: str) -> "LazyName":
        return LazyName(f"{self.__name}.{attribute}")

    def __str__(self) -> str:
        return self.__name
