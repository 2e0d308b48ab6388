"""The tables of TPC-DS, from the generator in DuckDB's extension."""

from pathlib import Path

import duckdb

from support.lake import ROOT


def _generated(scale: float) -> duckdb.DuckDBPyConnection:
    (extension,) = (ROOT / ".deps/tpcds/").rglob("tpcds.duckdb_extension")
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.load_extension(str(extension))
    connection.execute("SET enable_progress_bar = false")
    connection.execute(f"CALL dsdgen(sf = {scale})")
    # Spark's queries have the name of version 1.4 of the specification.
    connection.execute("ALTER TABLE customer RENAME c_last_review_date_sk TO c_last_review_date")
    return connection


def _columns(connection: duckdb.DuckDBPyConnection) -> dict[str, dict[str, str]]:
    tables: dict[str, dict[str, str]] = {}
    query = (
        "SELECT table_name, column_name, data_type FROM information_schema.columns ORDER BY ordinal_position"
    )
    for table, name, kind in connection.execute(query).fetchall():
        kind = "VARCHAR" if name == "c_last_review_date" else kind
        tables.setdefault(table, {})[name] = {"BIGINT": "INT", "VARCHAR": "STRING"}.get(kind, kind)
    return tables


def definitions() -> dict[str, str]:
    """The columns of each table, as in CREATE TABLE."""
    with _generated(0) as connection:
        return {
            table: ", ".join(map(" ".join, columns.items()))
            for table, columns in _columns(connection).items()
        }


def write_parquet(folder: Path, scale: float) -> list[str]:
    """Writes NAME.parquet for each table, and gives the names."""
    with _generated(scale) as connection:
        tables = _columns(connection)
        for table, columns in tables.items():
            items = ", ".join(f"CAST({name} AS {kind}) AS {name}" for name, kind in columns.items())
            connection.sql(f"SELECT {items} FROM {table}").to_parquet(str(folder / f"{table}.parquet"))
    return list(tables)
