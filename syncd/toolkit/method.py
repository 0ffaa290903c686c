"""Offers an operation as a method of `Repository`."""

import inspect
from collections.abc import Callable
from functools import cached_property
from types import FunctionType, MethodType
from typing import Any, Concatenate, Generic, Protocol, overload

from syncd.operations.operation import Operation, Parameters, Reply
from syncd.toolkit.arguments import checked
from syncd.toolkit.call import Caller


class _HasCaller(Protocol):
    _caller: Caller


class Method(Generic[Parameters, Reply]):
    """A method with its operation's parameters, types and docstring.

    It is built on first use, so that opening a repository does not load every operation.
    """

    def __init__(self, operation: Operation[Parameters, Reply]) -> None:
        self._operation = operation

    @overload
    def __get__(
        self, repository: None, owner: type
    ) -> Callable[Concatenate[_HasCaller, Parameters], Reply]: ...

    @overload
    def __get__(self, repository: _HasCaller, owner: type) -> Callable[Parameters, Reply]: ...

    def __get__(
        self, repository: _HasCaller | None, owner: type | None = None
    ) -> Callable[..., Reply]:
        if repository is None:
            return self._function
        return MethodType(self._function, repository)

    # `unittest.mock` reads a class's attributes without `__get__`, and expects functions there.

    @property  # type: ignore[misc]
    def __class__(self) -> type[FunctionType]:  # type: ignore[override]
        return FunctionType

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __call__(self, *positional: Any, **named: Any) -> Reply:
        return self._function(*positional, **named)

    @cached_property
    def _function(self) -> Callable[..., Reply]:
        operation: Operation[..., Reply] = self._operation
        signature = operation.read_signature()
        receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)

        def method(self: _HasCaller, *positional: Any, **named: Any) -> Reply:
            arguments = signature.bind(*positional, **named)
            return self._caller.call(operation, **arguments.arguments)

        method.__name__ = operation.name
        method.__qualname__ = f"Repository.{operation.name}"
        method.__doc__ = operation.load().__doc__
        parameters = signature.parameters.values()
        method.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        method.__annotations__["return"] = signature.return_annotation
        method.__dict__["__signature__"] = signature.replace(parameters=[receiver, *parameters])
        return checked(method)
