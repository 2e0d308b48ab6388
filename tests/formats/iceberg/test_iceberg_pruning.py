"""Filters skip files, and never a matching row, whoever of Sandur and Spark wrote the manifests."""

import os
import re

import pytest

from judges.agreement import assert_agree, assert_filters_lose_no_row, files_kept
from judges.readers import pyiceberg_rows, pyiceberg_table
from support import assert_same_rows

COLUMNS = """id int, n bigint, s string, bin binary, day date, ts timestamp, ntz timestamp_ntz,
             m decimal(5, 2), whole decimal(9, 0), small decimal(38, 38), d double, flag boolean"""
LONG = "x" * 15 + "\U0010ffff" * 2
ROWS = f"""
  (1, -1, '', X'', DATE'1969-12-31', TIMESTAMP'1969-12-31 23:59:59.999999',
   TIMESTAMP_NTZ'1900-01-01 00:00:00', -5.00, -999999999, 0.8, double('NaN'), true),
  (2, 0, '氷河期', X'FFFFFF', DATE'1970-01-01', TIMESTAMP'1970-01-01 00:00:00',
   TIMESTAMP_NTZ'2024-02-29 12:00:00', 1.28, 128, -0.8, -0.0D, false),
  (3, 9223372036854775807, '{LONG}', X'0001', DATE'2024-02-29', TIMESTAMP'2024-02-29 23:30:00',
   TIMESTAMP_NTZ'2024-03-01 00:00:00', 999.99, 0, 0, 1.5D, true),
  (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"""
CONDITIONS = [
    *("n = -1", "n < 0", "n >= 0", "n IN (0, 9223372036854775807)", "n IS NULL", "n != 0", "NOT (n > -1)"),
    *("s = ''", "s LIKE '氷%'", "s > '氷河'", f"s = '{LONG}'", "bin >= X'FFFF'", "bin = X'0001'"),
    *("day < DATE'1970-01-01'", "day = '2024-02-29'", "ts < TIMESTAMP'1970-01-01 00:00:00'"),
    *(
        "ts >= '2024-02-29 23:30:00'",
        "ntz <= TIMESTAMP_NTZ'1900-01-01 00:00:00'",
        "ntz > '2024-02-29 23:00:00'",
    ),
    *("m = -5.00", "m > -5.01", "m = 1.28", "whole = 128", "whole > -1", "small = 0.8", "small > 0.7"),
    *("d > 2", "d = 1.5", "d = double('NaN')", "flag", "NOT flag", "n IS NULL OR m < 0"),
]
SPECS = {
    "none": "",
    "identity": "PARTITIONED BY (n, s, day, ts, ntz, m, whole, small, d, flag)",
    "bucket": "PARTITIONED BY ({})".format(
        ", ".join(f"bucket(7, {c})" for c in ["n", "s", "bin", "day", "ts", "m"])
    ),
    "truncate": "PARTITIONED BY (truncate(10, n), truncate(2, s), truncate(2, bin), truncate(50, m))",
    "fine times": "PARTITIONED BY (days(day), hours(ts), days(ntz))",
    "coarse times": "PARTITIONED BY (years(day), months(ts), years(ntz))",
}


@pytest.mark.parametrize("spec", SPECS)
def test_both_writers_agree_on_partitions_and_bounds(lake, spark, spec):
    for name, writer in (("ours", lake), ("theirs", spark)):
        writer.sql(
            f"CREATE TABLE {name} ({COLUMNS}) USING iceberg {SPECS[spec]}",
            f"INSERT INTO {name} VALUES {ROWS}",
        )
    assert_filters_lose_no_row(lake, "ours", CONDITIONS)
    assert_filters_lose_no_row(lake, "theirs", CONDITIONS)

    # Spark itself skips a file whose only match is NaN, although it orders NaN above every number.
    numbered = [(number, c) for number, c in enumerate(CONDITIONS) if c != "d > 2"]
    filtered = " UNION ALL ".join(f"SELECT {number}, id FROM ours WHERE {c}" for number, c in numbered)
    assert_agree(lake, spark, ["SELECT * FROM theirs", "SELECT * FROM ours", filtered])
    assert_same_rows(pyiceberg_rows(lake.table_path("ours")), lake.sql("SELECT * FROM ours"))
    if spec != "none":
        assert_same_rows(
            *spark.queries([f"SELECT partition FROM lake.{name}.files" for name in ("ours", "theirs")])
        )


