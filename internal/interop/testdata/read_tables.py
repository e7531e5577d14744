"""Read the tables named as arguments with each tool, and print a JSON line per reading.

A reading lists each column's name, type, tensor shape and values, as the tool gave them.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

DUCKDB_TYPES = {
    "VARCHAR": "string",
    "BIGINT": "int64",
    "DOUBLE": "float64",
    "FLOAT": "float32",
    "BOOLEAN": "bool",
}
TENSOR_KEY = "chirpline.tensor."


class Column(TypedDict):
    """What a tool made of one column. A tensor's values are flat."""

    name: str
    type: str
    shape: list[int] | None
    values: list[Any]


def arrow_type(kind: pa.DataType) -> str:
    """Name a type as Go does."""
    if hasattr(kind, "value_type"):
        return "[]" + arrow_type(kind.value_type)
    return {"double": "float64", "float": "float32"}.get(str(kind), str(kind))


def with_pyarrow(path: Path) -> Iterator[Column]:
    """Read a file with pyarrow, which restores the shapes of tensors unaided."""
    table = pq.read_table(path) if path.suffix == ".parquet" else pa.ipc.open_file(path).read_all()
    table.validate(full=True)
    for name, column in zip(table.column_names, table.columns, strict=True):
        shape = None
        if isinstance(column.type, pa.FixedShapeTensorType):
            shape = list(column.combine_chunks().to_numpy_ndarray().shape[1:])
        yield Column(name=name, type=arrow_type(column.type), shape=shape, values=column.to_pylist())


def polars_type(kind: object) -> str:
    """Name a type as Go does."""
    if isinstance(kind, pl.List | pl.Array):
        return "[]" + polars_type(kind.inner)
    return str(kind).lower().replace("boolean", "bool")


def with_polars(path: Path) -> Iterator[Column]:
    """Read a file with Polars, which keeps a tensor's shape in its extension type."""
    frame = pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_ipc(path)
    for series in frame:
        shape, cells = None, series
        if isinstance(series.dtype, pl.Extension):
            shape = json.loads(series.dtype.ext_metadata() or "")["shape"]
            cells = series.ext.storage()
        yield Column(name=cells.name, type=polars_type(cells.dtype), shape=shape, values=cells.to_list())


def with_pandas(path: Path) -> Iterator[Column]:
    """Read a file with pandas: values as it gives them by default, types from its Arrow backend."""
    read = pd.read_parquet if path.suffix == ".parquet" else pd.read_feather
    plain = read(path)
    for name, dtype in read(path, dtype_backend="pyarrow").dtypes.items():
        kind = dtype.pyarrow_dtype
        values = [
            cell.tolist() if isinstance(cell, np.ndarray) else None if pd.isna(cell) else cell
            for cell in plain[name].tolist()
        ]
        yield Column(name=name, type=arrow_type(kind), shape=getattr(kind, "shape", None), values=values)


def with_duckdb(path: Path) -> Iterator[Column]:
    """Read a Parquet file with DuckDB, which finds shapes in the file's metadata."""
    query = "SELECT decode(key), decode(value) FROM parquet_kv_metadata(?)"
    metadata = dict(duckdb.execute(query, [str(path)]).fetchall())
    table = duckdb.read_parquet(str(path))
    rows = table.fetchall()
    for i, (name, kind) in enumerate(zip(table.columns, map(str, table.types), strict=True)):
        yield Column(
            name=name,
            type="[]" * kind.count("[") + DUCKDB_TYPES[kind.split("[")[0]],
            shape=json.loads(metadata.get(TENSOR_KEY + name, "{}")).get("shape"),
            values=[row[i] for row in rows],
        )


def main() -> None:
    """Print every reading of every file."""
    pl.register_extension_type("arrow.fixed_shape_tensor", pl.Extension)
    readers = {"pyarrow": with_pyarrow, "polars": with_polars, "pandas": with_pandas}
    for path in map(Path, sys.argv[1:]):
        extra = {"duckdb": with_duckdb} if path.suffix == ".parquet" else {}
        for reader, read in (readers | extra).items():
            reading = {"reader": reader, "file": path.name, "columns": list(read(path))}
            sys.stdout.write(json.dumps(reading) + "\n")


if __name__ == "__main__":
    main()
