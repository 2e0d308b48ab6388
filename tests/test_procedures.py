"""Upkeep: compaction, expiry, orphan files, and adding files."""

import json
import os
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import Failure, assert_same_rows, fingerprint
from support.readers import deltalake_query, pyiceberg_rows, pyiceberg_table
from support.shortcuts import copies, vectors
from support.twins import metadata_of, snapshots_of, version_files

EXPIRE_ALL = "CALL system.expire_snapshots('t', timestamp'2999-01-01')"
ORPHANS = "CALL system.remove_orphan_files('t')"
MERGE_ON_READ = "'write.delete.mode' = 'merge-on-read'"
# The engines' files differ in size.
SIZES = ("rewritten_bytes_count", "added_bytes_count")


def inserts(*values):
    return [f"INSERT INTO t VALUES {each}" for each in values]


def age(folder):
    """Makes everything below the folder four days old."""
    then = time.time() - 4 * 86400
    for path in folder.rglob("*"):
        os.utime(path, (then, then), follow_symlinks=False)


def plant(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("stray")
    return set(map(str, paths))


def needed_files(folder):
    """The files that the table's snapshots refer to, as PyIceberg finds them."""
    table = pyiceberg_table(folder)
    needed = set()
    for snapshot in table.snapshots():
        needed.add(snapshot.manifest_list)
        for manifest in snapshot.manifests(table.io):
            needed.add(manifest.manifest_path)
            needed.update(entry.data_file.file_path for entry in manifest.fetch_manifest_entry(table.io))
    return {Path(path.removeprefix("file:")) for path in needed}


def stored_files(folder):
    return {path for path in folder.rglob("[!.]*") if path.suffix in (".avro", ".parquet", ".puffin")}


def test_compaction_picks_the_files_that_spark_picks(twins):
    def compact(arguments=""):
        return f"CALL system.rewrite_data_files(table => 't'{arguments})"

    twins.run(
        "CREATE TABLE t (id int, k string) USING iceberg PARTITIONED BY (k)",
        compact(),
        *inserts("(5, 'a'), (1, 'b'), (1, 'c')", "(4, 'a'), (2, 'b'), (2, 'c')", "(3, 'a')", "(2, 'a')"),
        compact(),
        *inserts("(1, 'a')"),
        compact(),
        compact(""", options => map('min-input-files', '2'), where => 'k = "b"'"""),
        "!" + compact(", strategy => 'sort'"),
        "!" + compact(", strategy => 'binpack', sort_order => 'id'"),
        "!" + compact(", options => map('no-such-option', '1')"),
        "!" + compact(", options => map('min-file-size-bytes', '999999999999')"),
        "!" + compact(", where => 'absent = 1'"),
        "ALTER TABLE t DROP PARTITION FIELD k",
        "ALTER TABLE t WRITE ORDERED BY id DESC, k",
        compact(", strategy => 'sort', options => map('rewrite-all', 'true')"),
        "SELECT id, k, _pos FROM t",
        ignoring=SIZES,
    )
    twins.check(insert="(6, 'd')")
    twins.lake.sql(compact(", sort_order => 'k DESC NULLS LAST, id', options => map('rewrite-all', 'true')"))
    rows = pyiceberg_rows(twins.lake.table_path("t"))
    assert " ".join(f"{k}{n}" for n, k in rows) == "d6 c1 c2 b1 b2 a1 a2 a3 a4 a5"


@pytest.mark.parametrize("version", [2, 3])
def test_compaction_applies_deletes_and_keeps_lineage(lake, spark, version):
    query = "SELECT id" + (", _row_id, _last_updated_sequence_number" * (version == 3)) + " FROM t"
    *_, before, result, after, files = lake.queries(
        [
            f"CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ('format-version' = {version}, {MERGE_ON_READ})",
            *inserts("(1), (2), (3)", "(4), (5), (6), (7), (8)"),
            "CALL system.create_shortcut('t')",
            "DELETE FROM t WHERE id IN (2, 5)",
            query,
            "CALL system.rewrite_data_files('t')",
            query,
            "SELECT content, record_count FROM t.files",
        ]
    )
    (counts,) = result.dicts()
    assert (counts["rewritten_data_files_count"], counts["added_data_files_count"]) == (2, 1)
    assert files == [(0, 6)]
    assert_same_rows(after, before)
    assert_same_rows(spark.sql(query), before)
    assert sorted(deltalake_query(lake.shortcut_path("t")).column()) == [1, 3, 4, 6, 7, 8]


def test_rewriting_position_deletes(twins):
    twins.run(
        "CREATE TABLE t (id int, k string) USING iceberg PARTITIONED BY (k) "
        f"TBLPROPERTIES ({MERGE_ON_READ}, 'write.delete.granularity' = 'partition')",
        "INSERT INTO t SELECT id, if(id < 10, 'a', 'b') FROM range(20)",
        *(f"DELETE FROM t WHERE id IN ({ids})" for ids in ("1, 11", "2", "3")),
        "CALL system.rewrite_position_delete_files('t')",
        "CALL system.rewrite_position_delete_files('t', map('min-input-files', '3'))",
        "CALL system.rewrite_position_delete_files('t', map('rewrite-all', 'true'), 'k = \"b\"')",
        "SELECT partition.k, record_count FROM lake.t.delete_files",
        ignoring=SIZES,
    )
    twins.check(insert="(20, 'a')")
    assert len(pyiceberg_rows(twins.lake.table_path("t"))) == 17


def test_rewriting_manifests(twins):
    rewrite = "CALL system.rewrite_manifests('t')"
    twins.run(
        f"CREATE TABLE t (id int, k string) USING iceberg PARTITIONED BY (k) TBLPROPERTIES ({MERGE_ON_READ})",
        rewrite,
        *inserts("(1, 'b'), (2, 'b')"),
        rewrite,
        *inserts("(3, 'a'), (4, 'a')"),
        "DELETE FROM t WHERE id = 1",
        "DELETE FROM t WHERE id = 3",
        "ALTER TABLE t DROP PARTITION FIELD k",
        rewrite,
        "CALL system.rewrite_manifests(table => 't', spec_id => 0)",
        "!CALL system.rewrite_manifests(table => 't', spec_id => 7)",
        "SELECT content, partition_spec_id, existing_data_files_count FROM lake.t.manifests",
    )
    twins.check(insert="(7, 'd')")
    assert sorted(pyiceberg_rows(twins.lake.table_path("t")).column()) == [2, 4, 7]


def test_expiry_keeps_and_deletes_what_spark_does(twins):
    twins.run(
        f"CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ({MERGE_ON_READ})",
        *inserts("(1), (2)"),
        "DELETE FROM t WHERE id = 1",
        "INSERT OVERWRITE t VALUES (3)",
        "ALTER TABLE t CREATE TAG kept",
        "ALTER TABLE t CREATE BRANCH b WITH SNAPSHOT RETENTION 2 SNAPSHOTS",
        *(f"INSERT OVERWRITE lake.t.branch_b VALUES ({n})" for n in (4, 5, 6)),
        *(f"INSERT OVERWRITE t VALUES ({n})" for n in (7, 8, 9, 10)),
    )
    folder = twins.lake.table_path("t")
    for statements in (
        [
            "CALL system.expire_snapshots('t')",
            "!CALL system.expire_snapshots(table => 't', snapshot_ids => array($3))",
            "!CALL system.expire_snapshots(table => 't', retain_last => 0)",
            "CALL system.expire_snapshots(table => 't', snapshot_ids => array($8))",
            "CALL system.expire_snapshots('t', timestamp'2999-01-01', 2)",
            "SELECT * FROM t VERSION AS OF $5",
            "SELECT * FROM t VERSION AS OF 'kept'",
            "!SELECT * FROM t VERSION AS OF $4",
        ],
        ["ALTER TABLE t DROP BRANCH b", "ALTER TABLE t DROP TAG kept", EXPIRE_ALL],
    ):
        twins.run(*statements)
        twins.check()
        assert stored_files(folder) == needed_files(folder)
    twins.check(insert="(11)")


def test_expiry_spares_files_that_came_back_or_share_a_puffin_file(lake, spark):
    lake.sql(
        f"CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ('format-version' = 3, {MERGE_ON_READ})",
        *inserts("(1), (2), (3)", "(4), (5), (6)"),
        "DELETE FROM t WHERE id IN (1, 4)",
        "DELETE FROM t WHERE id = 2",
        "TRUNCATE TABLE t",
    )
    fourth = snapshots_of(lake.table_path("t"))[3]
    (counts,) = lake.sql(f"CALL system.rollback_to_snapshot('t', {fourth})", EXPIRE_ALL)
    assert counts[:3] == (0, 0, 0)
    assert sorted(spark.sql("SELECT * FROM t")) == [(3,), (5,), (6,)]


def test_upkeep_catches_a_shortcut_up_and_clears_its_expired_files(lake, spark):
    lake.sql(
        f"CREATE TABLE t (id int) USING iceberg TBLPROPERTIES ({MERGE_ON_READ})",
        *inserts("(1), (2), (3), (4)"),
        "CALL system.create_shortcut(table => 't', name => 'copied', deletes => 'rewrite')",
        "CALL system.create_shortcut(table => 't', name => 'marked', deletes => 'vectors')",
        "DELETE FROM t WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
    )
    spark.sql("DELETE FROM t WHERE id = 3")
    lake.sql(EXPIRE_ALL)
    assert len(copies(lake.shortcut_path("copied"))) == len(vectors(lake.shortcut_path("marked"))) == 1
    age(lake.path)
    assert lake.sql(ORPHANS) == []
    for name in ("copied", "marked"):
        assert deltalake_query(lake.shortcut_path(name)) == [(4,)]


def test_upkeep_spares_what_a_shortcut_that_stays_behind_needs(lake):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
    lake.run("shortcut", "create", version_files(lake.table_path("t"))[0], "--name", "pinned")
    lake.sql("INSERT OVERWRITE t VALUES (2)", "INSERT OVERWRITE t VALUES (3)")
    assert lake.sql(EXPIRE_ALL)[0][0] == 1
    age(lake.path)
    assert lake.sql(ORPHANS) == []
    assert deltalake_query(lake.shortcut_path("pinned")) == [(1,)]
    lake.run("shortcut", "drop", "pinned")
    assert len(lake.sql(ORPHANS)) == 1


def test_orphans_are_those_that_spark_finds(lake, spark):
    spark.sql("CREATE TABLE t (id int, _k string) USING iceberg PARTITIONED BY (_k)", *inserts("(1, 'a b')"))
    lake.sql(
        "ALTER TABLE t CREATE BRANCH b",
        "INSERT INTO t.branch_b VALUES (2, '100%')",
        "INSERT OVERWRITE t VALUES (3, '氷')",
        "CALL system.create_shortcut(table => 't', layout => 'in-place')",
    )
    spark.sql("CALL system.compute_table_stats('t')")
    folder = lake.table_path("t")
    orphans = plant(folder / "data/_k=a+b/x.parquet", folder / "metadata/x.avro", folder / "notes/x.txt")
    plant(folder / "_private/x", folder / "data/.hidden")
    age(folder)
    plant(folder / "data/young.parquet")

    dry_run = "CALL system.remove_orphan_files(table => 't', dry_run => true)"
    lake.run("shortcut", "sync")
    before = fingerprint(folder)
    ours, theirs = lake.sql(dry_run), spark.sql(dry_run)
    assert ours.columns == theirs.columns
    assert set(ours.column()) == {path.removeprefix("file:") for path in theirs.column()} == orphans
    assert fingerprint(folder) == before
    only_notes = f"CALL system.remove_orphan_files(table => 't', location => '{folder}/notes')"
    assert [len(rows) for rows in lake.queries([only_notes, ORPHANS])] == [1, 2]
    assert {str(folder / name) for name in before.keys() - fingerprint(folder).keys()} == orphans


def test_orphan_cleanup_stays_out_of_what_is_not_the_tables(lake, tmp_path):
    lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT 1 AS id", "CREATE TABLE u USING iceberg AS SELECT 2 AS id"
    )
    folder = lake.table_path("t")
    plant(folder / "iceberg/metadata/v1.metadata.json", folder / "iceberg/data/x.parquet")
    plant(folder / "delta/_delta_log/0.json", folder / "delta/x.parquet", tmp_path / "outside/x")
    # The table's data has gone to another disk.
    (folder / "data").rename(tmp_path / "outside/data")
    (folder / "data").symlink_to(tmp_path / "outside/data")
    left_by_a_crash = plant(folder / "metadata/.sandur-1.tmp")
    age(tmp_path)
    before = fingerprint(tmp_path)

    refused = [
        f"CALL system.remove_orphan_files(table => 't', location => '{lake.table_path('u')}')",
        f"CALL system.remove_orphan_files(table => 't', location => '{folder}/..')",
        "CALL system.remove_orphan_files('t', current_timestamp() - INTERVAL 23 HOURS)",
    ]
    assert all(isinstance(outcome, Failure) for outcome in lake.attempt(refused))
    assert (
        lake.sql(f"CALL system.remove_orphan_files(table => 't', location => '{folder}/iceberg/data')") == []
    )
    assert set(lake.sql(ORPHANS).column()) == left_by_a_crash
    assert len(fingerprint(tmp_path)) == len(before) - 1


