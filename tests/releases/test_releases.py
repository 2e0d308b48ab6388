"""A lakehouse that a release wrote opens whole, takes writes and syncs. The archives never change."""

import fcntl
import itertools
import shutil
import tarfile
from decimal import Decimal
from pathlib import Path

import pytest

from judges.readers import deltalake_query, deltalake_rows, pyiceberg_rows
from support import ROOT, Lake, assert_same_rows

RELEASES = ["0.1.0"]
OPENING = [(1, Decimal("10.50")), (2, Decimal(20)), (3, Decimal(30))]
ORDERS = [(1, Decimal("10.50")), (3, Decimal(30)), (4, Decimal(64))]


@pytest.fixture(params=itertools.product(RELEASES, ["in place", "elsewhere"]), ids=" ".join)
def kept(request, tmp_path):
    """At the place where it was written, or unpacked under another name."""
    release, place = request.param
    home = Path(f"/tmp/sandur-release-{release}")
    with open(ROOT / f"tests/releases/{release}.tar.gz", "rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(mode=0o700)
        with tarfile.open(fileobj=file) as archive:
            archive.extractall(home, filter="data")
        yield Lake(home / "lake" if place == "in place" else shutil.move(home / "lake", tmp_path / "renamed"))
        shutil.rmtree(home)


def test_it_opens_whole(kept):
    before = kept.fingerprint()
    for table in ["orders", "delta.orders", "delta.orders_absolute"]:
        assert_same_rows(kept.sql(f"SELECT id, amount FROM {table}"), ORDERS)
    for table in ["orders VERSION AS OF 'opening'", "delta.orders VERSION AS OF 0"]:
        assert_same_rows(kept.sql(f"SELECT id, price FROM {table}"), OPENING)
    assert_same_rows(kept.sql("SELECT id, amount FROM lake.orders.branch_draft"), [*ORDERS, (5, None)])
    for side in ["lake", "delta"]:
        assert kept.sql(f"SELECT name, home.zip FROM {side}.customers ORDER BY id") == [
            ("Ann", "01950"),
            ("雪", None),
        ]
        assert kept.sql(f"SELECT id FROM {side}.visits ORDER BY id") == [(1,), (3,)]
    verdicts = kept.listing("shortcut", "verify", "--all-versions")
    assert {(row[0], row[-1]) for row in verdicts} == {
        (name, "equal") for name in ["customers", "orders", "orders_absolute", "visits"]
    }
    assert kept.fingerprint() == before


def test_it_takes_writes_and_syncs(kept):
    kept.sql(
        "INSERT INTO orders VALUES (6, 2, DATE '2024-01-31', 6)",
        "DELETE FROM orders WHERE id = 1",
        "DELETE FROM customers WHERE id = 1",
        "DELETE FROM visits WHERE id = 1",
    )
    assert [row[4] for row in kept.listing("shortcut", "sync")] == [0, 0, 0, 0]
    kept.run("shortcut", "verify", "--all-versions")
    orders = [*ORDERS[1:], (6, Decimal(6))]
    assert_same_rows([(row[0], row[3]) for row in pyiceberg_rows(kept.table_path("lake.orders"))], orders)
    for name in ["orders", "orders_absolute"]:
        assert_same_rows(deltalake_query(kept.shortcut_path(name), "SELECT id, amount FROM t"), orders)
    assert deltalake_rows(kept.shortcut_path("customers")) == [(2, "雪", None)]
    assert deltalake_query(kept.table_path("lake.visits"), "SELECT id FROM t") == [(3,)]


def test_its_model_gives_a_report_and_a_project(kept):
    kept.run("report", "model.yaml", "-o", "page.html")
    assert "104.5" in (kept.path / "page.html").read_text(encoding="utf-8")
    kept.run("powerbi", "model.yaml", "-o", "project")
    assert list((kept.path / "project").glob("*.pbip"))
