"""A shortcut beside odd metadata, other writers and other engines' upkeep."""

import json
import os
import re
import subprocess
from pathlib import Path

from judges.readers import deltalake_rows, duckdb_delta_rows
from support import Lake, fingerprint
from support.shortcuts import commit_files, copies, vectors

CREATE = "CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ('write.delete.mode'='merge-on-read')"
SHORTCUT = "CALL system.create_shortcut('t')"


def ids(folder, read=deltalake_rows):
    return sorted(read(folder).column())


def test_a_wrong_or_missing_hint_does_not_hide_the_newest_version(lake, spark):
    spark.configure({"spark.sql.catalog.hadoop_catalog.warehouse": lake.warehouse.as_uri()})
    spark.sql(CREATE, "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)")
    hint = lake.table_path("t") / "metadata/version-hint.text"
    assert "file:///" in hint.with_name("v3.metadata.json").read_text()
    for name, text in {"behind": "2", "ahead": "4", "words": "three", "missing": None}.items():
        hint.write_text(text) if text else hint.unlink()
        lake.run("shortcut", "create", "t", "--name", name)
        assert ids(lake.shortcut_path(name)) == [1, 2], name


def test_an_upgraded_table_whose_summaries_lack_the_operation(lake, spark):
    spark.sql(
        "CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ('format-version' = '1')",
        "INSERT INTO t VALUES (1), (2)",
        "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '2', 'write.delete.mode' = 'merge-on-read')",
        "DELETE FROM t WHERE id = 1",
    )
    newest = lake.table_path("t") / "metadata/v4.metadata.json"
    metadata = json.loads(newest.read_text())
    for snapshot in metadata["snapshots"]:
        del snapshot["summary"]["operation"]
    newest.write_text(json.dumps(metadata))
    lake.sql(SHORTCUT)
    assert [sorted(duckdb_delta_rows(lake.shortcut_path("t"), version=v)) for v in (0, 1)] == [
        [(1,), (2,)],
        [(2,)],
    ]


def test_a_day_is_an_int_in_one_manifest_and_a_date_in_another(lake):
    lake.sql(
        "CREATE TABLE t (id int, seen date) USING iceberg PARTITIONED BY (days(seen))",
        "INSERT INTO t VALUES (1, DATE'2024-01-31')",
        "INSERT INTO t VALUES (2, DATE'2024-01-31'), (3, DATE'1969-12-31')",
    )
    # An Avro file's schema is plain text, and the two types are encoded alike.
    manifest = Path(lake.sql("SELECT path FROM t.manifests").column()[0])
    date = rb'\{[^{}]*"logicalType": ?"date"[^{}]*\}'
    retyped, count = re.subn(date, lambda found: b'"int"'.ljust(len(found[0])), manifest.read_bytes())
    assert count == 1
    manifest.write_bytes(retyped)

    query = "SELECT id FROM t WHERE seen = DATE'2024-01-31' ORDER BY id"
    assert lake.sql(SHORTCUT, query) == duckdb_delta_rows(lake.shortcut_path("t"), query) == [(1,), (2,)]
    assert ids(lake.shortcut_path("t")) == [1, 2, 3]


def test_a_relative_warehouse_and_another_working_folder(lake, spark, tmp_path):
    working_folder = spark.python("result = jvm.java.lang.System.getProperty('user.dir')")
    spark.configure(
        {"spark.sql.catalog.hadoop_catalog.warehouse": os.path.relpath(lake.warehouse, working_folder)}
    )
    spark.sql(CREATE, "INSERT INTO t SELECT id FROM range(1, 4, 1, 1)")
    assert json.loads((lake.table_path("t") / "metadata/v2.metadata.json").read_text())[
        "location"
    ].startswith("..")
    Lake(tmp_path / "first", location="../lake").sql(SHORTCUT)
    spark.sql("DELETE FROM t WHERE id = 2")
    second = Lake(tmp_path / "second/below", location="../../lake")
    second.run("shortcut", "sync")
    assert second.sql("SELECT id FROM t") == duckdb_delta_rows(lake.shortcut_path("t")) == [(1,), (3,)]


