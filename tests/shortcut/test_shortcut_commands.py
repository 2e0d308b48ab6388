"""Creating, listing, verifying, watching and dropping shortcuts, with their options and failures."""

import json
import os
import shutil
import subprocess

import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from judges.readers import deltalake_query, deltalake_rows, duckdb_delta_rows
from support import Lake, fingerprint
from support.shortcuts import commit_files, copies, vectors

CREATE = "CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ('write.delete.mode'='merge-on-read')"
FILL = "INSERT INTO t VALUES (1), (2), (3)"
SHORTCUT = "CALL system.create_shortcut('t')"
EXPIRE = "CALL system.expire_snapshots('lake.t', TIMESTAMP '2999-01-01 00:00:00', 1)"


def ids(rows):
    return sorted(rows.column())


def listed(lake):
    return {row["name"]: row for row in lake.listing("shortcut", "list").dicts()}


def test_all_three_layouts_follow_commits_and_drop_without_a_trace(lake, spark):
    lake.sql(CREATE, FILL)
    source = fingerprint(lake.table_path("t"))
    layouts = ("linked", "absolute", "in-place")
    notices = [lake.run("shortcut", "create", "t", "--name", n, "--layout", n).stderr for n in layouts]
    assert ["absolute paths" in notice for notice in notices] == [False, True, False]
    for name in layouts:
        lake.run("shortcut", "drop", name)
    assert fingerprint(lake.table_path("t")) == source
    assert not list((lake.path / "Tables").iterdir())

    lake.sql(*(f"CALL system.create_shortcut('t', '{n}', layout => '{n}')" for n in layouts))
    by_name = lake.queries(["INSERT INTO t VALUES (4)", *(f"SELECT * FROM delta.`{n}`" for n in layouts)])
    found = [
        *by_name[1:],
        deltalake_rows(lake.shortcut_path("linked")),
        deltalake_query(lake.shortcut_path("absolute")),
        spark.sql("SELECT * FROM delta.`Tables/absolute`"),
        deltalake_rows(lake.table_path("t")),
    ]
    assert list(map(ids, found)) == [[1, 2, 3, 4]] * 7
    assert {name: row["layout"] for name, row in listed(lake).items()} == {n: n for n in layouts}


def test_a_warehouse_in_tables_with_in_place_shortcuts(lake):
    lake.conf["spark.sql.catalog.spark_catalog.warehouse"] = str(lake.path / "Tables")
    lake.sql(CREATE, "CALL system.create_shortcut('t', layout => 'in-place')", FILL)
    assert ids(deltalake_rows(lake.path / "Tables/lake/t")) == [1, 2, 3]
    assert listed(lake)["t"]["source"] == "Tables/lake/t"


def test_a_namespace_gets_one_for_each_table_and_one_failure_stops_no_other(lake):
    lake.sql("CREATE NAMESPACE n", *(f"CREATE TABLE n.{t} USING iceberg AS SELECT '{t}' AS v" for t in "abc"))
    lake.shortcut_path("b").mkdir(parents=True)
    (lake.shortcut_path("b") / "notes.txt").write_text("mine")
    assert "holds other files" in lake.run("shortcut", "create", "n", status=1).stderr
    assert [deltalake_rows(lake.shortcut_path(t)) for t in "ac"] == [[("a",)], [("c",)]]
    assert os.listdir(lake.shortcut_path("b")) == ["notes.txt"]


