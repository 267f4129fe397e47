"""Typed extension points, through which the engine calls apps that it may not import."""

from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Hook(Generic[P]):
    """Declared by decorating a function whose signature and docstring describe the call.

    Unlike a Django signal it is type-checked, and only action functions ever call it.
    """

    def __init__(self, declaration: Callable[P, None]) -> None:
        self.__doc__ = declaration.__doc__
        self._listeners: list[Callable[P, None]] = []

    def listen(self, listener: Callable[P, None]) -> Callable[P, None]:
        self._listeners.append(listener)
        return listener

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in self._listeners:
            listener(*args, **kwargs)