def test_orphan_cleanup_knows_a_file_by_any_of_its_paths(lake, tmp_path):
    lake.sql("CREATE TABLE t (id bigint) USING iceberg")
    folder = lake.table_path("t")
    (folder / "imported").mkdir()
    pq.write_table(pa.table({"id": [1]}), folder / "imported/a.parquet")
    (folder / "linked").symlink_to(folder / "imported")
    lake.sql(f"CALL system.add_files('t', 'parquet.`{folder}/linked`')")
    age(folder)
    assert lake.queries([ORPHANS, "SELECT * FROM t"]) == [[], [(1,)]]


@pytest.mark.parametrize("damage", ["gc.enabled", "manifest"])
def test_upkeep_deletes_nothing_unless_it_knows_all_that_is_needed(lake, damage):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id", "INSERT OVERWRITE t VALUES (2)")
    folder = lake.table_path("t")
    if damage == "manifest":
        manifest = Path(lake.sql("SELECT path FROM t.manifests WHERE added_data_files_count = 1").scalar())
        manifest.write_bytes(manifest.read_bytes()[:-20])
    else:
        lake.sql("ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false')")
    plant(folder / "data/x.parquet")
    age(folder)
    before = stored_files(folder)
    for call in (ORPHANS, EXPIRE_ALL):
        assert damage in lake.run("sql", "-e", call, status=None).stderr
    assert stored_files(folder) == before