def test_wrong_calls_are_refused_and_repeating_a_call_is_harmless(lake):
    lake.sql(CREATE, FILL, "CREATE TABLE u (id int) USING iceberg", SHORTCUT)
    before = lake.fingerprint()
    assert lake.listing("shortcut", "create", "Files/iceberg/lake/t").column("new_versions") == [0]
    for arguments, status, words in [
        (["create", "t", "--deletes=rewrite"], 1, "other options"),
        (["create", "u", "--name=t"], 1, "exists already"),
        (["create", "nothing"], 1, "no table"),
        (["create", "Files/iceberg"], 1, "not an Iceberg table"),
        (["create", "u", "--name=../up"], 2, "cannot name a shortcut"),
        (["create", "u", "--layout=flat"], 2, "in-place"),
        (["create", "lake", "--name=x"], 2, "namespace"),
        (["sync", "nothing"], 1, "no shortcut named nothing"),
        (["history", "nothing"], 1, "no shortcut named nothing"),
        (["drop", ".."], 1, "no shortcut"),
    ]:
        assert words in lake.run("shortcut", *arguments, status=status).stderr, arguments
    assert lake.fingerprint() == before
    assert lake.sql("CALL system.sync_shortcut('t')").column("version") == [0]
    lake.sql("CALL system.drop_shortcut('t')")
    assert listed(lake) == {}


def test_no_copy_refuses_until_the_table_can_be_shown_again(lake):
    lake.sql(CREATE, FILL, "CALL system.create_shortcut('t', deletes => 'rewrite', copy => false)")
    deleted = lake.run("sql", "-e", "DELETE FROM t WHERE id = 2")
    assert "could not follow" in deleted.stderr
    state = listed(lake)["t"]
    assert (state["version"], state["lag"]) == (0, 1)
    assert "--no-copy" in state["last_error"]

    refused = lake.run("shortcut", "create", "t", "--name=u", "--deletes=rewrite", "--no-copy", status=1)
    assert "rows are deleted" in refused.stderr
    assert not lake.shortcut_path("u").exists()

    lake.sql("INSERT OVERWRITE t VALUES (7)")
    assert deltalake_rows(lake.shortcut_path("t"), version=1) == [(7,)]
    assert listed(lake)["t"].get("last_error") is None


def test_upkeep_spares_what_a_stuck_shortcut_reads(lake):
    lake.sql(
        CREATE,
        FILL,
        "CALL system.create_shortcut('t', deletes => 'rewrite', copy => false)",
        "ALTER TABLE t ADD COLUMN u uuid",
        "INSERT OVERWRITE t VALUES (9, NULL)",
        EXPIRE,
    )
    assert ids(deltalake_rows(lake.shortcut_path("t"))) == [1, 2, 3]


@pytest.mark.parametrize("expiring", ["lake", "spark"])
def test_copies_and_vectors_go_with_the_snapshots_that_needed_them(lake, expiring, request):
    lake.sql(
        CREATE,
        FILL,
        SHORTCUT,
        "CALL system.create_shortcut('t', 'copied', deletes => 'rewrite')",
        "DELETE FROM t WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
    )
    plain, copied = lake.shortcut_path("t"), lake.shortcut_path("copied")
    assert (len(vectors(plain)), len(copies(copied))) == (2, 2)
    assert listed(lake)["copied"]["copied_bytes"] == sum(file.stat().st_size for file in copies(copied))

    request.getfixturevalue(expiring).sql(EXPIRE)
    if expiring == "spark":
        lake.run("shortcut", "sync")
    assert (len(vectors(plain)), len(copies(copied))) == (1, 1)
    assert duckdb_delta_rows(plain) == deltalake_rows(copied) == [(3,)]


def test_without_the_guard_a_foreign_commit_is_noticed(lake, spark):
    lake.sql(CREATE, FILL, "CALL system.create_shortcut('t', write_guard => false)")
    folder = lake.shortcut_path("t")
    assert "sandurReadOnly" not in DeltaTable(folder).protocol().writer_features
    spark.sql("INSERT INTO delta.`Tables/t` VALUES (4)")
    assert "another program" in lake.run("shortcut", "sync", status=1).stderr


def test_an_unknown_record_is_refused_and_a_damaged_one_can_be_dropped(lake):
    lake.sql(CREATE, SHORTCUT)
    record = lake.shortcut_path("t") / "_delta_log/_sandur.json"
    written = json.loads(record.read_text())
    assert written["format_version"] == 1
    for command, version in [("sync", 3), ("verify", 0), ("drop", 3)]:
        record.write_text(json.dumps({**written, "format_version": version}))
        assert f"has format version {version}" in lake.run("shortcut", command, "t", status=1).stderr
    record.write_text("{")
    assert "damaged" in listed(lake)["t"]["last_error"]
    lake.run("shortcut", "drop", "t")
    assert not lake.shortcut_path("t").exists()


