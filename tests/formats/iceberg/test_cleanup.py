"""The procedures that delete files: expire_snapshots, remove_orphan_files and maintain."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judges.readers import deltalake_query, pyiceberg_table
from judges.twins import snapshots_of, version_files
from support import Failure, assert_same_rows, fingerprint
from support.files import age, plant
from support.shortcuts import copies, vectors

EXPIRE_ALL = "CALL system.expire_snapshots('t', timestamp'2999-01-01')"
ORPHANS = "CALL system.remove_orphan_files('t')"
MERGE_ON_READ = "'write.delete.mode' = 'merge-on-read'"


def inserts(*values):
    return [f"INSERT INTO t VALUES {each}" for each in values]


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


@pytest.mark.sanitized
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


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM t WHERE id = 1",
        "INSERT OVERWRITE t VALUES (3)",
        "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))",
    ],
)
@pytest.mark.sanitized
def test_upkeep_deletes_no_file_that_was_added_where_it_lay(lake, tmp_path, change):
    lake.sql(
        f"CREATE TABLE t (id bigint) USING iceberg TBLPROPERTIES ('write.data.path' = '{lake.path}/Files/mixed')",
        "CREATE TABLE other USING iceberg AS SELECT 1L AS id",
        "INSERT INTO t VALUES (1)",
    )
    (written,) = (lake.path / "Files/mixed").iterdir()
    users = [
        lake.path / "Files/raw",
        lake.path / "Files/mixed/raw",
        tmp_path / "outside",
        tmp_path / "linked",
    ]
    for folder in users:
        folder.mkdir()
        pq.write_table(pa.table({"id": [1]}), folder / "rows.parquet")
    (lake.table_path("t") / "link").symlink_to(users[-1])
    sources = [*users[:-1], lake.table_path("t") / "link", lake.table_path("other") / "data"]
    before = [fingerprint(folder) for folder in sources]
    lake.sql(*(f"CALL system.add_files('t', 'parquet.`{folder}`')" for folder in sources), change)
    age(tmp_path)
    lake.sql(EXPIRE_ALL, ORPHANS, "CALL system.maintain()")
    assert not written.exists()
    lake.sql("DROP TABLE t PURGE")
    assert [fingerprint(folder) for folder in [*users, sources[-1]]] == before


def test_expiry_deletes_added_files_when_told_to(lake):
    lake.sql("CREATE TABLE t (id bigint) USING iceberg")
    (lake.path / "Files/raw").mkdir()
    pq.write_table(pa.table({"id": [1]}), lake.path / "Files/raw/rows.parquet")
    lake.sql(
        "CALL system.add_files('t', 'parquet.`Files/raw`')",
        "TRUNCATE TABLE t",
        "CALL system.expire_snapshots('t', timestamp'2999-01-01', delete_imported_files => true)",
    )
    assert not list((lake.path / "Files/raw").iterdir())


def test_one_call_does_all_upkeep(lake, spark):
    lake.sql(
        "CREATE TABLE deep.er.t (id int) USING iceberg",
        *(f"INSERT INTO deep.er.t VALUES ({n})" for n in range(6)),
        "CREATE TABLE shared USING iceberg TBLPROPERTIES ('gc.enabled' = 'false') AS SELECT 1 AS id",
        "CREATE TABLE gone USING iceberg AS SELECT 1 AS id",
        "DROP TABLE gone",
    )
    folder = lake.table_path("deep.er.t")
    plant(folder / "data/orphan.parquet")
    age(lake.path)
    dropped = lake.warehouse / ".dropped"
    assert_same_rows(
        lake.sql("CALL system.maintain()"),
        [("spark_catalog.deep.er.t", 6, 0, 1), ("spark_catalog.lake.shared", 0, 0, 0)],
    )
    assert list(dropped.rglob("*.parquet"))
    lake.sql("CALL system.maintain(older_than => current_timestamp())")
    assert not list(dropped.rglob("*.parquet"))
    assert stored_files(folder) == needed_files(folder)
    assert len(list(folder.glob("data/*"))) == 1
    assert sorted(spark.sql("SELECT * FROM deep.er.t").column()) == list(range(6))


def test_upkeep_goes_on_past_a_damaged_table(lake):
    lake.sql(*(f"CREATE TABLE {name} USING iceberg AS SELECT 1 AS id" for name in "at"), "TRUNCATE TABLE t")
    version_files(lake.table_path("a"))[-1].write_text("{")
    assert "1 of 2 tables" in lake.fails("CALL system.maintain(older_than => current_timestamp())")
    assert not list(lake.table_path("t").rglob("*.parquet"))


def test_upkeep_leaves_a_users_files_in_the_tables_folder(lake):
    lake.sql(*(f"CREATE TABLE {name} USING iceberg AS SELECT 1L AS id" for name in ("t", "plain")))
    folder = lake.table_path("t")
    users = plant(folder / "raw/a.parquet", folder / "data/raw/b.parquet")
    for path in users:
        pq.write_table(pa.table({"id": [1]}), path)
        lake.sql(f"CALL system.add_files('t', 'parquet.`{Path(path).parent}`')")
    (notes,) = plant(lake.table_path("plain") / "notes.txt")
    plant(folder / "data/9e1b7c52-6a7e-4b0c-8a55-0c9d1f3e2a44-0.parquet")
    age(lake.path)
    lake.sql("TRUNCATE TABLE t", "CALL system.maintain(older_than => current_timestamp())", ORPHANS)
    assert set(map(str, folder.rglob("*.parquet"))) == users
    assert Path(notes).exists()
    lake.sql(f"CALL system.remove_orphan_files('t', location => '{folder}')")
    assert not list(folder.rglob("*.parquet"))
