"""The base of objects that never change once they are made."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, ClassVar, cast

import numpy as np

from graphspectral.core.arrays import frozen


class Immutable:
    """Makes a frozen dataclass's arrays read-only, and pickles it without its cached views."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if isinstance(value, np.ndarray):
                vars(self)[name] = frozen(value)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()


class OnDemand[Value]:
    """A dataclass field that may be given as a function, which is called when it is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, instance: Any, value: Value | Callable[[], Value]) -> None:
        vars(instance)[self.name] = value

    def __get__(self, instance: Any, owner: type) -> Value:
        value: Any = None if instance is None else vars(instance)[self.name]  # None is the default
        if callable(value):
            value = vars(instance)[self.name] = value()
        return cast(Value, value)


def freeze_matrix(matrix: Any) -> Any:
    """Make a sparse matrix read-only, if there is one, and return it."""
    if matrix is not None:
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
    return matrix
