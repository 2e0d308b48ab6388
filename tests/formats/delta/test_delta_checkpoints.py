"""What other engines put in a log is still there after Sandur has made a checkpoint of a checkpoint."""

import json

import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from judges.readers import deltalake_query
from support.shortcuts import commit_files

TRANSACTION = {"appId": "stream", "version": 7, "lastUpdated": 5}
DOMAIN = {"domain": "app", "configuration": '{"a":1}', "removed": False}
TOMBSTONE = {"path": "gone.parquet", "deletionTimestamp": 4, "dataChange": False, "baseRowId": 3}
NAMED = {
    "baseRowId": 2**40,
    "defaultRowCommitVersion": 0,
    "clusteringProvider": "liquid",
    "tags": {"k": None},
}
UNKNOWN = {"origin": {"rank": 1.5, "hot": True, "by": ["a", "b"]}, 'odd "key"': 1}


def without_nulls(action):
    return {key: value for key, value in action.items() if value is not None}


@pytest.mark.parametrize("fields", [NAMED, NAMED | UNKNOWN], ids=["named", "unknown"])
def test_a_checkpoint_keeps_actions_whole(lake, fields):
    lake.sql(
        "CREATE TABLE t (id bigint) USING iceberg",
        "INSERT INTO t VALUES (0)",
        "CALL system.create_shortcut('t')",
    )
    folder = lake.shortcut_path("t")
    first = commit_files(folder)[0]
    lines = [json.loads(line) for line in first.read_text().splitlines()]
    (add,) = (line["add"] for line in lines if "add" in line)
    add.update(fields)
    lines += [{"txn": TRANSACTION}, {"domainMetadata": DOMAIN}, {"remove": TOMBSTONE}]
    first.write_text("".join(json.dumps(line) + "\n" for line in lines))

    lake.sql(*(f"INSERT INTO t VALUES ({i})" for i in range(1, 11)))
    for file in commit_files(folder)[:10]:
        file.unlink()
    lake.sql(*(f"INSERT INTO t VALUES ({i})" for i in range(11, 21)))

    rows = pq.read_table(folder / f"_delta_log/{20:020}.checkpoint.parquet").to_pylist(
        maps_as_pydicts="strict"
    )
    found = {kind: [without_nulls(row[kind]) for row in rows if row[kind]] for kind in rows[0]}
    assert (found["txn"], found["domainMetadata"], found["remove"]) == ([TRANSACTION], [DOMAIN], [TOMBSTONE])
    assert found["add"][0] == add | {"dataChange": False}
    assert not any(fields.keys() & other.keys() for other in found["add"][1:])
    assert DeltaTable(folder).transaction_version("stream") == 7
    assert sorted(deltalake_query(folder)) == [(i,) for i in range(21)]