def test_a_sync_reads_only_what_changed(lake):
    lake.sql(CREATE, "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)", SHORTCUT)
    folder, table = lake.shortcut_path("t"), lake.table_path("t")
    manifests = set(lake.sql("SELECT path FROM t.manifests").column())
    old = [
        commit_files(folder)[0],
        *table.glob("data/*"),
        *(f for f in table.glob("metadata/*") if str(f) in manifests),
    ]
    assert len(old) == 5
    hidden = folder.rename(folder.with_name(".hidden"))
    lake.sql("INSERT INTO t VALUES (3)")
    hidden.rename(folder)

    contents = {file: file.read_bytes() for file in old}
    for file in old:
        file.write_text("unreadable")
    assert lake.listing("shortcut", "sync").column("new_versions") == [1]
    for file, content in contents.items():
        file.write_bytes(content)
    assert ids(folder) == [1, 2, 3]


def test_racing_writers_each_find_their_rows_on_the_delta_side(lake):
    lake.sql(CREATE, SHORTCUT)
    script = "INSERT INTO t VALUES ({0}); SELECT count(*) AS n FROM delta.t WHERE id = {0};"
    scripts = ["".join(script.format(i) for i in range(first, first + 4)) for first in (0, 4)]
    commands = [lake.command("sql", "--format=jsonl", "-e", text) for text in scripts]
    writers = [subprocess.Popen(command, env=lake.env, stdout=subprocess.PIPE) for command in commands]
    for writer in writers:
        assert list(map(json.loads, writer.communicate()[0].splitlines())) == [{"n": 1}] * 4
    folder = lake.shortcut_path("t")
    assert [len(deltalake_rows(folder, version=version)) for version in range(9)] == list(range(9))
    assert ids(folder) == list(range(8))


def test_orphan_cleanup_spares_an_in_place_shortcut(lake, spark):
    lake.sql(
        CREATE,
        "INSERT INTO t VALUES (1), (2), (3)",
        "ALTER TABLE t ALTER COLUMN id TYPE bigint",
        "DELETE FROM t WHERE id = 2",
        "CALL system.create_shortcut('t', layout => 'in-place')",
    )
    table = lake.table_path("t")
    assert (len(copies(table)), len(vectors(table))) == (1, 1)
    before = fingerprint(table)
    for engine in (lake, spark):
        (table / "data/orphan.parquet").write_text("left by a crash")
        for file in table.rglob("*"):
            os.utime(file, (1e9, 1e9))
        assert len(engine.sql("CALL system.remove_orphan_files('lake.t')")) == 1
        assert fingerprint(table) == before
    assert ids(table, duckdb_delta_rows) == [1, 3]


def test_a_tag_keeps_the_copy_of_its_snapshot_until_it_goes(lake, spark):
    expire = "CALL system.expire_snapshots('lake.t', TIMESTAMP '2999-01-01 00:00:00', 1)"
    lake.sql(
        CREATE,
        "INSERT INTO t VALUES (1), (2), (3), (4)",
        "CALL system.create_shortcut('t', deletes => 'rewrite')",
        "DELETE FROM t WHERE id = 1",
        "ALTER TABLE t CREATE TAG audit",
        "DELETE FROM t WHERE id = 2",
        "DELETE FROM t WHERE id = 3",
        expire,
    )
    folder = lake.shortcut_path("t")
    assert sorted(deltalake_rows(folder, version=1).column()) == [2, 3, 4]
    assert len(copies(folder)) == 2
    spark.sql("ALTER TABLE t DROP TAG audit", expire)
    lake.run("shortcut", "sync")
    assert len(copies(folder)) == 1
    assert ids(folder) == [4]
