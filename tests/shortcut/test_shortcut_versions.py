"""A shortcut's versions, as readers that we did not write see them."""

import json
import os
import subprocess
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from deltalake.exceptions import DeltaError

from judges.readers import deltalake_query, deltalake_rows, duckdb_delta_rows
from support import assert_same_rows
from support.shortcuts import actions, commit_files, copies, snapshot_ids, vectors

CREATE = "CREATE TABLE t (id bigint NOT NULL COMMENT 'survey number', name string) USING iceberg"
SHORTCUT = "CALL system.create_shortcut('t')"
MERGE_ON_READ = "TBLPROPERTIES ('write.delete.mode'='merge-on-read', 'write.update.mode'='merge-on-read')"


def insert(*ids):
    return "INSERT INTO t VALUES " + ", ".join(f"({i}, 'n{i}')" for i in ids)


def rows(*ids):
    return [(i, f"n{i}") for i in ids]


def every_version(folder, read=deltalake_rows):
    return [sorted(read(folder, version=version)) for version in range(len(commit_files(folder)))]


def test_the_whole_history_is_there_and_each_commit_follows(lake, spark):
    snapshots = lake.sql(
        CREATE,
        insert(1, 2, 3),
        insert(4),
        SHORTCUT,
        insert(5),
        "SELECT snapshot_id FROM t.snapshots ORDER BY committed_at",
    )
    folder = lake.shortcut_path("t")

    assert snapshot_ids(folder) == snapshots.column()
    expected = [rows(1, 2, 3), rows(1, 2, 3, 4), rows(1, 2, 3, 4, 5)]
    for read in (deltalake_rows, deltalake_query, duckdb_delta_rows):
        assert every_version(folder, read) == expected
    by_spark = spark.queries([f"SELECT * FROM delta.`Tables/t` VERSION AS OF {v}" for v in (0, 1)])
    assert list(map(sorted, by_spark)) == expected[:2]

    table = DeltaTable(folder)
    assert table.protocol().min_reader_version == 1
    assert not table.schema().fields[0].nullable
    assert table.schema().fields[0].metadata == {"comment": "survey number"}
    assert sorted(os.listdir(folder)) == ["_data", "_delta_log"]


def test_delta_writers_are_refused_and_change_no_file(lake, spark):
    lake.sql(CREATE, insert(1), "INSERT OVERWRITE t VALUES (2, 'n2')", insert(4), SHORTCUT)
    lake.run("shortcut", "create", "t", "--name=inside", "--layout=in-place")
    (lake.shortcut_path("t") / "stray.parquet").write_text("something for a VACUUM to delete")
    before = lake.fingerprint()

    spark.configure({"spark.databricks.delta.retentionDurationCheck.enabled": "false"})
    statements = [
        "INSERT INTO delta.`Tables/t` VALUES (3, 'n3')",
        "DELETE FROM delta.`Tables/t`",
        f"VACUUM '{lake.shortcut_path('t')}' RETAIN 0 HOURS",
        f"VACUUM '{lake.table_path('t')}' RETAIN 0 HOURS",
        f"OPTIMIZE '{lake.table_path('t')}'",
    ]
    for outcome in spark.attempt(statements):
        assert "sandurReadOnly" in outcome.message
    for folder in (lake.shortcut_path("t"), lake.table_path("t")):
        with pytest.raises(DeltaError, match="sandurReadOnly"):
            write_deltalake(folder, pa.table({"id": [3], "name": ["n3"]}), mode="append")
        with pytest.raises(DeltaError, match="sandurReadOnly"):
            DeltaTable(folder).vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
    assert lake.fingerprint() == before


