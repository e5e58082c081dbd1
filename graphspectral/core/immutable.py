"""The base of objects that never change once they are made."""

from dataclasses import fields
from typing import Any, ClassVar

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


def freeze_matrix(matrix: Any) -> Any:
    """Make a sparse matrix read-only, if there is one, and return it."""
    if matrix is not None:
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
    return matrix
