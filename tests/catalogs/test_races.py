"""Several processes write to one table at once."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

import pytest

from judges.readers import deltalake_query, pyiceberg_rows
from support import Failure
from support.stores import STORES, StoredLake

WRITERS = 8


def at_once(work, count):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


@pytest.mark.parametrize("store", STORES)
def test_racing_inserts_all_land_once_on_both_sides(store, tmp_path, long):
    each = 25 if long else 5
    total = WRITERS * each
    lake = StoredLake(store, tmp_path)
    lake.sql("CREATE TABLE t (id int) USING iceberg", "CALL system.create_shortcut('t')")
    at_once(
        lambda writer: lake.sql(*(f"INSERT INTO t VALUES ({writer * each + n})" for n in range(each))),
        WRITERS,
    )

    table, shortcut, files = lake.queries(
        ["SELECT * FROM t", "SELECT * FROM delta.t", "SELECT file_path FROM t.files"]
    )
    assert sorted(table) == sorted(shortcut) == [(n,) for n in range(total)]

    commits = sorted(
        file for file in lake.fingerprint() if re.fullmatch(r"Tables/t/_delta_log/\d+\.json", file)
    )
    assert commits == [f"Tables/t/_delta_log/{version:020}.json" for version in range(total + 1)]
    added = []
    for commit in commits[1:]:
        actions = map(json.loads, lake.read(commit).splitlines())
        (path,) = [action["add"]["path"] for action in actions if "add" in action]
        added.append(PurePosixPath(path).name)
    assert sorted(added) == sorted(PurePosixPath(path).name for path in files.column(0))
    assert lake.read("Files/iceberg/lake/t/metadata/version-hint.text") == str(total + 1).encode()
    if store == "local":
        assert (
            sorted(pyiceberg_rows(lake.table_path("t")))
            == sorted(deltalake_query(lake.shortcut_path("t")))
            == sorted(table)
        )


@pytest.mark.parametrize("mode", ["copy-on-write", "merge-on-read"])
@pytest.mark.parametrize("store", STORES)
def test_racing_updates_lose_no_increment(store, mode, tmp_path):
    lake = StoredLake(store, tmp_path)
    lake.sql(
        f"CREATE TABLE t USING iceberg TBLPROPERTIES ('write.update.mode' = '{mode}') AS SELECT 0 AS n",
        "CALL system.create_shortcut('t')",
    )
    outcomes = sum(at_once(lambda _: lake.attempt(["UPDATE t SET n = n + 1"] * 4), 4), [])
    failures = [outcome.message for outcome in outcomes if isinstance(outcome, Failure)]
    assert [message for message in failures if "conflict" not in message.lower()] == []
    applied = len(outcomes) - len(failures)
    assert applied >= 4
    assert lake.queries(["SELECT n FROM t", "SELECT n FROM delta.t"]) == [[(applied,)]] * 2


@pytest.mark.parametrize("store", STORES)
def test_racing_creators_make_one_table(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    outcomes = at_once(
        lambda n: lake.attempt([f"CREATE TABLE t USING iceberg AS SELECT {n} AS id"])[0], WRITERS
    )
    winners = [(n,) for n, outcome in enumerate(outcomes) if not isinstance(outcome, Failure)]
    assert lake.sql("SELECT * FROM t") == winners
    assert all("exists" in outcome.message for outcome in outcomes if isinstance(outcome, Failure))