def test_the_guard_stops_no_reader_and_holds_as_the_protocol_rises(lake, spark):
    lake.sql(
        f"{CREATE} {MERGE_ON_READ}",
        insert(1, 2),
        SHORTCUT,
        "ALTER TABLE t RENAME COLUMN name TO label",
        "DELETE FROM t WHERE id = 1",
        "ALTER TABLE t ADD COLUMN seen timestamp_ntz",
        *(f"INSERT INTO t (id, label) VALUES ({i}, 'n{i}')" for i in range(3, 10)),
    )
    folder = lake.shortcut_path("t")
    assert (folder / f"_delta_log/{10:020}.checkpoint.parquet").exists()
    expected = {0: rows(2, 1), 1: rows(2, 1), 2: rows(2), 10: [(*row, None) for row in rows(*range(2, 10))]}
    by_spark = spark.queries([f"SELECT * FROM delta.`Tables/t` VERSION AS OF {v}" for v in expected])
    for (version, wanted), found, protocol in zip(expected.items(), by_spark, (1, 2, 3, 3), strict=True):
        table = DeltaTable(folder, version=version)
        assert table.protocol().min_reader_version == protocol
        assert table.metadata().configuration["delta.constraints.read_only"] == "sandurReadOnly()"
        assert_same_rows(found, wanted, version)
        for read in (deltalake_query, duckdb_delta_rows):
            assert_same_rows(read(folder, version=version), wanted, (version, read))
    assert_same_rows(deltalake_rows(folder, version=0), expected[0])

    before = lake.fingerprint()
    assert "sandurReadOnly" in spark.fails("INSERT INTO delta.`Tables/t` VALUES (0, 'n0', NULL)")
    assert lake.fingerprint() == before


def test_an_ordinary_spark_table_needs_no_copy(lake, spark):
    spark.sql(
        "CREATE TABLE t (id bigint, name string, at timestamp) USING iceberg "
        f"PARTITIONED BY (bucket(2, id), truncate(1, name), hours(at)) {MERGE_ON_READ}",
        "INSERT INTO t SELECT id, concat('n', id), timestamp_seconds(id % 2 * 4000) FROM range(20)",
        "DELETE FROM t WHERE id IN (3, 4)",
    )
    created = lake.run("shortcut", "create", "t")
    assert "deletion vectors" in created.stderr
    spark.sql(
        "UPDATE t SET name = 'changed' WHERE id IN (5, 6)", "ALTER TABLE t DROP PARTITION FIELD hours(at)"
    )
    lake.run("shortcut", "sync")
    spark.sql("CALL system.rewrite_data_files(table => 'lake.t', options => map('rewrite-all', 'true'))")
    lake.run("shortcut", "sync")

    folder = lake.shortcut_path("t")
    expected = spark.queries([f"SELECT * FROM t VERSION AS OF {s}" for s in snapshot_ids(folder)])
    assert list(map(len, expected)) == [20, 18, 18, 18]
    for version, wanted in enumerate(expected):
        assert_same_rows(duckdb_delta_rows(folder, version=version), wanted, version)
    assert_same_rows(spark.sql("SELECT * FROM delta.`Tables/t` VERSION AS OF 2"), expected[2])
    assert_same_rows(deltalake_rows(folder, version=0), expected[0])
    assert vectors(folder)
    assert not copies(folder)
    assert {action["dataChange"] for kind in ("add", "remove") for action in actions(folder, 3, kind)} == {
        False
    }


def test_a_month_old_snapshot_is_reached_by_version_and_by_timestamp(lake, spark):
    lake.sql(CREATE, insert(1), insert(2), insert(3))
    (newest,) = (lake.table_path("t") / "metadata").glob("v4.metadata.json")
    metadata = json.loads(newest.read_text())
    for days, snapshot, entry in zip((40, 30), metadata["snapshots"], metadata["snapshot-log"], strict=False):
        snapshot["timestamp-ms"] = entry["timestamp-ms"] = entry["timestamp-ms"] - days * 86_400_000
    newest.write_text(json.dumps(metadata))
    lake.sql(SHORTCUT)

    folder = lake.shortcut_path("t")
    moment = datetime.now(UTC) - timedelta(days=29)
    table = DeltaTable(folder)
    table.load_as_version(moment)
    assert sorted(deltalake_rows(folder, table.version())) == rows(1, 2)
    assert deltalake_rows(folder, version=0) == rows(1)
    query = f"SELECT * FROM delta.`Tables/t` TIMESTAMP AS OF '{moment:%Y-%m-%d %H:%M:%S}'"
    assert sorted(spark.sql(query)) == sorted(lake.sql(query)) == rows(1, 2)


