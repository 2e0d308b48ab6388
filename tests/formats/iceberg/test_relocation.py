"""An Iceberg table that was moved, copied or reached through a link takes writes, and other engines follow."""

import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog.rest import RestCatalog

from judges import Spark
from judges.readers import pyiceberg_rows
from judges.twins import metadata_of, snapshots_of
from support import Lake, assert_same_rows, fingerprint
from support.connect import serve
from support.files import age

EVERYTHING = "CALL system.maintain(older_than => timestamp'2999-01-01')"
TABLES = ["v1", "v2", "v3", "upgraded"]


def folder_of(lake, table):
    return lake.warehouse / "lake" / table


def fill(engine):
    """Each format version, with its kind of deletes and a tag."""
    statements = []
    for name, version in zip(TABLES, (1, 2, 3, 2), strict=True):
        mode = "merge-on-read" if version > 1 else "copy-on-write"
        statements += [
            f"CREATE TABLE {name} (id int, k int) USING iceberg PARTITIONED BY (k) "
            f"TBLPROPERTIES ('format-version' = {version}, 'write.delete.mode' = '{mode}')",
            f"INSERT INTO {name} VALUES (1, 0), (2, 0), (3, 0), (4, 1), (5, 1)",
            f"ALTER TABLE {name} CREATE TAG whole",
            f"DELETE FROM {name} WHERE id IN (1, 4)",
        ]
    engine.sql(
        *statements,
        "ALTER TABLE upgraded SET TBLPROPERTIES ('format-version' = 3)",
        "INSERT INTO upgraded VALUES (0, 2)",
        "DELETE FROM upgraded WHERE id = 0",
    )


@pytest.mark.parametrize("writer", ["lake", "spark"])
def test_a_copy_takes_writes_and_never_touches_the_original(request, lake, spark_socket, tmp_path, writer):
    fill(request.getfixturevalue(writer))
    lineage = "SELECT id, _row_id, _last_updated_sequence_number FROM lake.{} WHERE id < 6 ORDER BY id"
    row_ids = lake.queries([lineage.format("v3"), lineage.format("upgraded")])
    copy = Lake(shutil.copytree(lake.path, tmp_path / "other/copy"))
    before = lake.fingerprint()
    copy.sql(*(f"INSERT INTO lake.{name} VALUES (6, 1)" for name in TABLES))
    for name in TABLES:
        assert snapshots_of(folder_of(copy, name))[:-1] == snapshots_of(folder_of(lake, name))
        assert str(lake.path) not in str(metadata_of(folder_of(copy, name)))

    hidden = lake.path.rename(tmp_path / "hidden")
    with Spark(spark_socket, copy.path) as spark:
        for name in TABLES:
            expected = [(2, 0), (3, 0), (5, 1), (6, 1)]
            assert_same_rows(spark.sql(f"SELECT * FROM lake.{name}"), expected)
            assert_same_rows(pyiceberg_rows(folder_of(copy, name)), expected)
            assert len(spark.sql(f"SELECT * FROM lake.{name} VERSION AS OF 'whole'")) == 5
        assert spark.queries([lineage.format("v3"), lineage.format("upgraded")]) == row_ids
        spark.sql("DELETE FROM lake.v2 WHERE id = 2")
    hidden.rename(lake.path)

    age(copy.path)
    copy.sql(*(f"ALTER TABLE lake.{name} DROP TAG whole" for name in TABLES), EVERYTHING)
    assert copy.sql("SELECT id FROM lake.v2 ORDER BY id").column() == [3, 5, 6]
    copy.sql(*(f"DROP TABLE lake.{name} PURGE" for name in TABLES))
    assert lake.fingerprint() == before


@pytest.mark.parametrize(
    ("statement", "value"),
    [
        ("UPDATE t SET id = 2", 2),
        ("MERGE INTO t USING (SELECT * FROM t) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET id = 2", 2),
        ("CREATE OR REPLACE TABLE t USING iceberg AS SELECT id + 1 AS id FROM t", 2),
        ("ALTER TABLE t SET TBLPROPERTIES ('a' = 'b')", 1),
        ("CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))", 1),
    ],
)
def test_any_first_write_after_a_rename_works(lake, tmp_path, statement, value):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
    renamed = Lake(lake.path.rename(tmp_path / "new name"))
    renamed.sql(statement)
    assert pyiceberg_rows(folder_of(renamed, "t")) == [(value,)]
    assert not lake.path.exists()


def test_imported_files_and_the_data_path_move_with_the_lakehouse(lake, tmp_path):
    for folder, value in [(lake.path / "Files/raw", 1), (tmp_path / "outside", 2)]:
        folder.mkdir(parents=True)
        pq.write_table(pa.table({"id": [value]}), folder / "rows.parquet")
    lake.sql(
        f"CREATE TABLE t (id bigint) USING iceberg TBLPROPERTIES ('write.data.path' = '{lake.path}/Files/t')",
        f"CREATE TABLE far (id bigint) USING iceberg TBLPROPERTIES ('write.data.path' = '{tmp_path}/far')",
        "CALL system.add_files('t', 'parquet.`Files/raw`')",
        f"CALL system.add_files('t', 'parquet.`{tmp_path}/outside`')",
        "INSERT INTO t VALUES (3)",
        "INSERT INTO far VALUES (1)",
    )
    moved = Lake(lake.path.rename(tmp_path / "moved"))
    shared = fingerprint(tmp_path / "far")
    assert sorted(moved.sql("SELECT * FROM t").column()) == [1, 2, 3]
    moved.sql("INSERT INTO t VALUES (4)", "INSERT OVERWRITE far VALUES (2)", EVERYTHING)
    assert sorted(pyiceberg_rows(folder_of(moved, "t"))) == [(1,), (2,), (3,), (4,)]
    assert len(list((moved.path / "Files/t").iterdir())) == 2
    assert pyiceberg_rows(folder_of(moved, "far")) == [(2,)]
    assert fingerprint(tmp_path / "far") == shared
    assert not lake.path.exists()


def test_a_link_is_no_move(lake, tmp_path):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT * FROM VALUES (1), (2) AS v(id)")
    (tmp_path / "link").symlink_to(lake.warehouse)
    through_link = {"spark.sql.catalog.spark_catalog.warehouse": str(tmp_path / "link")}
    lake.sql("INSERT INTO t VALUES (3)", "DELETE FROM t WHERE id = 1", EVERYTHING, conf=through_link)
    (tmp_path / "link").unlink()
    assert sorted(pyiceberg_rows(lake.table_path("t"))) == [(2,), (3,)]
    assert len(list(lake.path.rglob("*.parquet"))) == 2


def test_a_rest_client_of_a_copy_gets_the_copys_files(lake, tmp_path):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1L AS id")
    copy = Lake(shutil.copytree(lake.path, tmp_path / "copy"))
    before = lake.fingerprint()
    with serve(copy) as server:
        RestCatalog("copy", uri=server.rest).load_table("lake.t").append(pa.table({"id": [2]}))
    assert lake.fingerprint() == before
    shutil.rmtree(lake.path)
    assert sorted(pyiceberg_rows(folder_of(copy, "t"))) == [(1,), (2,)]
