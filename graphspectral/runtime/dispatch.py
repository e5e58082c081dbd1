"""Handing a public call to a graph that lives elsewhere, such as on a Dask cluster."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any


def dispatched[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Let a first argument that has a `run_remotely` method answer the call itself."""
    first = next(iter(signature(function).parameters))

    @wraps(function)
    def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Any:
        subject: Any = args[0] if args else kwargs.get(first)
        if not hasattr(type(subject), "run_remotely"):
            return function(*args, **kwargs)
        bound = signature(function).bind(*args, **kwargs)
        defaults = {name: p.default for name, p in bound.signature.parameters.items()}
        given = {name: value for name, value in bound.arguments.items() if name != first}
        chosen = {
            n: v
            for n, v in given.items()
            if not (type(v) is type(defaults[n]) and v == defaults[n])
        }
        return subject.run_remotely(function.__name__, chosen)

    return call
