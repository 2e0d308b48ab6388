"""Every Iceberg table of the corpus, through a shortcut, read by Delta Kernel in DuckDB."""

import json
import re

import pytest

from judges.readers import duckdb_delta_rows
from support import ROOT, fingerprint
from support.shortcuts import snapshot_ids

EXPECTED = ROOT.parent / "shared/corpus/expected.json"
TABLES = (
    [t for t in json.loads(EXPECTED.read_text()) if t["format"] == "iceberg"] if EXPECTED.exists() else []
)


def in_duckdb_spelling(select):
    return re.sub(r"\bas string\b", "as varchar", select).replace("`", '"')


def as_spark_prints(value):
    """DuckDB gives a sum as a decimal."""
    return value if isinstance(value, str | None) else int(value)


@pytest.mark.usefixtures("corpus")
def test_no_table_is_left_out():
    assert len(TABLES) == 28


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table["path"])
def test_checks(lake, corpus, table):
    source = corpus / table["path"]
    before = fingerprint(source)
    lake.run("shortcut", "create", source, "--name=t")
    folder = lake.shortcut_path("t")
    snapshots = snapshot_ids(folder)
    for snapshot in {check["version"] for check in table["checks"]}:
        checks = [check for check in table["checks"] if check["version"] == snapshot]
        query = f"SELECT {', '.join(in_duckdb_spelling(check['select']) for check in checks)} FROM t"
        (row,) = duckdb_delta_rows(folder, query, None if snapshot is None else snapshots.index(snapshot))
        assert list(map(as_spark_prints, row)) == [check["value"] for check in checks], (snapshot, query)
    lake.run("shortcut", "verify", "--all-versions")
    assert fingerprint(source) == before
