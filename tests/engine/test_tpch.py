"""The 22 TPC-H queries on Iceberg tables. DuckDB's tpch extension gives the data, the text and the answers."""

import re
from decimal import Decimal
from importlib.resources import files
from pathlib import Path

import duckdb
import pytest

from support.rows import plain

SCALE = 0.05
TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]


def in_sparks_spelling(query):
    """With the date literals and intervals of the specification, which DuckDB's text has worked out."""
    query = re.sub(r"CAST\(('[\d-]+') AS date\)", r"DATE \1", query.strip().rstrip(";"))
    return (
        query.replace("DATE '1998-09-02'", "DATE '1998-12-01' - INTERVAL '90' DAY")
        .replace("DATE '1995-01-01'", "DATE '1994-01-01' + INTERVAL '1' YEAR")
        .replace("DATE '1993-10-01'", "DATE '1993-07-01' + INTERVAL '3' MONTH")
    )


def expected_value(value):
    """DuckDB's quotients and averages are doubles. Spark's are decimals with at least six places."""
    if isinstance(value, float):
        return pytest.approx(value, abs=1e-6, rel=0)
    return float(value) if isinstance(value, Decimal) else plain(value)


@pytest.fixture(scope="module")
def tpch(module_lake):
    (extension,) = Path(str(files("duckdb_extension_tpch"))).rglob("tpch.duckdb_extension")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.load_extension(str(extension))
        connection.execute(f"CALL dbgen(sf = {SCALE})")
        for table in TABLES:
            connection.table(table).to_parquet(str(module_lake.path / f"{table}.parquet"))
        module_lake.queries(
            [
                f"CREATE TABLE {table} USING iceberg AS SELECT * FROM parquet.`{table}.parquet`"
                for table in TABLES
            ]
        )
        yield connection


@pytest.mark.parametrize("number", range(1, 23))
def test_query_gives_the_right_answer(module_lake, tpch, number):
    (query,) = tpch.execute("SELECT query FROM tpch_queries() WHERE query_nr = ?", [number]).fetchone()
    expected = [tuple(map(expected_value, row)) for row in tpch.execute(query).fetchall()]
    assert expected
    assert None not in expected[0]
    rows = module_lake.sql(in_sparks_spelling(query))
    assert [tuple(float(v) if isinstance(v, Decimal) else v for v in row) for row in rows] == expected
