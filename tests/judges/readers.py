"""Readers that we did not write, other than Spark. Each takes a table's folder and gives Rows."""

import functools
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder
from pyiceberg.table import StaticTable

from support.rows import Rows, plain, plain_map, plain_struct, shortest_float32


def arrow_rows(table: pa.Table) -> Rows:
    columns = [[_convert(value, column.type) for value in column.to_pylist()] for column in table.columns]
    return Rows(zip(*columns, strict=True), table.column_names)


def _convert(value: Any, kind: pa.DataType) -> Any:
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return plain_struct((field.name, _convert(value[field.name], field.type)) for field in kind)
    if pa.types.is_map(kind):
        return plain_map((_convert(k, kind.key_type), _convert(v, kind.item_type)) for k, v in value)
    if isinstance(value, list):
        return [_convert(item, kind.value_type) for item in value]
    return plain(shortest_float32(value) if pa.types.is_float32(kind) else value)


def pyiceberg_table(folder: Path) -> StaticTable:
    """The table at its newest metadata file."""
    newest = max(
        (folder / "metadata").glob("v*.metadata.json"), key=lambda p: int(re.split(r"\D", p.name)[1])
    )
    return StaticTable.from_metadata(str(newest))


def pyiceberg_rows(folder: Path, snapshot_id: int | None = None, where: str = "true") -> Rows:
    return arrow_rows(pyiceberg_table(folder).scan(where, snapshot_id=snapshot_id).to_arrow())


def deltalake_rows(folder: Path, version: int | None = None, filters: Any = None) -> Rows:
    """Through deltalake's PyArrow reader, which refuses column mapping, vectors and absolute paths."""
    return arrow_rows(DeltaTable(folder, version=version).to_pyarrow_table(filters=filters))


def deltalake_query(folder: Path, query: str = "SELECT * FROM t", version: int | None = None) -> Rows:
    """Through deltalake's QueryBuilder, in DataFusion's SQL. The table is `t`."""
    reader = QueryBuilder().register("t", DeltaTable(folder, version=version)).execute(query)
    return arrow_rows(pa.table(reader.read_all()))


@functools.cache
def _duckdb() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    (extension,) = Path(str(files("duckdb_extension_delta"))).rglob("delta.duckdb_extension")
    connection.load_extension(str(extension))
    return connection


def duckdb_delta_rows(folder: Path, query: str = "SELECT * FROM t", version: int | None = None) -> Rows:
    """Through DuckDB's delta extension (Delta Kernel), in DuckDB's SQL. The table is `t`."""
    with _duckdb().cursor() as cursor:
        path = str(folder).replace("'", "''")
        cursor.execute("SET TimeZone = 'UTC'")
        cursor.execute(
            f"ATTACH '{path}' AS t (TYPE delta{'' if version is None else f', VERSION {version}'})"
        )
        try:
            return arrow_rows(cursor.execute(query).to_arrow_table())
        finally:
            cursor.execute("DETACH t")