def test_adding_files(twins, tmp_path):
    source = tmp_path / "source"
    for n, (day, kind) in enumerate(
        [("2024-01-01", "a%20b"), ("2024-01-02", "c"), ("2024-01-02", "__HIVE_DEFAULT_PARTITION__")]
    ):
        (source / f"day={day}/kind={kind}").mkdir(parents=True)
        rows = pa.table({"name": [f"n{n}", None], "id": [n, n + 10]})
        pq.write_table(rows, source / f"day={day}/kind={kind}/part.parquet")
    add = f"CALL system.add_files(table => 't', source_table => '`parquet`.`{source}`'"
    twins.run(
        "CREATE TABLE t (id bigint, name string, day date, kind string) USING iceberg PARTITIONED BY (day, kind)",
        f"{add}, partition_filter => map('day', '2024-01-02'))",
        f"!{add})",
        f"!{add}, partition_filter => map('absent', '1'))",
        f"{add}, partition_filter => map('day', '2024-01-01'), check_duplicate_files => false)",
        "ALTER TABLE t RENAME COLUMN name TO label",
        "SELECT * FROM t WHERE id > 10 OR kind = 'a b'",
        "SELECT partition, record_count, null_value_counts[2] AS nulls, lower_bounds[1] AS low FROM lake.t.files",
        ignoring=["changed_partition_count"],  # which Spark leaves NULL
    )
    mappings = [
        json.loads(metadata_of(each.table_path("t"))["properties"]["schema.name-mapping.default"])
        for each in (twins.lake, twins.other_lake)
    ]
    assert [{**field, "names": sorted(field["names"])} for field in mappings[0]] == [
        {**field, "names": sorted(field["names"])} for field in mappings[1]
    ]
    rows = twins.spark.sql("INSERT INTO t VALUES (7, 'x', NULL, NULL)", "SELECT * FROM t")
    assert_same_rows(twins.lake.sql("SELECT * FROM t"), rows)
    assert_same_rows(pyiceberg_rows(twins.lake.table_path("t")), rows)


