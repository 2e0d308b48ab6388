"""Variants in Delta and Iceberg tables and their shortcuts. Spark reads what Sandur wrote, and the reverse."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import assert_same_rows
from support.reverse import SHORTCUT, SYNC, copies_of

# Most rows have the same fields, so that a writer that shreds has some to take and some to leave.
ROWS = """
    SELECT id, v, named_struct('v', v) AS s, array(v, NULL) AS a, map('k', v) AS m FROM (
      SELECT id, CASE id WHEN 0 THEN NULL WHEN 1 THEN parse_json('null') WHEN 2 THEN to_variant_object(map('n', 1.5F))
        WHEN 3 THEN parse_json('{"n": "text", "rare": [1, {"x": null}], "list": 7}')
        ELSE to_variant_object(named_struct('n', id, 'price', id * 1.25, 'day', date_from_unix_date(int(id)),
          'at', timestamp_seconds(id), 'bytes', X'00FF', 'list', array(id, NULL), 'inner', named_struct('ok', true)))
      END AS v FROM range(0, 12, 1, 1))
"""
# Iceberg's own Spark reader takes no variant in a list or a map.
FLAT = f"SELECT id, v, s FROM ({ROWS})"
SHOWN = "SELECT id, to_json(struct(*)), schema_of_variant(v), v IS NULL FROM {}"
VERSION_3 = "'format-version' = '3'"


def changes(rows):
    return [
        f"INSERT INTO t SELECT * FROM ({rows}) WHERE id = 4",
        "UPDATE t SET v = v:list WHERE id IN (3, 5)",
        "DELETE FROM t WHERE try_variant_get(v, '$.n', 'int') = 6",
        f"MERGE INTO t USING ({rows}) u ON t.id = u.id + 1 AND t.id > 9 WHEN MATCHED THEN UPDATE SET v = u.v "
        "WHEN NOT MATCHED AND u.id < 3 THEN INSERT *",
    ]


def assert_shows(expected, *readers):
    for engine, table in readers:
        assert_same_rows(engine.sql(SHOWN.format(table)), expected, f"{type(engine).__name__}, {table}")


def is_shredded(folder):
    return any("typed_value" in str(pq.read_metadata(file).schema) for file in folder.rglob("*.parquet"))


def test_a_delta_table_and_its_shortcut(delta_lake, delta_spark, spark, long):
    properties = "'delta.enableDeletionVectors' = true, 'delta.enableChangeDataFeed' = true"
    feed = "(SELECT id, v, _change_type FROM table_changes('delta.`{}`', 2, 3))".format(
        delta_lake.path / "Tables/t"
    )
    delta_lake.sql(
        f"CREATE TABLE t TBLPROPERTIES ({properties}, 'delta.checkpointInterval' = 3) AS {FLAT}",
        *changes(FLAT),
        SHORTCUT,
    )
    ours, our_feed = delta_lake.queries([SHOWN.format("t"), SHOWN.format(feed)])
    assert (len(ours), len(our_feed)) == (15, 5)
    assert_shows(ours, (spark, "t"), (delta_lake, "iceberg.t"))
    if long:
        assert_shows(ours, (delta_spark, "delta.`Tables/t`"))
        assert_shows(our_feed, (delta_spark, feed))
    assert not copies_of(delta_lake.table_path("t"))


def test_an_iceberg_table_and_its_shortcut(lake, spark, delta_spark, long):
    lake.sql(
        f"CREATE TABLE t TBLPROPERTIES ({VERSION_3}, 'write.delete.mode' = 'merge-on-read') AS {FLAT}",
        *changes(FLAT),
        SHORTCUT,
    )
    ours = lake.sql(SHOWN.format("t"))
    assert len(ours) == 15
    assert_shows(ours, (delta_spark, "delta.`Tables/t`"), (lake, "delta.t"))
    if long:
        assert_shows(ours, (spark, "t"))
        lake.run("shortcut", "verify", "--all-versions")


def test_imports_defaults_and_files_without_the_annotation(delta_lake):
    folder = delta_lake.path
    (folder / "a.json").write_text('{"v": {"a": [1, 2.5]}}\n{"v": "7"}\n{"v": 7}\n{"v": null}\n')
    (folder / "b.csv").write_text('id,v\n1,"{""b"": true}"\n2,8\n')
    (folder / "c.csv").write_text("id,v\n1,8 9\n")
    # As Spark 4.0 writes it.
    told = json.dumps({"type": "struct", "fields": [{"name": "v", "type": "variant", "nullable": True}]})
    rows = pa.table({"v": [{"value": b"\x0c\x09", "metadata": b"\x01\x00\x00"}]})
    rows = rows.replace_schema_metadata({"org.apache.spark.sql.parquet.row.metadata": told})
    pq.write_table(rows, folder / "d.parquet")

    delta_lake.sql("CREATE TABLE t (id int, v variant) USING parquet")
    for name, status in ("a.json", 0), ("b.csv", 0), ("c.csv", 1), ("d.parquet", 0):
        delta_lake.run("import", folder / name, "--table", "t", "--mode", "append", status=status)
    shown = delta_lake.sql(
        "ALTER TABLE t ADD COLUMN w variant DEFAULT parse_json('[1]')", "SELECT to_json(v), to_json(w) FROM t"
    )
    texts = ['{"a":[1,2.5]}', '"7"', "7", None, '{"b":true}', "8", "9"]
    assert_same_rows(shown, [(text, "[1]") for text in texts])


@pytest.mark.sanitized
def test_sparks_shredded_delta_table(delta_lake, recorded_delta_spark):
    spark = recorded_delta_spark
    spark.sql(
        "SET spark.sql.variant.writeShredding.enabled = true",
        "SET spark.sql.variant.inferShreddingSchema = true",
        f"CREATE TABLE t TBLPROPERTIES ('delta.enableVariantShredding' = true) AS {ROWS}",
    )
    spark.copy_tables(delta_lake.path)
    assert is_shredded(delta_lake.path)
    assert_shows(spark.sql(SHOWN.format("t")), (delta_lake, "t"))
    ours = delta_lake.sql(*changes(ROWS), "OPTIMIZE t", SHOWN.format("t"))
    assert_same_rows(ours, spark.sql(*changes(ROWS), SHOWN.format("t")))


@pytest.mark.long
def test_sparks_shredded_iceberg_table_and_its_shortcut(lake, spark, delta_spark):
    spark.sql(f"CREATE TABLE t TBLPROPERTIES ({VERSION_3}, 'write.parquet.shred-variants' = true) AS {FLAT}")
    assert is_shredded(lake.path)
    lake.sql(SHORTCUT)
    assert_shows(spark.sql(SHOWN.format("t")), (lake, "t"), (delta_spark, "delta.`Tables/t`"))
    assert_shows(lake.sql(*changes(FLAT), "OPTIMIZE t", SHOWN.format("t")), (spark, "t"))


@pytest.mark.long
@pytest.mark.parametrize("shredded", ["true", "false"])
@pytest.mark.parametrize("annotated", ["true", "false"])
def test_the_shortcut_of_sparks_delta_table(delta_lake, delta_spark, spark, shredded, annotated):
    delta_spark.sql(
        f"SET spark.sql.parquet.variant.annotateLogicalType.enabled = {annotated}",
        f"SET spark.sql.variant.writeShredding.enabled = {shredded}",
        f"SET spark.sql.variant.inferShreddingSchema = {shredded}",
        f"CREATE TABLE t TBLPROPERTIES ('delta.enableVariantShredding' = {shredded}) AS {FLAT}",
    )
    delta_lake.sql(SHORTCUT)
    assert_shows(
        delta_spark.sql(SHOWN.format("t")), (delta_lake, "t"), (spark, "t"), (delta_lake, "iceberg.t")
    )


@pytest.mark.long
def test_nested_variants_in_files_and_added_columns(delta_lake, delta_spark):
    delta_lake.sql(
        f"INSERT OVERWRITE DIRECTORY 'Files/ours' USING parquet {ROWS}",
        "CREATE TABLE t (id bigint)",
        SHORTCUT,
        "ALTER TABLE t ADD COLUMNS (v variant, s struct<v: variant>, a array<variant>, m map<string, variant>)",
        f"INSERT INTO t {ROWS}",
        SYNC,
    )
    delta_spark.sql(f"INSERT OVERWRITE DIRECTORY '{delta_lake.path}/Files/theirs' USING parquet {ROWS}")
    assert_shows(
        delta_spark.sql(SHOWN.format(f"({ROWS})")),
        (delta_spark, "delta.`Tables/t`"),
        (delta_lake, "iceberg.t"),
        (delta_spark, "parquet.`Files/ours`"),
        (delta_lake, "parquet.`Files/ours`"),
        (delta_lake, "parquet.`Files/theirs`"),
    )
