"""A damaged or missing file gives an error that names it: never a crash, and never other rows."""

import os
from contextlib import contextmanager

import pytest

from support import Failure
from support.stores import CLOUDS, StoredLake

ROWS = [(n,) for n in range(30) if n not in (3, 14)]


def create(lake, version=2):
    lake.sql(
        f"CREATE TABLE t USING iceberg TBLPROPERTIES ('format-version' = '{version}', "
        "'write.delete.mode' = 'merge-on-read') AS SELECT * FROM range(10)",
        "CALL system.create_shortcut('t')",
        "INSERT INTO t SELECT * FROM range(10, 30)",
        "DELETE FROM t WHERE id IN (3, 14)",
    )


def block_ends(avro):
    """The sizes at which a cut leaves valid Avro."""
    marker = avro[-16:]
    return [at + 16 for at in range(len(avro) - 16) if avro.startswith(marker, at)]


def remains(file):
    """What may be left of a file. None is nothing at all."""
    data = file.read_bytes()
    sizes = [0, 20, len(data) // 2, len(data) - 2, *(block_ends(data) if file.suffix == ".avro" else [])]
    return [None, *(data[:size] for size in sizes)]


@contextmanager
def damaged(file, rest):
    whole = file.read_bytes()
    file.unlink()
    if rest is not None:
        file.write_bytes(rest)
    yield
    file.write_bytes(whole)


def files_of_the_snapshot(lake):
    paths = lake.sql(
        "SELECT file_path FROM t.files UNION SELECT path FROM t.manifests UNION "
        "(SELECT manifest_list FROM t.snapshots ORDER BY committed_at DESC LIMIT 1)"
    )
    return [lake.path / path for path in sorted(paths.column())]


@pytest.mark.parametrize("version", [2, 3])
def test_every_file_of_an_iceberg_table(lake, version):
    create(lake, version)
    files = files_of_the_snapshot(lake)
    assert len(files) >= 7
    for file in files:
        for rest in remains(file):
            with damaged(file, rest):
                (outcome,) = lake.attempt(["SELECT * FROM t ORDER BY id"])
            # Vectors are found by their offsets, so a Puffin file can do without its footer.
            spared = file.suffix == ".puffin" and rest and outcome == ROWS
            assert spared or (isinstance(outcome, Failure) and file.name in outcome.message), (file, rest)


def test_the_newest_table_metadata(lake):
    create(lake)
    file = lake.table_path("t") / "metadata/v3.metadata.json"
    for rest in remains(file)[1:]:
        with damaged(file, rest):
            assert file.name in lake.fails("SELECT * FROM t")


def test_every_file_of_a_shortcut(lake):
    create(lake)
    folder = lake.shortcut_path("t")
    (vector,) = folder.glob("_dv/*")
    commits = [folder / f"_delta_log/{version:020}.json" for version in (0, 1)]
    for file in [vector, *commits, *(file for file in files_of_the_snapshot(lake) if is_data(file))]:
        for rest in remains(file):
            with damaged(file, rest):
                assert file.name in lake.fails("SELECT * FROM delta.t"), rest


def is_data(file):
    return file.suffix == ".parquet" and "deletes" not in file.name


def test_a_manifest_cut_between_blocks_is_caught_by_its_entry_counts(lake):
    columns = ", ".join(f"id AS c{n}" for n in range(90))
    lake.sql(f"CREATE TABLE t USING iceberg PARTITIONED BY (c0) AS SELECT {columns} FROM range(40)")
    (file,) = lake.table_path("t").glob("metadata/*-m0.avro")
    whole = file.read_bytes()
    assert len(block_ends(whole)) > 1
    file.write_bytes(whole[: block_ends(whole)[-1]])
    for query in ("SELECT count(*) FROM t", "SELECT sum(c1) FROM t", "SELECT count(*) FROM t.files"):
        message = lake.fails(query)
        assert file.name in message
        assert "of its 40 entries" in message


WRITES = [
    "INSERT INTO t VALUES (100)",
    "UPDATE t SET id = id + 1000",
    "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))",
    "CALL system.rewrite_manifests('t')",
    "CALL system.remove_orphan_files(table => 't', older_than => TIMESTAMP '2000-01-02 00:00:00')",
]


@pytest.mark.parametrize(
    ("choice", "refused"),
    [
        ("path FROM t.manifests WHERE content = 0", [True, True, True, True]),
        # A lone manifest of deletes is not rewritten, and so not read.
        ("path FROM t.manifests WHERE content = 1", [True, True, False, True]),
        ("manifest_list FROM t.snapshots ORDER BY committed_at DESC", [True, True, True, True]),
    ],
)
def test_no_write_makes_the_loss_permanent(lake, choice, refused):
    """Each one fails, or leaves a table that is whole again once the file is restored."""
    create(lake)
    file = lake.path / lake.sql(f"SELECT {choice}")[0][0]
    for old in lake.table_path("t").rglob("*"):
        os.utime(old, (0, 0))
    whole = file.read_bytes()
    with damaged(file, whole[: block_ends(whole)[0]]):
        inserted, *others = lake.attempt(WRITES)
    assert [isinstance(outcome, Failure) and file.name in outcome.message for outcome in others] == refused
    expected = ROWS if isinstance(inserted, Failure) else [*ROWS, (100,)]
    lake.run("shortcut", "sync")
    assert (
        lake.queries([f"SELECT * FROM {table} ORDER BY id" for table in ("t", "delta.t")]) == [expected] * 2
    )


@pytest.mark.parametrize("store", CLOUDS)
def test_on_an_object_store(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    create(lake, version=3)
    paths = lake.sql(
        "SELECT min(file_path) FROM t.files GROUP BY content UNION SELECT min(path) FROM t.manifests"
    )
    for path in paths.column():
        file = path.partition(f"{lake.prefix}/")[2]
        whole = lake.read(file)
        for rest in (None, b"", whole[:20]):
            lake.write(file, rest)
            assert file in lake.fails("SELECT * FROM t")
        lake.write(file, whole)
