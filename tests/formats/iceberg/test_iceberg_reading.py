"""Iceberg tables written here and now by Spark and PyArrow, read through the CLI."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judges.agreement import assert_agree
from judges.iceberg_files import commit, edited_metadata, field, new_file
from support import Lake, assert_same_rows


def test_schema_evolution_at_every_depth(lake, spark):
    spark.sql(
        """CREATE TABLE t (id int, a string, b string, f float, m decimal(4, 1),
             s struct<x: int, y: string, deep: struct<z: int>>, l array<struct<x: int, y: int>>,
             kv map<string, struct<x: float>>) USING iceberg PARTITIONED BY (m)""",
        """INSERT INTO t VALUES (1, 'a', 'b', 0.1, -1.5, (1, 'y', named_struct('z', 7)), array((1, 2), NULL),
             map('k', named_struct('x', 0.1), 'n', NULL)), (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""",
        "ALTER TABLE t ADD COLUMNS (added struct<x: int>, s.deep.w string, l.element.w int, kv.value.w int)",
        "ALTER TABLE t DROP COLUMNS (s.y, s.deep.z, l.element.y)",
        "ALTER TABLE t ADD COLUMN s.y int FIRST",
    )
    spark.python(
        """
        types = jvm.org.apache.iceberg.types.Types
        change = load_table("t").updateSchema().renameColumn("a", "b").renameColumn("b", "a").moveFirst("kv")
        for name in ("id", "s.x", "l.element.x"):
            change.updateColumn(name, types.LongType.get())
        for name in ("f", "kv.value.x"):
            change.updateColumn(name, types.DoubleType.get())
        change.updateColumn("m", types.DecimalType.of(30, 1)).commit()
        """
    )
    spark.sql("""INSERT INTO t (id, f, s, added, a, b, m, l, kv) VALUES
           (5000000000, 0.1, (3, 4, named_struct('w', 'w')), struct(2), NULL, NULL, NULL, NULL, NULL)""")
    first = spark.sql("SELECT snapshot_id FROM lake.t.snapshots WHERE parent_id IS NULL").scalar()
    conditions = ["added.x = 2", "added.x IS NULL", "added IS NULL", "s.x = 1", "s.y IS NULL", "f > 0.1D"]
    conditions += ["id < 5000000000", "m = -1.5", "b = 'a'", "s IS NOT NULL AND s.deep.w IS NULL"]
    assert_agree(
        lake,
        spark,
        [f"SELECT * FROM t VERSION AS OF {first}", "SELECT id, a, b, f, m, s.x, s.y, l, kv, added FROM t"]
        + [f"SELECT id FROM t WHERE {condition}" for condition in conditions[:-1]],
    )
    # These push filters into the scan while it runs, onto widened, constant and missing columns.
    assert_agree(
        lake,
        spark,
        [
            "SELECT id FROM t ORDER BY s.x NULLS FIRST, id LIMIT 1",
            "SELECT id FROM t ORDER BY m DESC NULLS FIRST, id LIMIT 2",
            "SELECT t.id FROM t JOIN VALUES (1L, -1.5), (7L, 2.0) AS v(id, m) ON t.id = v.id AND t.m = v.m",
            "SELECT t.id FROM t JOIN VALUES 2, NULL AS v(x) ON t.added.x <=> v.x",
        ],
    )
    # The struct that the file has is not NULL, although none of its fields is left.
    assert lake.sql(f"SELECT s.deep FROM t WHERE {conditions[-1]}") == [({},)]


def test_a_filter_on_a_struct_that_a_file_lacks(lake, spark):
    spark.sql(
        "CREATE TABLE t USING iceberg AS SELECT 1 AS id",
        "ALTER TABLE t ADD COLUMN s struct<x: int>",
        "INSERT INTO t VALUES (2, struct(2)), (3, struct(3))",
    )
    assert lake.queries(["SELECT id FROM t WHERE s.x = 2", "SELECT count(*) FROM t"]) == [[(2,)], [(3,)]]


def test_defaults_and_the_types_of_version_3(lake, spark):
    spark.sql(
        """CREATE TABLE t USING iceberg PARTITIONED BY (days(d)) TBLPROPERTIES ('format-version' = '3')
           AS SELECT 1 AS id, DATE'2024-02-29' AS d, named_struct('x', 3) AS s"""
    )

    def column(field_id, name, kind, default=None):
        return {"id": field_id, "name": name, "type": kind, "required": False, "initial-default": default}

    with edited_metadata(lake.table_path("t")) as metadata:
        schema = json.loads(json.dumps(metadata["schemas"][0])) | {"schema-id": 1}
        schema["fields"][1]["type"] = "timestamp"
        schema["fields"][2]["type"]["fields"].append(column(5, "y", "int", 7))
        schema["fields"] += [
            column(6, "point", {"type": "struct", "fields": [column(7, "x", "int", 1)]}, {}),
            column(8, "text", "string", "old"),
            column(9, "nothing", "unknown"),
        ]
        metadata["schemas"].append(schema)
        metadata.update({"current-schema-id": 1, "last-column-id": 9})
    row = (1, "2024-02-29T00:00:00.000", {"x": 3, "y": 7}, {"x": 1}, "old", None)
    conditions = ["d = TIMESTAMP_NTZ'2024-02-29 00:00:00'", "s.y = 7", "point.x = 1", "text = 'old'"]
    assert lake.queries([f"SELECT * FROM t WHERE {c}" for c in [*conditions, "text IS NULL"]]) == [
        [row]
    ] * 4 + [[]]


@pytest.mark.parametrize(("kind", "zone"), [("timestamp_ns", None), ("timestamptz_ns", "UTC")])
def test_nanoseconds_are_kept(lake, spark, kind, zone):
    spark.sql("CREATE TABLE t (at bigint) USING iceberg TBLPROPERTIES ('format-version' = '3')")
    folder = lake.table_path("t")
    commit(spark, "t", new_file(folder, {field(1, "at", pa.timestamp("ns", zone)): [1, 2, -1]}))
    with edited_metadata(folder) as metadata:
        metadata["schemas"][0]["fields"][0]["type"] = kind
        # As the first writers of these types left it.
        del metadata["next-row-id"], metadata["snapshots"][0]["first-row-id"]
    moments = [text.removesuffix("Z") for text in lake.sql("SELECT at FROM t ORDER BY at").column()]
    assert moments == ["1969-12-31T23:59:59.999999999"] + [f"1970-01-01T00:00:00.00000000{n}" for n in (1, 2)]


def test_files_without_field_ids_go_by_the_name_mapping(lake, spark):
    source = lake.path / "hive/p=7"
    source.mkdir(parents=True)
    rows = {"s": [{"x": 1, "l": [{"y": 2}]}], "old": ["a"], "extra": [0], "id": [1]}
    pq.write_table(pa.table(rows), source / "f.parquet")
    spark.sql(
        """CREATE TABLE t (id bigint, old string, s struct<l: array<struct<y: bigint>>, x: bigint>, p int)
           USING iceberg PARTITIONED BY (p)""",
        f"CALL system.add_files('lake.t', '`parquet`.`{source.parent}`')",
        "ALTER TABLE t RENAME COLUMN old TO new",
        "ALTER TABLE t RENAME COLUMN s.l.element.y TO z",
    )
    assert lake.sql("SELECT * FROM t WHERE p = 7 AND new = 'a'") == [(1, "a", {"l": [{"z": 2}], "x": 1}, 7)]
    spark.sql("ALTER TABLE t UNSET TBLPROPERTIES ('schema.name-mapping.default')")
    message = lake.fails("SELECT * FROM t")
    assert "f.parquet" in message
    assert "schema.name-mapping.default" in message


def test_odd_names_and_partition_values(lake, spark):
    spark.sql(
        """CREATE TABLE t (`a.b` int, `two words` int, `氏名` string, `🧊` string) USING iceberg
           PARTITIONED BY (`🧊`)""",
        """INSERT INTO t VALUES (1, 1, '一', '@x'), (2, 2, '二', '100%'), (3, 3, '三', 'a b'),
           (4, 4, '四', '氷'), (5, 5, '五', ''), (6, 6, '六', NULL),
           (7, 7, '七', 'null'), (8, 8, '八', '*?[a]')""",
    )
    conditions = [
        "true",
        "`🧊` = ''",
        "`🧊` IS NULL",
        "`🧊` = '100%' OR `🧊` = '氷'",
        "`a.b` = 2 OR `氏名` = '三'",
    ]
    assert_agree(lake, spark, [f"SELECT * FROM t WHERE {condition}" for condition in conditions])


def test_branches_tags_and_times(lake, spark):
    spark.sql(
        "CREATE TABLE t USING iceberg AS SELECT 1 AS id",
        "ALTER TABLE t CREATE TAG first",
        "ALTER TABLE t CREATE BRANCH side",
        "INSERT INTO lake.t.branch_side VALUES (2)",
        "ALTER TABLE t ADD COLUMN later int",
        "INSERT INTO t VALUES (3, 3)",
    )
    (moment, snapshot), _ = spark.sql("SELECT made_current_at, snapshot_id FROM lake.t.history ORDER BY 1")
    sources = [
        "t",
        "t VERSION AS OF 'first'",
        "t VERSION AS OF 'side'",
        "lake.t.branch_side",
        "lake.t.tag_first",
    ]
    sources += [f"t TIMESTAMP AS OF '{moment}'", f"lake.t.snapshot_id_{snapshot}"]
    assert_agree(lake, spark, [f"SELECT * FROM {source}" for source in sources])
    assert "nothing" in lake.fails("SELECT * FROM t VERSION AS OF 'nothing'")
    assert "2001-01-01" in lake.fails("SELECT * FROM t TIMESTAMP AS OF '2001-01-01'")


def test_old_forms_of_metadata_and_every_codec(lake, spark):
    statements = ["CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ('format-version' = '1')"]
    for number, codec in enumerate(["uncompressed", "snappy", "zstd", "gzip"]):
        statements.append(f"ALTER TABLE t SET TBLPROPERTIES ('write.avro.compression-codec' = '{codec}')")
        statements.append(f"INSERT INTO t VALUES ({number}), ({number + 10})")
    spark.sql(
        *statements,
        "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '2', 'write.delete.mode' = 'merge-on-read')",
        "DELETE FROM t WHERE id = 1",
    )
    with edited_metadata(lake.table_path("t")) as metadata:
        for snapshot in metadata["snapshots"]:
            del snapshot["summary"]["operation"]
    assert lake.sql("SELECT id FROM t ORDER BY id").column() == [0, 2, 3, 10, 11, 12, 13]
    spark.sql(
        "ALTER TABLE t SET TBLPROPERTIES ('write.metadata.compression-codec' = 'gzip')", "DELETE FROM t"
    )
    assert list(lake.table_path("t").glob("metadata/*.gz.metadata.json"))
    assert lake.sql("SELECT id FROM t") == []


def test_file_locations_without_a_hint_and_a_copy_elsewhere(lake, spark):
    catalog = "spark.sql.catalog.by_uri"
    spark.configure(
        {
            catalog: "org.apache.iceberg.spark.SparkCatalog",
            f"{catalog}.type": "hadoop",
            f"{catalog}.warehouse": f"file://{lake.path}/other",
        }
    )
    spark.sql(
        """CREATE TABLE by_uri.db.t USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')
           AS SELECT * FROM range(3)""",
        "DELETE FROM by_uri.db.t WHERE id = 1",
    )
    folder = lake.path / "other/db/t"
    (folder / "metadata/version-hint.text").unlink()
    shutil.copytree(folder, lake.path / "a copy")
    assert lake.sql(f"SELECT id FROM iceberg.`file://{folder}`") == [(0,), (2,)]
    shutil.rmtree(folder)
    assert lake.sql("SELECT id FROM iceberg.`a copy`") == [(0,), (2,)]


def test_a_relative_warehouse_is_read_from_another_working_folder(tmp_path):
    Lake(tmp_path / "first", location="sales").sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
    assert_same_rows(Lake(tmp_path / "second", location="../first/sales").sql("SELECT * FROM t"), [(1,)])


@pytest.mark.parametrize("file_format", ["orc", "avro"])
def test_other_file_formats_are_refused(lake, spark, file_format):
    properties = f"TBLPROPERTIES ('write.format.default' = '{file_format}')"
    spark.sql(f"CREATE TABLE t USING iceberg {properties} AS SELECT 1 AS id")
    assert f"{file_format.upper()} format" in lake.fails(
        "SELECT count(*) FROM lake.t.files", "SELECT * FROM t"
    )


def test_an_encrypted_table_is_refused(lake):
    lake.sql("CREATE TABLE t USING iceberg TBLPROPERTIES ('format-version' = '3') AS SELECT 1 AS id")
    with edited_metadata(lake.table_path("t")) as metadata:
        metadata["encryption-keys"] = [{"key-id": "k", "encrypted-key-metadata": "AAAA"}]
    assert "encrypted" in lake.fails("SELECT * FROM t")
