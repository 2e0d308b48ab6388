"""The directory catalog's commits: version hints, paused writers, and sharing a table with Spark."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from judges.readers import pyiceberg_rows
from judges.twins import metadata_of, snapshots_of, version_files
from support import assert_same_rows
from support.faults import DISK_FAULTS

FORGETFUL = (
    "'write.metadata.delete-after-commit.enabled' = 'true', 'write.metadata.previous-versions-max' = '1'"
)


def ids(rows):
    return sorted(rows.column())


def hint_of(lake):
    return lake.table_path("t") / "metadata/version-hint.text"


def make_table(lake, *values, properties=""):
    clause = f"TBLPROPERTIES ({properties})" if properties else ""
    lake.sql(
        f"CREATE TABLE t (id int) USING iceberg {clause}", *(f"INSERT INTO t VALUES ({n})" for n in values)
    )


@pytest.mark.parametrize("hint", ["2", "4", "0", "three", "", "-1", "9" * 30, None])
def test_the_newest_version_is_found_whatever_the_hint_says(lake, hint):
    make_table(lake, 1, 2)
    assert hint_of(lake).read_text() == "3"
    hint_of(lake).unlink()
    if hint is not None:
        hint_of(lake).write_text(hint)
    (hint_of(lake).parent / "9e1b7c52-6a7e-4b0c-8a55-0c9d1f3e2a44.metadata.json").write_text("unfinished")
    before = lake.fingerprint()
    by_name, by_path = lake.queries(["SELECT * FROM t", "SELECT * FROM iceberg.`Files/iceberg/lake/t`"])
    assert ids(by_name) == ids(by_path) == [1, 2]
    assert lake.fingerprint() == before
    lake.sql("INSERT INTO t VALUES (3)")
    assert hint_of(lake).read_text() == "4"
    assert ids(pyiceberg_rows(lake.table_path("t"))) == [1, 2, 3]


@pytest.mark.parametrize(("hint", "lost"), [(2, [3, 4]), (1, [2, 3, 4, 5]), (3, [3, 4, 5]), (2, [1, 2, 3])])
def test_lost_versions_after_a_stale_hint_hide_no_commit(lake, spark, hint, lost):
    make_table(lake, 1, 2, 3, 4, 5)
    hint_of(lake).write_text(str(hint))
    for version in lost:
        (hint_of(lake).parent / f"v{version}.metadata.json").unlink()
    assert ids(lake.sql("SELECT * FROM t")) == [1, 2, 3, 4, 5]
    lake.sql("INSERT INTO t VALUES (6)")
    assert ids(spark.sql("SELECT * FROM t")) == [1, 2, 3, 4, 5, 6]


def test_the_loss_of_the_newest_version_is_an_error_until_it_is_accepted(lake):
    make_table(lake, 1, 2)
    version_files(lake.table_path("t"))[-1].unlink()
    for statement in ("SELECT * FROM t", "INSERT INTO t VALUES (3)", "CALL system.remove_orphan_files('t')"):
        assert "v3.metadata.json, is missing" in lake.fails(statement)
    hint_of(lake).unlink()
    assert lake.sql("SELECT * FROM t") == [(1,)]


def test_old_metadata_goes_by_default_and_a_backlog_too(lake, spark):
    make_table(lake, *range(250), properties="'write.metadata.delete-after-commit.enabled' = 'false'")
    assert len(version_files(lake.table_path("t"))) == 251
    unset = "ALTER TABLE t UNSET TBLPROPERTIES ('write.metadata.delete-after-commit.enabled')"
    lake.sql(unset, *(f"INSERT INTO t VALUES ({n})" for n in range(250, 300)))
    kept = version_files(lake.table_path("t"))
    assert sum(path.stat().st_size for path in kept) < 5 << 20
    assert spark.sql("SELECT file FROM lake.t.metadata_log_entries").column()[:-1] == list(
        map(str, kept[:-1])
    )
    assert spark.sql("SELECT count(*) FROM lake.t.snapshots") == [(300,)]


@pytest.mark.parametrize("behind", [1, 3])
def test_orphan_cleanup_with_a_hint_that_is_behind_deletes_no_live_file(lake, spark, behind):
    make_table(lake, 1, 2, 3, 4, properties=FORGETFUL.replace("true", "false"))
    hint_of(lake).write_text(str(5 - behind))
    for path in lake.table_path("t").rglob("*"):
        os.utime(path, (0, 0))
    removed = lake.sql("CALL system.remove_orphan_files('t')").column()
    assert [os.path.basename(path) for path in removed] == [
        f"v{n}.metadata.json" for n in range(1, 5 - behind)
    ]
    assert ids(lake.sql("SELECT * FROM t")) == ids(spark.sql("SELECT * FROM t")) == [1, 2, 3, 4]


def test_two_processes_appending_at_once_land_every_row_once(lake):
    make_table(lake, properties=FORGETFUL)
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda first: lake.sql(*(f"INSERT INTO t VALUES ({first + n})" for n in range(20))), (0, 20)
            )
        )
    assert ids(pyiceberg_rows(lake.table_path("t"))) == list(range(40))
    assert version_files(lake.table_path("t"))[-1].name == "v41.metadata.json"


def test_taking_turns_with_spark_on_compressed_and_deleted_metadata(lake, spark):
    spark.sql(
        "CREATE TABLE t (id int) USING iceberg "
        f"TBLPROPERTIES ({FORGETFUL}, 'write.metadata.compression-codec' = 'gzip')"
    )
    for n, engine in enumerate((lake, spark, lake, lake, spark, lake)):
        assert ids(engine.sql(f"INSERT INTO t VALUES ({n})", "SELECT * FROM t")) == list(range(n + 1))
    assert len(spark.sql("SELECT * FROM t")) == 6
    names = {path.name for path in hint_of(lake).parent.iterdir() if "metadata.json" in path.name}
    assert names == {"v6.gz.metadata.json", ".v6.gz.metadata.json.crc", "v7.gz.metadata.json"}


def test_times_go_on_after_a_writer_whose_clock_was_ahead(lake, spark):
    make_table(lake, 1)
    metadata = metadata_of(lake.table_path("t"))
    ahead = int(time.time() + 3600) * 1000
    metadata["last-updated-ms"] = ahead
    metadata["snapshots"][0]["timestamp-ms"] = metadata["snapshot-log"][0]["timestamp-ms"] = ahead
    version_files(lake.table_path("t"))[-1].write_text(json.dumps(metadata))
    lake.sql("INSERT INTO t VALUES (2)", "ALTER TABLE t ADD COLUMN x int")
    assert ids(spark.sql("SELECT * FROM t")) == [1, 2]


def test_manifests_are_merged_and_stay_readable(lake, spark):
    make_table(lake, *range(7), properties="'commit.manifest.min-count-to-merge' = '4'")
    assert len(lake.sql("SELECT * FROM t.manifests")) == 1
    assert ids(spark.sql("SELECT * FROM t")) == ids(pyiceberg_rows(lake.table_path("t"))) == list(range(7))


def pause(lake, statement, meanwhile):
    """Holds the statement just before it makes its metadata file. Returns its error, if it has one."""
    variables = {
        "LD_PRELOAD": str(DISK_FAULTS),
        "DISK_FAULT_FOLDER": str(lake.path),
        "DISK_FAULT_LOG": os.devnull,
        "DISK_FAULT_CALL": "-1",
        "DISK_FAULT_KIND": "paused",
    }
    command = lake.command("sql", "-e", statement)
    with subprocess.Popen(command, env=lake.env | variables, stderr=subprocess.PIPE, text=True) as writer:
        try:
            assert (
                os.waitid(os.P_PID, writer.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code
                == os.CLD_STOPPED
            )
            meanwhile()
        finally:
            writer.send_signal(signal.SIGCONT)
        errors = writer.communicate()[1]
    return errors if writer.returncode else None


RIVAL_INSERTS = [f"INSERT INTO t VALUES ({n})" for n in (2, 3, 4)]


def test_a_writer_paused_while_old_metadata_is_deleted_commits_on_top(lake, spark):
    make_table(lake, 1, properties=FORGETFUL)
    assert pause(lake, "INSERT INTO t VALUES (5)", lambda: spark.sql(*RIVAL_INSERTS)) is None
    assert [path.name[:2] for path in version_files(lake.table_path("t"))] == ["v5", "v6"]
    assert ids(spark.sql("SELECT * FROM t")) == [1, 2, 3, 4, 5]


def test_a_writer_paused_past_the_default_number_of_versions_commits_on_top(lake):
    make_table(lake, 0)
    rivals = [f"INSERT INTO t VALUES ({n})" for n in range(1, 105)]
    assert pause(lake, "INSERT INTO t VALUES (105)", lambda: lake.sql(*rivals)) is None
    assert version_files(lake.table_path("t"))[0].name != "v3.metadata.json"
    assert ids(pyiceberg_rows(lake.table_path("t"))) == list(range(106))


def test_rivals_that_add_columns_never_share_a_field_id(lake):
    make_table(lake, 0)
    merging = "SET spark.sql.iceberg.merge-schema = true; INSERT INTO t BY NAME SELECT {} AS id, 7 AS {}"

    def rival(column):
        return lambda: lake.run("sql", "-e", merging.format(2, column))

    assert "Conflict" in pause(lake, merging.format(1, "a"), rival("b"))
    assert pause(lake, merging.format(3, "c"), rival("c")) is None
    assert_same_rows(
        pyiceberg_rows(lake.table_path("t")), [(0, None, None), (2, 7, None), (2, None, 7), (3, None, 7)]
    )


@pytest.mark.parametrize(
    ("rival", "left"),
    [
        ("CREATE OR REPLACE TABLE t USING iceberg AS SELECT 'x' AS other", [("x",)]),
        ("CREATE OR REPLACE TABLE t USING iceberg AS SELECT 2 AS id, 'x' AS other", [(2, "x")]),
        ("CREATE OR REPLACE TABLE t (id string) USING iceberg", []),
    ],
)
def test_rows_for_columns_that_were_replaced_meanwhile_are_a_conflict(lake, rival, left):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id, 1 AS n")
    assert "Conflict" in pause(lake, "INSERT INTO t VALUES (3, 3)", lambda: lake.sql(rival))
    assert lake.sql("SELECT * FROM t") == left


def test_a_paused_update_reports_a_conflict_and_does_not_vanish(lake):
    make_table(lake, 1, properties=FORGETFUL)
    assert "Conflict" in pause(lake, "UPDATE t SET id = -id", lambda: lake.sql(*RIVAL_INSERTS))
    assert hint_of(lake).read_text() == "5"
    assert ids(pyiceberg_rows(lake.table_path("t"))) == [1, 2, 3, 4]
    assert len(list(lake.path.rglob("*.parquet"))) == 4


def test_a_writer_paused_while_its_table_is_replaced_leaves_the_new_one_alone(lake):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
    rival = ["DROP TABLE t", "CREATE TABLE t USING iceberg AS SELECT 2 AS id"]
    assert pause(lake, "INSERT INTO t VALUES (3)", lambda: lake.sql(*rival)) is not None
    assert pyiceberg_rows(lake.table_path("t")) == [(2,)]


@pytest.mark.parametrize("mode", ["copy-on-write", "merge-on-read"])
@pytest.mark.parametrize(
    ("statement", "rival", "conflicts", "left"),
    [
        ("DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (9)", False, [2, 3, 9]),
        ("DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (1)", True, [1, 1, 2, 3]),
        ("UPDATE t SET id = 0 WHERE id = 1", "DELETE FROM t WHERE id = 1", True, [2, 3]),
        (
            "CALL system.rewrite_data_files('t', NULL, NULL, map('rewrite-all', 'true'))",
            "DELETE FROM t WHERE id = 1",
            True,
            [2, 3],
        ),
    ],
)
def test_conflicts_with_sparks_commits(lake, spark, mode, statement, rival, conflicts, left):
    make_table(lake, properties=f"'write.delete.mode' = '{mode}', 'write.update.mode' = '{mode}'")
    lake.sql("INSERT INTO t VALUES (1), (2), (3)")
    error = pause(lake, statement, lambda: spark.sql(rival))
    assert "Conflict" in error if conflicts else error is None
    assert ids(lake.sql("SELECT * FROM t")) == left


def test_expiry_spares_a_snapshot_that_was_tagged_while_it_ran(lake):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id", "INSERT OVERWRITE t VALUES (2)")
    tag = f"ALTER TABLE t CREATE TAG v1 AS OF VERSION {snapshots_of(lake.table_path('t'))[0]}"
    assert (
        pause(lake, "CALL system.expire_snapshots('t', timestamp'2999-01-01')", lambda: lake.sql(tag)) is None
    )
    assert lake.sql("SELECT * FROM t VERSION AS OF 'v1'") == [(1,)]
