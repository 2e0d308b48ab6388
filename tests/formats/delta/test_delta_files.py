"""Data files and checkpoints of Delta tables in forms that are easy to misread."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from judges.agreement import assert_agree, assert_filters_lose_no_row, files_kept


def log_over_one_file(table, columns, features=(), properties=None, metadata=None):
    """Makes a table of the file f.parquet in it."""
    fields = [
        {"name": n, "type": t, "nullable": True, "metadata": metadata or {}} for n, t in columns.items()
    ]
    protocol = {"minReaderVersion": 1, "minWriterVersion": 2}
    if features:
        protocol = {"minReaderVersion": 3, "minWriterVersion": 7}
        protocol |= {"readerFeatures": features, "writerFeatures": features}
    schema = json.dumps({"type": "struct", "fields": fields})
    described = {"id": "t", "format": {"provider": "parquet", "options": {}}, "partitionColumns": []}
    added = {"path": "f.parquet", "partitionValues": {}, "modificationTime": 0, "dataChange": True}
    actions = [
        {"protocol": protocol},
        {"metaData": {**described, "schemaString": schema, "configuration": properties or {}}},
        {"add": {**added, "size": (table / "f.parquet").stat().st_size}},
    ]
    (table / "_delta_log").mkdir()
    (table / f"_delta_log/{0:020}.json").write_text("\n".join(map(json.dumps, actions)))


@pytest.fixture
def table(lake):
    lake.shortcut_path("t").mkdir(parents=True)
    return lake.shortcut_path("t")


@pytest.mark.parametrize("stored_as", ["INT96", "TIMESTAMP_MICROS"])
def test_days_in_sparks_legacy_calendar(lake, spark, stored_as):
    spark.configure(
        {
            "spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY",
            "spark.sql.parquet.int96RebaseModeInWrite": "LEGACY",
            "spark.sql.parquet.outputTimestampType": stored_as,
        }
    )
    days = "'0001-01-01', '0300-02-28', '0300-03-01', '1500-03-01', '1582-10-04', '1582-10-15', '2024-02-29'"
    rows = f"SELECT date(day) AS day, array(timestamp(day || ' 12:00:00')) AS at FROM VALUES {days} AS v(day)"
    spark.sql(f"CREATE TABLE delta.`Tables/utc` USING delta AS {rows}")
    query = "SELECT string(day), string(at) FROM delta.`Tables/utc`"
    assert_agree(lake, spark, [query, f"{query} WHERE day = '0001-01-01'"])

    spark.configure({"spark.sql.session.timeZone": "Asia/Tokyo"})
    spark.sql(f"CREATE TABLE delta.`Tables/tokyo` USING delta AS {rows}")
    assert lake.sql("SELECT string(min(day)) FROM delta.tokyo").scalar() == "0001-01-01"
    assert "legacy calendar" in lake.fails("SELECT at FROM delta.tokyo")


def test_files_are_skipped_by_typed_statistics_in_a_checkpoint(lake, table):
    typed = {"delta.checkpoint.writeStatsAsJson": "false", "delta.checkpoint.writeStatsAsStruct": "true"}
    for n in range(3):
        row = {"id": n, "s": {"n": n, "d": float("inf")}, "text": str(n), "m": Decimal("1.25") + n}
        row |= {"day": date(2024, 1, 1 + n), "at": datetime(1970, 1, 1, n, 0, 0, n, UTC)}
        write_deltalake(table, pa.Table.from_pylist([row]), mode="append", configuration=typed)
    DeltaTable(table).create_checkpoint()
    (checkpoint,) = table.glob("_delta_log/*.parquet")
    assert "stats" not in pq.read_schema(checkpoint).field("add").type.names

    conditions = ["s.n = 1", "text = '2'", "m > 3", "day = '2024-01-01'", "at > '1970-01-01 02:00:00'"]
    assert (
        files_kept(lake, [f"SELECT * FROM delta.t WHERE {condition}" for condition in conditions]) == [1] * 5
    )
    assert_filters_lose_no_row(lake, "delta.t", [*conditions, "s.d > 0"])


def test_a_bloom_filter_loses_no_zero(lake, table):
    rows = "SELECT range AS id, ['-1', '-0.0', '1'][range % 3 + 1]::double AS d FROM range(300)"
    duckdb.execute(f"COPY ({rows}) TO '{table}/f.parquet'")
    log_over_one_file(table, {"id": "long", "d": "double"})
    assert lake.sql("SELECT count(*) FROM delta.t WHERE d = 0").scalar() == 100


def test_a_variant_without_its_annotation(lake, table):
    seven = {"value": b"\x0c\x07", "metadata": b"\x01\x00\x00"}
    pq.write_table(pa.table({"v": [seven, None]}), table / "f.parquet")
    log_over_one_file(table, {"v": "variant"}, ["variantType"])
    assert lake.sql("SELECT CAST(v AS string) FROM delta.t WHERE v IS NOT NULL") == [("7",)]


def test_columns_that_are_mapped_without_the_protocol_for_it(lake, table):
    pq.write_table(pa.table({"col-1": [7]}), table / "f.parquet")
    mapped = {"delta.columnMapping.id": 1, "delta.columnMapping.physicalName": "col-1"}
    log_over_one_file(table, {"id": "long"}, properties={"delta.columnMapping.mode": "name"}, metadata=mapped)
    assert lake.sql("SELECT id FROM delta.t") == [(7,)]


def test_char_columns_are_padded_and_compared_as_in_spark(lake, spark, table):
    spark.sql(
        "CREATE TABLE delta.`Tables/c` (c char(3), wide char(5), v varchar(3), s struct<c: char(3)>, "
        "m map<string, array<char(2)>>) USING delta",
        "INSERT INTO delta.`Tables/c` VALUES ('a', 'a', 'a', struct('a'), map('k', array('a', NULL))), "
        "('氷', 'b', '氷 ', NULL, NULL), "
        "('abc', 'abc d', '', struct(''), map()), (NULL, NULL, NULL, NULL, NULL)",
    )
    pq.write_table(pa.table({"code": ["a", "long", None]}), table / "f.parquet")
    log_over_one_file(table, {"code": "string"}, metadata={"__CHAR_VARCHAR_TYPE_STRING": "char(3)"})
    tests = (
        "c = 'a', 'a     ' = c, c <> '氷', c <=> 'a', c < 'a ', c >= concat('a', ''), "
        "c IN ('a', 'abc   '), c NOT IN ('氷', NULL), c = wide, c > wide, c = v, v = 'a ', c IN (v, 'a'), s.c = 'a', "
        "lower(c) = 'a', CAST(c AS string) = 'a', c LIKE 'a', CASE c WHEN 'a' THEN 1 END, length(c)"
    )
    source = "delta.`Tables/c`"
    queries = [
        f"SELECT *, {tests} FROM {source}",
        f"SELECT x = 'a', y = 'a' FROM (SELECT c AS x, coalesce(c, c) AS y FROM {source})",
        f"WITH w AS (SELECT c FROM {source} GROUP BY c HAVING c = 'a') SELECT * FROM w WHERE c = 'a'",
        f"SELECT min(c) = 'a' FROM {source}",
        f"SELECT l.c FROM {source} l JOIN {source} r ON l.c = r.wide",
        "SELECT code, code = 'a' FROM delta.`Tables/t`",
    ]
    for query, ours, theirs in zip(queries, lake.queries(queries), spark.queries(queries), strict=True):
        assert sorted(ours, key=str) == sorted(theirs, key=str), query
    assert lake.sql(
        f"CREATE TABLE copy USING iceberg AS SELECT c FROM {source}", "SELECT * FROM copy WHERE c = 'a  '"
    ) == [("a  ",)]