def test_a_lakehouse_can_be_copied_and_moved(lake, tmp_path):
    lake.sql(CREATE, FILL, SHORTCUT, "CALL system.create_shortcut('t', 'far', layout => 'absolute')")
    shutil.copytree(lake.path, tmp_path / "copy", symlinks=True)
    shutil.move(lake.path, tmp_path / "moved here")
    for other in (Lake(tmp_path / "copy"), Lake(tmp_path / "moved here")):
        assert ids(deltalake_rows(other.shortcut_path("t"))) == [1, 2, 3]
        assert other.listing("shortcut", "sync").column("new_versions") == [1, 0]
        assert ids(deltalake_query(other.shortcut_path("far"))) == [1, 2, 3]
        other.run("shortcut", "verify")


def test_imported_files_outside_the_table(lake, spark):
    raw = lake.path / "Files/raw"
    spark.python(
        "spark.range(4).selectExpr('id', 'id % 2 AS p').write.partitionBy('p').parquet(raw)", raw=f"{raw}/a"
    )
    spark.python("spark.range(4, 6).coalesce(1).write.parquet(raw)", raw=f"{raw}/b")
    lake.sql(
        "CREATE TABLE hive (id bigint, p bigint) USING iceberg PARTITIONED BY (p)",
        "CREATE TABLE flat (id bigint) USING iceberg",
        "CALL system.create_shortcut('lake')",
        f"CALL system.add_files('hive', '`parquet`.`{raw}/a`')",
        f"CALL system.add_files('flat', '`parquet`.`{raw}/b`')",
    )
    assert sorted(deltalake_rows(lake.shortcut_path("hive"))) == [(0, 0), (1, 1), (2, 0), (3, 1)]
    assert ids(deltalake_rows(lake.shortcut_path("flat"))) == [4, 5]
    assert not copies(lake.shortcut_path("flat"))
    files = fingerprint(raw)
    lake.run("shortcut", "drop", "flat")
    assert fingerprint(raw) == files


def test_verify_finds_a_wrong_row_and_a_missing_file(lake):
    lake.sql(
        CREATE, FILL, "CALL system.create_shortcut('t', deletes => 'rewrite')", "DELETE FROM t WHERE id = 1"
    )
    checked = lake.listing("shortcut", "verify", "--all-versions")
    assert (checked.column("rows"), checked.column("result")) == ([3, 2], ["equal", "equal"])

    folder = lake.shortcut_path("t")
    (copy,) = copies(folder)
    size = copy.stat().st_size
    pq.write_table(pq.read_table(copy).take([0, 0]), copy)
    assert "the log says" in lake.run("shortcut", "verify", status=1).stderr
    commit = commit_files(folder)[1]
    commit.write_text(commit.read_text().replace(f'"size":{size},', f'"size":{copy.stat().st_size},'))
    assert "only in Iceberg: 1" in lake.run("shortcut", "verify", status=1).stderr
    copy.unlink()
    assert copy.name in lake.run("shortcut", "verify", "t", status=1).stderr


def test_watch_follows_spark_past_a_broken_shortcut(lake, spark):
    lake.sql(
        CREATE, SHORTCUT, "CREATE TABLE gone (id int) USING iceberg", "CALL system.create_shortcut('gone')"
    )
    shutil.rmtree(lake.table_path("gone"))
    command = lake.command("shortcut", "sync", "--watch", "--format=jsonl")
    with subprocess.Popen(
        command, env=lake.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as watch:
        try:
            for version in (1, 2):
                spark.sql(f"INSERT INTO t VALUES ({version})")
                assert json.loads(watch.stdout.readline())["version"] == version
                assert ids(deltalake_rows(lake.shortcut_path("t"))) == list(range(1, version + 1))
        finally:
            watch.terminate()
        assert watch.stderr.read().count("dropped or moved") == 1