def test_another_engine_starts_empty_inserts_rolls_back_and_adds_a_column(lake, spark):
    folder = lake.shortcut_path("t")
    spark.sql(CREATE)
    lake.run("shortcut", "create", "t")
    empty = deltalake_rows(folder)
    assert (empty, empty.columns) == ([], ["id", "name"])

    spark.sql(insert(1), insert(2))
    assert lake.listing("shortcut", "sync").column("new_versions") == [2]
    first = snapshot_ids(folder)[1]
    spark.sql(f"CALL system.rollback_to_snapshot('lake.t', {first})")
    lake.run("shortcut", "sync")
    spark.sql("ALTER TABLE t ADD COLUMN area double")
    lake.run("shortcut", "sync")
    assert every_version(folder) == [[], rows(1), rows(1, 2), rows(1), [(1, "n1", None)]]

    before = lake.fingerprint()
    assert lake.listing("shortcut", "sync").column("new_versions") == [0]
    assert lake.fingerprint() == before
    history = lake.listing("shortcut", "history", "t")
    assert history.column("operation") == ["CREATE TABLE", "WRITE", "WRITE", "RESTORE", "UPDATE SCHEMA"]
    assert history.column("snapshot_id") == snapshot_ids(folder)


def test_a_branch_shows_only_once_main_is_fast_forwarded(lake):
    folder = lake.shortcut_path("t")
    on_branch = [insert(i).replace("INTO t", "INTO lake.t.branch_work") for i in (2, 3)]
    lake.sql(CREATE, insert(1), SHORTCUT, "ALTER TABLE t CREATE BRANCH work", *on_branch)
    assert every_version(folder) == [rows(1)]
    lake.sql("CALL system.fast_forward('t', 'main', 'work')")
    assert every_version(folder) == [rows(1), rows(1, 2), rows(1, 2, 3)]


@pytest.mark.parametrize("replacing", ["lake", "spark"])
def test_a_replaced_table_goes_on_in_the_same_log(lake, replacing, request):
    lake.sql(CREATE, insert(1), SHORTCUT)
    request.getfixturevalue(replacing).sql(
        "CREATE OR REPLACE TABLE t USING iceberg AS SELECT 'text' AS id, 2.5D AS area",
        "CREATE OR REPLACE TABLE t (other int) USING iceberg",
    )
    lake.run("shortcut", "sync")
    assert every_version(lake.shortcut_path("t"), duckdb_delta_rows) == [rows(1), [("text", 2.5)], []]


def test_a_partition_column_that_spark_replaced_by_another_type(lake, spark):
    # Spark keeps the column's id, so each snapshot's partition values have a type of their own.
    values = {
        "DATE'2020-01-01'": "2020-01-01",
        "5000000000": 5_000_000_000,
        "'x'": "x",
        "7": 7,
        "TIMESTAMP'2020-01-02 03:00:00'": "2020-01-02T03:00:00.000Z",
    }
    replace = "CREATE OR REPLACE TABLE t USING iceberg PARTITIONED BY (p) AS SELECT {} AS p"
    spark.sql(*map(replace.format, values))
    lake.sql(SHORTCUT)
    folder = lake.shortcut_path("t")
    for version, (snapshot, (literal, value)) in enumerate(
        zip(snapshot_ids(folder), values.items(), strict=True)
    ):
        sides = [f"t VERSION AS OF {snapshot}", f"delta.t VERSION AS OF {version}"]
        assert (
            lake.queries([f"SELECT p FROM {side} WHERE p = {literal}" for side in sides]) == [[(value,)]] * 2
        )
        assert_same_rows(
            duckdb_delta_rows(folder, f"SELECT p FROM t WHERE p = {literal}", version), [(value,)]
        )


def test_snapshots_that_expire_before_the_sync_are_passed_over(lake, spark):
    spark.sql(f"{CREATE} {MERGE_ON_READ}", "INSERT INTO t SELECT id, concat('n', id) FROM range(1, 4, 1, 1)")
    lake.run("shortcut", "create", "t")
    spark.sql(
        "DELETE FROM t WHERE id = 2",
        insert(4),
        "CALL system.expire_snapshots('lake.t', TIMESTAMP '2999-01-01 00:00:00', 1)",
    )
    lake.run("shortcut", "sync")
    assert every_version(lake.shortcut_path("t"), duckdb_delta_rows) == [rows(1, 2, 3), rows(1, 3, 4)]
    assert lake.listing("shortcut", "verify", "--all-versions").column("result") == ["expired", "equal"]


