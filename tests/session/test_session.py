"""What a session adds around tables: views, settings, EXPLAIN, time travel and plain Parquet files."""

import re

import pyarrow as pa
import pyarrow.parquet as pq

from support import assert_same_rows


def test_a_view_follows_its_table_and_ends_with_the_session(lake, spark):
    script = [
        "CREATE TABLE {t} (a int) USING iceberg",
        "CREATE TEMPORARY VIEW v (b) AS SELECT * FROM {t}",
        "CREATE OR REPLACE TEMP VIEW w AS SELECT b + 1 AS c FROM v",
        "ALTER TABLE {t} ADD COLUMN z int FIRST",
        "INSERT INTO {t} VALUES (0, 1), (0, 2)",
        "SELECT * FROM v JOIN w ON b = c",
    ]
    rows = lake.sql(*(line.format(t="ours") for line in script))
    assert (
        rows.dicts() == spark.sql(*(line.format(t="theirs") for line in script)).dicts() == [{"b": 2, "c": 2}]
    )
    assert "not found" in lake.fails("SELECT * FROM v")
    view = "CREATE TEMP VIEW v AS SELECT 1"
    assert "exists already" in lake.fails(view, view)
    assert "not found" in lake.fails(view, "DROP VIEW v", "SELECT * FROM v")
    assert "refers to itself" in lake.fails(view, "CREATE OR REPLACE TEMP VIEW v AS SELECT * FROM v")


def test_set_changes_the_time_zone_and_reset_brings_it_back(lake):
    epoch = "SELECT string(timestamp_seconds(0))"
    results = lake.queries(["SET spark.sql.session.timeZone = Asia/Tokyo", epoch, "RESET", epoch])
    assert results == [
        [("spark.sql.session.timeZone", "Asia/Tokyo")],
        [("1970-01-01 09:00:00",)],
        [],
        [("1970-01-01 00:00:00",)],
    ]
    assert "Mars/Olympus" in lake.fails("SET TIME ZONE 'Mars/Olympus'")


def test_a_setting_that_would_change_answers_is_refused(lake):
    assert "spark.sql.caseSensitive=true is not supported" in lake.fails("SET spark.sql.caseSensitive = true")
    assert "is not supported" in lake.fails("SET spark.sql.legacy.collationAwareHashFunctions = true")


def test_a_wrong_or_late_setting_is_named(lake):
    assert (
        "spark.sandur.memoryLimit"
        in lake.run("sql", "-e", "SELECT 1", "--conf=spark.sandur.memoryLimit=much", status=1).stderr
    )
    assert (
        "--conf"
        in lake.run("sql", "-e", "SET spark.sql.catalog.c.hadoop.fs.s3a.endpoint = x", status=1).stderr
    )


def test_explain_counts_the_files_kept_and_skipped(lake):
    lake.sql(
        "CREATE TABLE t USING iceberg PARTITIONED BY (truncate(10, id)) AS SELECT id, -id AS n FROM range(100)"
    )
    kept = {"id = 15": 1, "n > -25": 3, "id IN (1, 99) OR n = -50": 3, "id < 0": 0, "id % 2 = 0": 10}
    plans = lake.queries([f"EXPLAIN SELECT * FROM t WHERE {condition}" for condition in kept])
    for plan, count in zip(plans, kept.values(), strict=True):
        assert re.findall(r"Files (?:kept|skipped): (\d+)", plan.scalar()) == [str(count), str(10 - count)]


def test_time_travel_shows_the_schema_of_its_day(lake, spark):
    lake.sql(
        "CREATE TABLE t (a int) USING iceberg",
        "INSERT INTO t VALUES (1)",
        "ALTER TABLE t RENAME COLUMN a TO b",
        "INSERT INTO t VALUES (2)",
    )
    first, at, millis = lake.sql(
        "SELECT snapshot_id, string(committed_at), unix_millis(committed_at) FROM t.snapshots ORDER BY 3"
    )[0]
    queries = [
        f"SELECT * FROM t VERSION AS OF {first}",
        f"SELECT * FROM t FOR SYSTEM_VERSION AS OF '{first}'",
        f"SELECT * FROM t TIMESTAMP AS OF '{at}'",
        f"SELECT * FROM t FOR SYSTEM_TIME AS OF timestamp_millis({millis})",
        f"SELECT * FROM lake.t.snapshot_id_{first}",
        f"SELECT * FROM lake.t.at_timestamp_{millis}",
    ]
    for rows in [*lake.queries(queries), *spark.queries(queries)]:
        assert rows.dicts() == [{"a": 1}]
    assert "no snapshot 7" in lake.fails("SELECT * FROM t VERSION AS OF 7")
    assert "no snapshot as old as" in lake.fails(
        f"SELECT * FROM t TIMESTAMP AS OF timestamp_millis({millis - 1})"
    )


def test_a_folder_of_parquet_files_reads_as_in_spark(lake, spark):
    for index, folder in enumerate(
        ["y=2023/city=a%2Fb", "y=2024/city=__HIVE_DEFAULT_PARTITION__", "y=2024/city=氷"]
    ):
        path = lake.path / "Files/raw" / folder
        path.mkdir(parents=True)
        pq.write_table(pa.table({"id": [index], "tags": [["x", None]]}), path / "part.parquet")
    (lake.path / "Files/raw/_SUCCESS").touch()
    for query in ["SELECT * FROM parquet.`Files/raw`", "SELECT id FROM parquet.`Files/raw` WHERE y > 2023"]:
        ours, theirs = lake.sql(query), spark.sql(query)
        assert ours.columns == theirs.columns
        assert_same_rows(ours, theirs)
    assert "no file found" in lake.fails("SELECT * FROM parquet.`Files/nothing`")


def test_the_values_of_folders_have_sparks_types(lake, spark):
    pairs = {
        "wide": ("12345678901234567891", "1"),
        "exponent": ("1e5", "1.5E3"),
        "long_and_real": ("9007199254740993", "0.5"),
        "wide_and_real": ("12345678901234567891", "0.5"),
        "real": ("1", "1.50"),
        "signed": ("+5", "-007"),
        "special": ("NaN", "12d"),
        "word": ("nan", "1"),
        "dated": ("2024-01-31", "1"),
    }
    for index in range(2):
        folder = lake.path.joinpath("Files/raw", *(f"{key}={pair[index]}" for key, pair in pairs.items()))
        folder.mkdir(parents=True)
        pq.write_table(pa.table({"id": [index], f"only{index}": [{"a": index}]}), folder / "part.parquet")
    cells = ", ".join(f"string({key}), typeof({key})" for key in pairs)
    query = f"SELECT id, {cells} FROM parquet.`Files/raw`"
    assert_same_rows(lake.sql(query), spark.sql(query))
    settings = [
        "SET spark.sql.sources.partitionColumnTypeInference.enabled = false",
        "SET spark.sql.parquet.mergeSchema = true",
    ]
    query = f"SELECT only0.a, only1.a, {cells} FROM parquet.`Files/raw`"
    assert_same_rows(lake.sql(*settings, query), spark.sql(*settings, query))
