"""Tables that other libraries read: Parquet and JSON."""

import json
import math
from typing import TYPE_CHECKING, Any

from graphspectral.io.fields import columns_of
from graphspectral.io.formats.guards import reading
from graphspectral.io.streams import Stream, read_text
from graphspectral.runtime.errors import InputError
from graphspectral.runtime.extras import import_extra

if TYPE_CHECKING:
    import pandas as pd


def parquet_frame(stream: Stream) -> "pd.DataFrame":
    """Return a Parquet table; gaps leave integers as they are."""
    parquet = import_extra("pyarrow.parquet", "parquet")
    with reading("Parquet"):
        table = parquet.read_table(stream.file)
        nested = [field.name for field in table.schema if field.type.num_fields]
        frame: pd.DataFrame = table.drop_columns(nested).to_pandas(integer_object_nulls=True)
    return frame.rename_axis(None) if frame.index.name == "__null_dask_index__" else frame


def json_frame(stream: Stream) -> "pd.DataFrame":
    """Return a JSON list with an object a row."""
    with reading("JSON"):
        return rows_frame(json.loads(read_text(stream, math.inf)))


def rows_frame(rows: Any) -> "pd.DataFrame":
    """Return parsed JSON rows, with None for a null or a missing field."""
    import pandas as pd

    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError("a JSON table must be a list with an object a row")
    columns = {name: list(map(hashable, values)) for name, values in columns_of(rows).items()}
    return pd.DataFrame({name: pd.Series(values, dtype=object) for name, values in columns.items()})


def hashable(value: Any) -> Any:
    """Turn JSON's lists back into the tuples that they were written from."""
    if isinstance(value, list):
        return tuple(map(hashable, value))
    return str(value) if isinstance(value, dict) else value
