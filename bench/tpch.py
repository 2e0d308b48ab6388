"""TPC-H: its files, its tables and its queries."""

import functools
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import engines
from .folders import cached
from .measure import sandur

TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]
QUICK_SCALE = 0.02
SAME_LINE = "t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber"


def source(scale: float) -> Path:
    """A folder with a Parquet file for each table."""
    generator = Path(sys.executable).with_name("tpchgen-cli")
    return cached(
        f"tpch-{scale:g}-source",
        lambda folder: subprocess.run([generator, "parquet", f"-s={scale}", f"-o={folder}"], check=True),
    )


def load_statement(table: str, scale: float, properties: str = "") -> str:
    options = f"TBLPROPERTIES ({properties})" if properties else ""
    rows = f"SELECT * FROM parquet.`{source(scale) / table}.parquet`"
    return f"CREATE TABLE tpch.{table} USING iceberg {options} AS {rows}"


def load(lakehouse: Path, scale: float, tables: list[str], properties: str = "") -> None:
    """As Iceberg tables in the namespace `tpch`."""
    statements = ["CREATE NAMESPACE tpch", *(load_statement(table, scale, properties) for table in tables)]
    sandur(lakehouse, "sql", "-e", ";".join(statements))


def lakehouse(scale: float) -> Path:
    """All the tables, and their shortcuts."""

    def generate(folder: Path) -> None:
        load(folder, scale, TABLES)
        sandur(folder, "shortcut", "create", "tpch")

    return cached(f"tpch-{scale:g}", generate)


def into_page_cache(folder: Path) -> None:
    for path in folder.rglob("*.parquet"):
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def iceberg_folder(lakehouse: Path, table: str = "lineitem") -> Path:
    return lakehouse / "Files/iceberg/tpch" / table


@functools.cache
def queries(scale: float) -> dict[int, str]:
    """In the text of DuckDB's tpch extension, which every engine here takes. Query 11 depends on the scale."""
    rows = engines.duckdb("tpch").execute("SELECT query_nr, query FROM tpch_queries()").fetchall()
    return {n: text.strip().rstrip(";").replace("0.0001000000", f"{0.0001 / scale:.10f}") for n, text in rows}


@functools.cache
def answers(scale: float) -> Any:
    """DuckDB's rows for each query, from the generated files."""

    def compute() -> object:
        with engines.duckdb().cursor() as cursor:
            for table in TABLES:
                cursor.execute(f"CREATE TEMPORARY VIEW {table} AS FROM '{source(scale) / table}.parquet'")
            return {number: cursor.execute(query).fetchall() for number, query in queries(scale).items()}

    return _remembered(f"tpch-{scale:g}-answers", compute)


def checksum(table_function: str) -> tuple[int, int]:
    """Of lineitem's rows in any order, as DuckDB and its extensions read them."""
    query = f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {table_function}"
    count, total = engines.duckdb("avro", "iceberg", "delta").execute(query).fetchone()
    return count, total


def changes(scale: float) -> Path:
    """A Parquet file with 1% as many rows as lineitem, from all over it. A fifth of them have new keys."""
    rows = f"""
        SELECT * REPLACE ((l_quantity + 1)::decimal(15, 2) AS l_quantity, 'changed' AS l_comment,
                          l_linenumber + (l_partkey % 5 = 0)::int * 10 AS l_linenumber)
        FROM '{source(scale)}/lineitem.parquet' WHERE hash(l_orderkey, l_linenumber) % 100 = 0"""
    folder = cached(
        f"tpch-{scale:g}-changes", lambda to: engines.duckdb().sql(rows).to_parquet(f"{to}/rows.parquet")
    )
    return folder / "rows.parquet"


def merge_statement(table: str, scale: float) -> str:
    actions = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
    return f"MERGE INTO {table} t USING parquet.`{changes(scale)}` s ON {SAME_LINE} {actions}"


def merged_checksum(scale: float) -> Any:
    """What the merge should leave."""
    old, new = f"'{source(scale)}/lineitem.parquet'", f"'{changes(scale)}'"
    rows = f"(FROM {old} t ANTI JOIN {new} s ON {SAME_LINE} UNION ALL FROM {new})"
    return _remembered(f"tpch-{scale:g}-merged", lambda: checksum(rows))


def _remembered(name: str, compute: Callable[[], object]) -> Any:
    folder = cached(name, lambda to: (to / "value").write_bytes(pickle.dumps(compute())))
    return pickle.loads((folder / "value").read_bytes())