def test_a_file_that_is_listed_twice_counts_twice(lake, spark):
    lake.sql(CREATE, insert(1), SHORTCUT)
    spark.python(
        """
        table = load_table('t')
        table.newAppend().appendFile(table.currentSnapshot().addedDataFiles(table.io()).iterator().next()).commit()
        """
    )
    assert "more than once" in lake.run("shortcut", "sync").stderr
    lake.sql(insert(2))
    assert every_version(lake.shortcut_path("t")) == [rows(1), rows(1, 1), rows(1, 1, 2)]


def test_readers_and_later_syncs_start_from_a_checkpoint(lake, spark):
    lake.sql(
        f"{CREATE} {MERGE_ON_READ}",
        insert(100, 101, 102),
        SHORTCUT,
        "DELETE FROM t WHERE id = 100",
        *map(insert, range(9)),
    )
    folder = lake.shortcut_path("t")
    assert json.loads((folder / "_delta_log/_last_checkpoint").read_text())["version"] == 10
    assert len(commit_files(folder)) == 11
    for file in commit_files(folder)[:10]:
        file.unlink()

    lake.sql("DELETE FROM t WHERE id = 101")
    assert sorted(duckdb_delta_rows(folder)) == rows(*range(9), 102)
    assert sorted(spark.sql("SELECT * FROM delta.`Tables/t`")) == rows(*range(9), 102)


def test_a_checkpoint_of_many_files_restates_the_log(lake):
    lake.sql(
        f"{CREATE} PARTITIONED BY (truncate(2, id)) {MERGE_ON_READ}",
        r"""INSERT INTO t SELECT id, concat(IF(id < 9, 'é\t', ''), '"\\', id) FROM range(4200)""",
        "DELETE FROM t WHERE id IN (1, 2, 3, 4199)",
        *(insert(5000 + i) for i in range(99)),
        SHORTCUT,
    )
    log = lake.shortcut_path("t") / "_delta_log"

    def files():
        adds = DeltaTable(log.parent).get_add_actions(flatten=True)
        return pa.table(adds).sort_by("path").to_pylist(), sorted(deltalake_query(log.parent))

    (checkpoint,) = log.glob("*.parquet")
    from_checkpoint, ours = files(), sorted(lake.sql("SELECT * FROM delta.t"))
    checkpoint.unlink()
    (log / "_last_checkpoint").unlink()
    assert len(from_checkpoint[0]) > 2048
    assert from_checkpoint == files()
    assert ours == from_checkpoint[1] == sorted(lake.sql("SELECT * FROM t"))


def test_another_programs_checkpoint_and_log_cleanup_do_no_harm(lake):
    lake.sql(
        f"{CREATE} {MERGE_ON_READ}", insert(1, 2, 3), "CALL system.create_shortcut('t', deletes => 'rewrite')"
    )
    lake.sql("DELETE FROM t WHERE id = 1")
    folder = lake.shortcut_path("t")
    for file in commit_files(folder):
        os.utime(file, (1e9, 1e9))
    DeltaTable(folder).create_checkpoint()
    DeltaTable(folder).cleanup_metadata()
    assert (folder / f"_delta_log/{1:020}.checkpoint.parquet").exists()
    lake.sql("DELETE FROM t WHERE id = 2")
    assert every_version(folder) == [rows(1, 2, 3), rows(2, 3), rows(3)]


def test_racing_syncs_publish_each_version_once_and_leave_no_stray_copy(lake):
    lake.sql(
        f"{CREATE} {MERGE_ON_READ}",
        insert(*range(9)),
        "CALL system.create_shortcut('t', deletes => 'rewrite')",
    )
    folder = lake.shortcut_path("t")
    hidden = folder.with_name(".hidden")
    folder.rename(hidden)
    lake.sql(*(f"DELETE FROM t WHERE id = {i}" for i in range(6)))
    hidden.rename(folder)

    command = lake.command("shortcut", "sync", "--format=jsonl")
    racers = [subprocess.Popen(command, env=lake.env, stdout=subprocess.PIPE) for _ in range(4)]
    reports = [json.loads(racer.communicate()[0]) for racer in racers]
    assert {report["version"] for report in reports} == {6}
    assert sum(report["new_versions"] for report in reports) == 6
    assert every_version(folder) == [rows(*range(first, 9)) for first in range(7)]
    assert len(copies(folder)) == 6
