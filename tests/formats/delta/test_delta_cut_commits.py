"""A Delta commit that has lost its last lines is an error, wherever its writer kept counts."""

import json
import re
import tarfile

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

from support import ROOT, Failure


def commits_of(table):
    return sorted((table / "_delta_log").glob("?" * 20 + ".json"))


def cuts_that_go_unnoticed(lake, table):
    """(operation, actions lost) for each cut of a commit that gives other rows, and no error."""
    copies = {}
    for version, commit in enumerate(commits_of(table)):
        lines = commit.read_text().splitlines(keepends=True)
        actions = [json.loads(line) for line in lines]
        operation = next(action["commitInfo"]["operation"] for action in actions if "commitInfo" in action)
        for kept in {len(lines) - 1, 1} - {0, len(lines)}:
            copy = table.with_name(f"{table.name}-{version}-{kept}")
            (copy / "_delta_log").mkdir(parents=True)
            for file in [*table.iterdir(), *commit.parent.glob("0*.json"), *commit.parent.glob("0*.crc")]:
                if file != commit and file != commit.parent:
                    (copy / file.relative_to(table)).symlink_to(file)
            (copy / "_delta_log" / commit.name).write_text("".join(lines[:kept]))
            copies[copy] = version, operation, {next(iter(action)) for action in actions[kept:]}

    def read(folder, version):
        return f"SELECT * FROM delta.`{folder}` VERSION AS OF {version} ORDER BY id"

    whole = lake.queries([read(table, version) for version in range(len(commits_of(table)))])
    outcomes = lake.attempt([read(copy, version) for copy, (version, *_) in copies.items()])
    unnoticed = []
    for (version, operation, lost), outcome in zip(copies.values(), outcomes, strict=True):
        if isinstance(outcome, Failure):
            assert re.search(rf"{version:020}\.(json|crc)", outcome.message)
        elif outcome != whole[version] or (outcome and outcome.columns != whole[version].columns):
            unnoticed.append((operation, lost))
    return unnoticed


def test_sparks_commits(lake, recorded_spark):
    table = "delta.`Tables/t`"
    recorded_spark.sql(
        f"CREATE TABLE {table} USING delta AS SELECT id, id % 2 AS n FROM range(0, 10, 1, 2)",
        f"INSERT INTO {table} SELECT id, 1 FROM range(10) WHERE id < rand() - 1",
        f"INSERT INTO {table} SELECT id, 1 FROM range(10, 30, 1, 3) WHERE id > 16",
        f"DELETE FROM {table} WHERE id IN (3, 20)",
        f"ALTER TABLE {table} SET TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true)",
        f"DELETE FROM {table} WHERE id < 6 OR id = 25",
        f"RESTORE TABLE {table} TO VERSION AS OF 3",
        f"OPTIMIZE {table}",
        f"ALTER TABLE {table} ADD COLUMN note string",
    )
    recorded_spark.copy_tables(lake.path)
    assert cuts_that_go_unnoticed(lake, lake.shortcut_path("t")) == []


def test_the_commits_of_deltalake(lake):
    def rows(*ids):
        return pa.table({"id": ids, "part": [n % 2 for n in ids]})

    folder = lake.shortcut_path("t")
    write_deltalake(
        folder, rows(1, 2, 3, 4), partition_by="part", configuration={"delta.enableChangeDataFeed": "true"}
    )
    write_deltalake(folder, rows(5, 6), mode="append")
    DeltaTable(folder).delete("id IN (1, 6)")
    DeltaTable(folder).update({"id": "id + 10"}, predicate="id = 2")
    merge = DeltaTable(folder).merge(rows(3, 7), "s.id = t.id", source_alias="s", target_alias="t")
    merge.when_matched_delete().when_not_matched_insert_all().execute()
    DeltaTable(folder).optimize.compact()
    write_deltalake(folder, rows(8), mode="overwrite", predicate="part = 0")
    write_deltalake(folder, rows(9, 10), mode="overwrite")
    DeltaTable(folder).restore(2)
    assert cuts_that_go_unnoticed(lake, folder) == []


def test_a_checksum_tells_what_the_commit_does_not(lake):
    folder = lake.shortcut_path("t")
    for ids in ([1, 2], [3, 4]):
        write_deltalake(folder, pa.table({"id": ids, "part": ids}), partition_by="part", mode="append")
    sizes = [file.stat().st_size for file in folder.rglob("*.parquet")]
    checksum = commits_of(folder)[1].with_suffix(".crc")
    checksum.write_text(json.dumps({"numFiles": len(sizes), "tableSizeBytes": sum(sizes)}))
    write_deltalake(folder, pa.table({"id": [5], "part": [5]}), mode="append")
    count = "SELECT count(*) FROM delta.`Tables/t`"
    assert lake.sql(count) == [(5,)]

    first = commits_of(folder)[0]
    lines = [line for line in first.read_text().splitlines() if "commitInfo" not in line]
    first.write_text("\n".join(lines[:-1]))
    assert checksum.name in lake.fails(count)


def test_a_shortcut_is_neither_read_nor_built_on(lake):
    lake.sql(
        "CREATE TABLE t USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read') AS SELECT * FROM range(9)",
        "CALL system.create_shortcut('t')",
        "DELETE FROM t WHERE id = 3",
        "ALTER TABLE t ADD COLUMN note string",
        "INSERT INTO t VALUES (10, 'a')",
    )
    folder = lake.shortcut_path("t")
    assert cuts_that_go_unnoticed(lake, folder) == []

    commits = commits_of(folder)
    commits[-1].write_text("".join(commits[-1].read_text().splitlines(keepends=True)[:-1]))
    assert commits[-1].name in lake.run("sql", "-e", "INSERT INTO t VALUES (11, 'b')", status=None).stderr
    for command in ("sync", "verify"):
        done = lake.run("shortcut", command, "t", status=1)
        assert commits[-1].name in done.stdout + done.stderr
    assert commits_of(folder) == commits


def test_the_commits_of_the_first_release(lake):
    with tarfile.open(ROOT / "tests/releases/0.1.0.tar.gz") as archive:
        archive.extractall(lake.path, filter="data")
    cut = []
    for log in lake.path.rglob("_delta_log"):
        *lines, last = (newest := commits_of(log.parent)[-1]).read_text().splitlines(keepends=True)
        if (
            last.startswith(('{"add"', '{"remove"'))
            and not newest.with_suffix(".checkpoint.parquet").exists()
        ):
            newest.write_text("".join(lines))
            cut.append(newest)
    assert cut
    for file, failure in zip(
        cut, lake.attempt([f"SELECT * FROM delta.`{file.parents[1]}`" for file in cut]), strict=True
    ):
        assert f"{file} is cut short" in failure.message


def test_a_checksum_shows_that_the_newest_commit_is_lost(lake):
    folder = lake.shortcut_path("t")
    for n in (1, 2):
        write_deltalake(folder, pa.table({"id": [n]}), mode="append")
    lost = commits_of(folder)[-1]
    checksum = lost.with_suffix(".crc")
    checksum.write_text(json.dumps({"metadata": {"id": DeltaTable(folder).metadata().id}}))
    lost.unlink()
    table = "delta.`Tables/t`"
    assert checksum.name in lake.fails(f"SELECT * FROM {table}")
    assert lake.sql(f"SELECT * FROM {table} VERSION AS OF 0") == [(1,)]
    checksum.write_text(json.dumps({"metadata": {"id": "of another table"}}))
    assert lake.sql(f"SELECT * FROM {table}") == [(1,)]