def test_pyiceberg_prunes_by_our_manifests(lake):
    lake.sql(f"CREATE TABLE t ({COLUMNS}) USING iceberg {SPECS['bucket']}", f"INSERT INTO t VALUES {ROWS}")
    table = pyiceberg_table(lake.table_path("t"))
    for condition, expected in {"n = -1": 1, "s = '氷河期'": 2, "m > 2.00": 3, "day IS NULL": 4}.items():
        assert len(list(table.scan(condition).plan_files())) == 1, condition
        assert table.scan(condition).to_arrow()["id"].to_pylist() == [expected]


@pytest.fixture
def days(spark):
    """Thirty files, one for each day and each hundred ids, in three manifests."""
    spark.sql(
        "CREATE TABLE t (id bigint, day date, s struct<x: bigint>) USING iceberg PARTITIONED BY (day)",
        *(
            f"""INSERT INTO t SELECT id, date_add(DATE'2024-01-01', int(id / 100)), named_struct('x', id)
                FROM range({start}, {start + 1000})"""
            for start in (0, 1000, 2000)
        ),
    )


@pytest.mark.usefixtures("days")
def test_files_are_skipped_by_partition_and_bounds(lake):
    expected = {
        "true": 30,
        "day = DATE'2024-01-05'": 1,
        "day >= '2024-01-29'": 2,
        "id BETWEEN 150 AND 350": 3,
        "id IN (1, 2999) OR day = '2024-01-10'": 3,
        "s.x = 777": 1,
        "id IS NULL": 0,
    }
    kept = files_kept(lake, [f"SELECT * FROM t WHERE {condition}" for condition in expected])
    assert dict(zip(expected, kept, strict=True)) == expected


@pytest.mark.usefixtures("days")
def test_skipped_manifests_and_files_are_not_opened(lake):
    manifests = lake.sql(
        "SELECT path FROM lake.t.manifests WHERE partition_summaries[0].lower_bound != '2024-01-01'"
    )
    files = [
        file for file in lake.table_path("t").rglob("*.parquet") if not re.search("01-0[23]/", str(file))
    ]
    assert (len(manifests), len(files)) == (2, 28)
    for file in files:
        file.unlink()
    keys = "SELECT id * 100 + 150 AS k FROM range(2)"
    assert lake.sql(f"SELECT count(*) FROM t JOIN ({keys}) ON id = k").scalar() == 2
    for path in manifests.column():
        os.remove(path)
    assert lake.sql("SELECT count(*) FROM t WHERE day = '2024-01-02'").scalar() == 100


def test_evolved_specs(lake, spark):
    insert = "INSERT INTO t SELECT id, TIMESTAMP'2023-12-31 22:00:00' + id * INTERVAL 1 HOUR FROM range(4)"
    spark.sql(
        "CREATE TABLE t (id bigint, ts timestamp) USING iceberg TBLPROPERTIES ('format-version' = '1')",
        "ALTER TABLE t ADD PARTITION FIELD days(ts)",
        insert,
        "ALTER TABLE t REPLACE PARTITION FIELD ts_day WITH bucket(2, id)",
        insert,
        "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '2')",
        "ALTER TABLE t ADD PARTITION FIELD hours(ts)",
        insert,
    )
    assert_filters_lose_no_row(lake, "t", ["ts >= '2024-01-01'", "ts IS NOT NULL", "id = 1"])
    assert_agree(
        lake, spark, ["SELECT * FROM t", "SELECT partition, spec_id, record_count FROM lake.t.files"]
    )
