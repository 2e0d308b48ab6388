"""OneLake's addresses and its own shortcuts, on the stand-in."""

import re

import pytest

from judges.servers import BUCKET, azurite
from support.onelake import DFS
from support.relay import spoil
from support.stores import StoredLake

CREATE = ["CREATE NAMESPACE s", "CREATE TABLE s.t USING iceberg AS SELECT 1 AS id"]
TABLE = "Files/iceberg/s/t"


@pytest.fixture
def onelake(tmp_path):
    lake = StoredLake("onelake", tmp_path)
    with lake.relayed() as relay:
        yield lake, relay


@pytest.fixture
def theirs(tmp_path):
    """Another lakehouse, with the table s.t wholly in its own folder."""
    lake = StoredLake("azure", tmp_path / "theirs")
    lake.sql(*CREATE)
    return lake


def test_all_spellings_are_one_lakehouse(onelake):
    lake, _ = onelake
    lake.sql(*CREATE, "CALL system.create_shortcut('s.t')")
    item = lake.prefix.replace(".Lakehouse", ".lakehouse")
    spellings = [
        f"https://westus-onelake.blob.fabric.microsoft.com/{BUCKET}/{item}/",
        f"abfs://{BUCKET}@0a1b2c.z0a.dfs.fabric.microsoft.com/{lake.prefix}",
        f"https://API.onelake.fabric.microsoft.com/{BUCKET}/{item}",
    ]
    for count, spelling in enumerate(spellings, 2):
        lake.env["SANDUR_LAKEHOUSE"] = spelling
        assert lake.sql("INSERT INTO s.t VALUES (2)", "SELECT count(*) FROM delta.s.t") == [(count,)]
    for path in lake.sql("SELECT file_path FROM s.t.files").column():
        assert path.startswith(f"{lake.location}/")


def test_the_given_host_chooses_hadoops_keys(tmp_path):
    lake = StoredLake("onelake", tmp_path)
    host = "westus-onelake.dfs.fabric.microsoft.com"
    lake.env["SANDUR_LAKEHOUSE"] = f"abfss://{BUCKET}@{host}/{lake.prefix}"
    key = f"fs.azure.account.key.{host}"
    assert key in lake.fails("SHOW TABLES", conf={key: "d3Jvbmc="})


def test_a_workspace_with_a_space_is_read_and_gets_no_table_that_spark_cannot_read(onelake):
    lake, relay = onelake
    lake.write("Files/rows.csv", b"id\n7\n")
    habits = relay.behaviour
    asked = set()

    def serve_as_the_bucket(request, forward):
        asked.add(request.path.split("/")[2])
        request.target = request.target.replace("My%20Space", BUCKET)
        return habits(request, forward)

    relay.behaviour = serve_as_the_bucket
    lake.env["AZURE_STORAGE_CONNECTION_STRING"] = re.sub(
        "AccountKey=[^;]*",
        f"SharedAccessSignature={azurite().sas()}",
        lake.env["AZURE_STORAGE_CONNECTION_STRING"],
    )
    for workspace in ("My Space", "My%20Space"):
        lake.env["SANDUR_LAKEHOUSE"] = lake.location.replace(BUCKET, workspace)
        assert lake.sql("SELECT count(*) > 0 FROM csv.`Files/rows.csv`") == [(True,)]
    assert "WORKSPACE_GUID" in lake.fails("CREATE TABLE t (id int) USING iceberg")
    assert asked == {"My Space"}


def test_a_mistyped_item_is_an_error(onelake):
    lake, relay = onelake
    lake.env["SANDUR_LAKEHOUSE"] = lake.location.replace(".Lakehouse", "s.Lakehouse")
    statements = ["SHOW TABLES", "SELECT * FROM t", "DROP TABLE IF EXISTS t", *CREATE]
    for failure in lake.attempt(statements):
        assert "The OneLake item" in failure.message
    assert not any(request.writes for request in relay.requests)


@pytest.mark.parametrize("purge", ["", "PURGE"])
@pytest.mark.parametrize("shortcut", [TABLE, f"{TABLE}/extra/inner"])
def test_a_drop_takes_a_onelake_shortcut_and_leaves_its_target(onelake, theirs, shortcut, purge):
    lake, relay = onelake
    lake.sql(*CREATE[: 1 if shortcut == TABLE else 2])
    relay.behaviour.add_shortcut(f"{lake.prefix}/{shortcut}", f"{theirs.prefix}/{TABLE}")
    before = theirs.fingerprint()
    assert lake.sql(f"DROP TABLE s.t {purge}", "SHOW TABLES IN s") == []
    assert theirs.fingerprint() == before
    assert not any(file.startswith(TABLE) for file in lake.fingerprint())


def test_nothing_is_deleted_below_a_onelake_shortcut(onelake, theirs):
    lake, relay = onelake
    theirs.sql("INSERT OVERWRITE s.t VALUES (2)")
    relay.behaviour.add_shortcut(f"{lake.prefix}/Files/iceberg/s", f"{theirs.prefix}/Files/iceberg/s")
    before = theirs.fingerprint()
    for failure in lake.attempt(["DROP TABLE s.t", "DROP TABLE s.t PURGE"]):
        assert "Files/iceberg/s is a OneLake shortcut" in failure.message
    assert lake.sql("SELECT * FROM s.t") == [(2,)]
    lake.attempt(["CALL system.expire_snapshots('s.t', TIMESTAMP '2999-01-01 00:00:00')"])
    assert theirs.fingerprint() == before


def test_the_files_of_a_onelake_shortcut_are_no_orphans(onelake, theirs):
    lake, relay = onelake
    lake.sql(*CREATE)
    habits = relay.behaviour
    habits.add_shortcut(f"{lake.prefix}/{TABLE}/more", f"{theirs.prefix}/{TABLE}/data")
    lake.write(f"{TABLE}/orphan.parquet", b"left by a crash")
    before = theirs.fingerprint()

    def backdate(request, forward):
        response = habits(request, forward)
        response.body = re.sub(rb"(?<=<Last-Modified>)[^<]+", b"Wed, 01 Jan 2020 00:00:00 GMT", response.body)
        return response

    relay.behaviour = backdate
    assert lake.sql("CALL system.remove_orphan_files('s.t')") == [
        (f"{lake.location}/{TABLE}/orphan.parquet",)
    ]
    assert theirs.fingerprint() == before
    assert lake.sql(f"SELECT * FROM parquet.`{TABLE}/more`") == [(1,)]


def test_a_drop_renames_the_folder_though_the_answer_is_lost(onelake):
    lake, relay = onelake
    lake.sql(*CREATE)
    habits, seen = relay.behaviour, set()

    def lose_first_answer(request, forward):
        if not request.path.startswith(f"/{DFS}/") or (request.method, request.path) in seen:
            return habits(request, forward)
        seen.add((request.method, request.path))
        return spoil("after", lambda: habits(request, forward))

    relay.reset(lose_first_answer)
    assert lake.sql("DROP TABLE s.t", "SHOW TABLES IN s") == []
    assert any(".dropped/" in file and file.endswith("v1.metadata.json") for file in lake.fingerprint())
    assert not any("x-ms-copy-source" in request.headers for request in relay.requests)