def test_files_that_would_be_misread_are_not_added(lake):
    lake.sql("CREATE TABLE t (id int NOT NULL, name string) USING iceberg")
    ids = pa.array([1], pa.int32())
    tables = {
        "null": pa.table({"id": pa.array([None], pa.int32())}),
        "missing": pa.table({"name": ["a"]}),
        "text": pa.table({"id": ["1"]}),
        "wider": pa.table({"id": [1]}),
        "case": pa.table({"id": ids, "NAME": ["a"]}),
        "ids": pa.table([ids], pa.schema([pa.field("id", pa.int32(), metadata={"PARQUET:field_id": "2"})])),
    }
    for name, table in tables.items():
        (lake.path / "Files" / name).mkdir()
        pq.write_table(table, lake.path / "Files" / name / "part.parquet")
    before = lake.fingerprint()
    outcomes = lake.attempt([f"CALL system.add_files('t', 'parquet.`Files/{name}`')" for name in tables])
    for name, outcome in zip(tables, outcomes, strict=True):
        assert isinstance(outcome, Failure) and f"{name}/part.parquet" in outcome.message, name
    assert lake.fingerprint() == before


def test_wrong_calls_are_explained(lake):
    lake.sql("CREATE TABLE t (id int) USING iceberg")
    expected = {
        "migrate('t')": "Procedure system.migrate is not supported",
        "rewrite_data_files('t', 'sort', 'zorder(id)')": "zorder is not supported",
        "expire_snapshots()": "needs the argument table",
        "expire_snapshots('absent')": "lake.absent not found",
        "expire_snapshots('t', 1700000000000)": "older_than must be of type timestamp",
        "expire_snapshots(table => 't', older => 1)": "has no parameter older",
        "rewrite_manifests(table => 't', table => 't')": "given twice",
    }
    outcomes = lake.attempt([f"CALL system.{call}" for call in expected])
    for words, outcome in zip(expected.values(), outcomes, strict=True):
        assert words in outcome.message
