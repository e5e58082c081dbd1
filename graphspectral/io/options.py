"""What a caller can say about a source of edges."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphspectral.io.assembly import WeightChoice
from graphspectral.io.values import NodeType


@dataclass(frozen=True)
class Options:
    """What the caller said about a source; `read` explains each."""

    weight: WeightChoice = ...
    node_type: NodeType = None
    source: str | int | None = None
    target: str | int | Sequence[str | int] | None = None
    header: bool | None = None
    delimiter: str | None = None
    comments: str | None = None
    name_by: str | None = None
    signed: bool = False
    two_mode: bool | None = None
