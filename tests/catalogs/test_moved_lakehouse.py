"""A lakehouse that was renamed, copied, unzipped or reached through a link keeps its names and its shortcuts."""

import os
import shutil
import tarfile
from contextlib import contextmanager
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judges.readers import deltalake_query, deltalake_rows, pyiceberg_rows
from support import ROOT, Lake, fingerprint

LAYOUTS = ("linked", "absolute", "relative", "in-place")


def unzipped(links):
    """Archives keep no links: they leave them out, or store them as plain files."""

    def copy(source, target):
        shutil.copytree(source, target, symlinks=True)
        for link in [path for path in target.rglob("*") if path.is_symlink()]:
            way = os.readlink(link)
            link.unlink()
            if links == "plain files":
                link.write_text(way)
            if links == "to the original":
                link.symlink_to((source / link.relative_to(target)).resolve())

    return copy


COPIES = {
    "with links": lambda source, target: shutil.copytree(source, target, symlinks=True),
    "links as copies": shutil.copytree,
    **{f"links {links}": unzipped(links) for links in ("lost", "plain files", "to the original")},
}


@pytest.fixture(scope="module")
def original(module_lake):
    (module_lake.path / "Files/raw").mkdir(parents=True)
    pq.write_table(pa.table({"id": [100]}), module_lake.path / "Files/raw/a.parquet")
    module_lake.sql(
        "CREATE TABLE t USING iceberg AS SELECT * FROM range(1, 3)",
        *(f"CALL system.create_shortcut('t', '{name}', layout => '{name}')" for name in LAYOUTS),
        "CALL system.add_files('t', 'parquet.`Files/raw`')",
        "INSERT INTO t VALUES (3)",
    )
    return module_lake


@contextmanager
def spoiled(lake):
    """Its files stay where they are, and whoever reads one fails."""
    saved = {file: file.read_bytes() for file in lake.path.rglob("*") if file.is_file()}
    for file in saved:
        file.write_bytes(b"spoiled")
    try:
        yield
    finally:
        for file, contents in saved.items():
            file.write_bytes(contents)


@pytest.mark.parametrize("how", COPIES)
def test_a_copy_needs_and_touches_nothing_of_the_original(original, tmp_path, how):
    COPIES[how](original.path, tmp_path / "other name")
    copy = Lake(tmp_path / "other name")
    untouched, before = original.fingerprint(), copy.fingerprint()
    sums = [f"SELECT sum(id) FROM delta.`{name}`" for name in LAYOUTS]
    firsts = [f"{query} VERSION AS OF 0" for query in sums]
    seconds = [f"{query} VERSION AS OF 1" for query in sums]

    with spoiled(original):
        read = copy.queries(["SELECT current_database()", "SELECT sum(id) FROM t", *sums, *firsts])
        copy.run("shortcut", "verify", "--all-versions")
    assert [rows.scalar() for rows in read] == [original.path.name, *[106] * 5, *[3] * 4]
    assert copy.fingerprint() == before

    copy.sql("INSERT INTO t VALUES (4)", "DELETE FROM t WHERE id = 1")
    assert original.fingerprint() == untouched
    with spoiled(original):
        assert [rows.scalar() for rows in copy.queries(seconds)] == [103] * 4
        rows = [(2,), (3,), (4,), (100,)]
        for folder in [*map(copy.shortcut_path, LAYOUTS[:3]), copy.table_path("t")]:
            assert sorted(deltalake_query(folder)) == rows, folder
        copy.sql("DELETE FROM t WHERE id = 100")
        copy.run("shortcut", "verify", "--all-versions")
    copy.sql("CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01 00:00:00')", "DROP TABLE t PURGE")
    assert original.fingerprint() == untouched


def test_a_lakehouse_of_the_release_keeps_its_name(tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.1.0.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    COPIES["links lost"](tmp_path / "lake", tmp_path / "renamed.Lakehouse")
    lake = Lake(tmp_path / "renamed.Lakehouse")
    before = lake.fingerprint()
    sums = [
        f"SELECT sum(amount) FROM {table}" for table in ("orders", "delta.orders", "delta.orders_absolute")
    ]
    assert lake.queries(sums) == [[(Decimal("104.50"),)]] * 3
    assert lake.fingerprint() == before
    lake.run("shortcut", "sync")
    assert len(deltalake_rows(lake.shortcut_path("customers"))) == 2

    lake.sql("DELETE FROM orders WHERE id = 1", "DROP TABLE customers PURGE", "DROP TABLE visits PURGE")
    again = Lake(lake.path.rename(tmp_path / "again"))
    assert again.queries(["SELECT current_database()", *sums]) == [[("lake",)], *[[(94,)]] * 3]


def test_a_name_is_told_by_tables_outside_the_default_namespace(lake, tmp_path):
    lake.sql("CREATE TABLE bronze.deep.t (id int) USING iceberg")
    (lake.path / "Files/_sandur.json").unlink()
    assert Lake(lake.path.rename(tmp_path / "bronze")).sql("SELECT current_database()") == [("lake",)]


def test_a_link_leads_to_the_same_lakehouse(lake, tmp_path):
    (tmp_path / "link").symlink_to(lake.path)
    linked = Lake(tmp_path / "link")
    linked.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id", "CALL system.create_shortcut('t')")
    for writer in (lake, linked):
        assert writer.run("sql", "-e", "INSERT INTO lake.t VALUES (2); SELECT * FROM delta.t").stderr == ""
    (tmp_path / "link").unlink()
    assert sorted(pyiceberg_rows(lake.table_path("t"))) == [(1,), (2,), (2,)]
    assert sorted(deltalake_rows(lake.shortcut_path("t"))) == [(1,), (2,), (2,)]


def test_a_copy_takes_its_own_data_in_tables(lake, tmp_path):
    lake.sql(
        f"CREATE TABLE t USING iceberg TBLPROPERTIES ('write.data.path' = '{lake.path}/Tables/dbo/t/data') "
        "AS SELECT 1 AS id",
        "CALL system.create_shortcut('t')",
    )
    before = fingerprint(lake.path)
    for name, statements in {"written": ["INSERT INTO t VALUES (2)"], "unwritten": []}.items():
        copy = Lake(shutil.copytree(lake.path, tmp_path / name))
        assert copy.sql(*statements, "SELECT count(*) FROM t") == [(1 + len(statements),)]
        assert len(deltalake_rows(copy.shortcut_path("dbo/t"))) == 1 + len(statements)
        copy.sql("DROP TABLE t PURGE")
        assert not list(copy.path.rglob("*.parquet"))
    assert fingerprint(lake.path) == before


def test_an_unknown_or_damaged_record_of_the_name_is_refused(lake):
    lake.sql("CREATE TABLE t (id int) USING iceberg")
    for text, words in [('{"format_version": 2}', "newer Sandur"), ("{", "_sandur.json is damaged")]:
        (lake.path / "Files/_sandur.json").write_text(text)
        assert words in lake.run("sql", "-e", "SELECT * FROM t", status=1).stderr
