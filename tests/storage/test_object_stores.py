"""The product on Azure, OneLake and S3, as far as Azurite and MinIO can stand in for them."""

import json
import re
import threading
import uuid

import pyarrow as pa
import pytest
from deltalake import DeltaTable, QueryBuilder

from judges.servers import azurite, minio
from support.stores import CLOUDS, STORES, StoredLake

GLACIERS = [(1, "Aletsch"), (2, "Baltoro"), (3, "Columbia"), (4, "Drygalski")]
CREATE_GLACIERS = [
    "CREATE NAMESPACE IF NOT EXISTS survey",
    "CREATE TABLE survey.glaciers (id bigint NOT NULL COMMENT 'survey number', name string) USING iceberg",
    "INSERT INTO survey.glaciers (id, name) VALUES (1, 'Aletsch'), (2, 'Baltoro'), (3, 'Columbia')",
    "INSERT INTO survey.glaciers VALUES (4, 'Drygalski')",
]
SHORTCUT = "CALL system.create_shortcut('survey.glaciers')"


def walk_through(lake):
    snapshots = lake.sql(
        *CREATE_GLACIERS, "SELECT snapshot_id FROM survey.glaciers.snapshots ORDER BY committed_at"
    )
    first, by_path, _, version_0, version_1 = lake.queries(
        [
            f"SELECT * FROM survey.glaciers FOR SYSTEM_VERSION AS OF {snapshots[0][0]}",
            "SELECT * FROM iceberg.`Files/iceberg/survey/glaciers`",
            SHORTCUT,
            "SELECT * FROM delta.`Tables/glaciers` VERSION AS OF 0",
            "SELECT * FROM delta.`Tables/glaciers` VERSION AS OF 1",
        ]
    )
    assert sorted(first) == sorted(version_0) == GLACIERS[:3]
    assert sorted(by_path) == sorted(version_1) == GLACIERS

    folder = f"{lake.location}/Files/iceberg/survey/glaciers".replace("s3://", "s3a://")
    metadata = json.loads(lake.read("Files/iceberg/survey/glaciers/metadata/v3.metadata.json"))
    assert metadata["location"] == folder
    files = lake.sql(
        "SELECT file_path FROM survey.glaciers.files UNION ALL SELECT path FROM survey.glaciers.manifests"
    )
    data = f"{lake.location}/Tables/survey/glaciers" if lake.store == "onelake" else folder
    for path in [*files.column(0), *(snapshot["manifest-list"] for snapshot in metadata["snapshots"])]:
        assert path.startswith((f"{folder}/metadata/", f"{data}/data/"))

    *_, tables, _, namespaces = lake.queries(
        [
            "CALL system.drop_shortcut('survey.glaciers')",
            "DROP TABLE survey.glaciers",
            "CREATE TABLE survey.glaciers USING iceberg AS SELECT 1 AS id",
            "DROP TABLE survey.glaciers PURGE",
            "SHOW TABLES IN survey",
            "DROP NAMESPACE survey",
            "SHOW NAMESPACES",
        ]
    )
    assert tables == []
    assert ("survey",) not in namespaces


@pytest.mark.parametrize("store", STORES)
def test_walkthrough(store, tmp_path):
    walk_through(StoredLake(store, tmp_path))


def test_walkthrough_at_an_https_address_of_onelake(tmp_path):
    lake = StoredLake("onelake", tmp_path)
    lake.env["SANDUR_LAKEHOUSE"] = f"https://onelake.dfs.fabric.microsoft.com/lakes/{lake.prefix}/"
    with lake.relayed():
        walk_through(lake)


@pytest.mark.filterwarnings("ignore:The pyarrow engine")
def test_deltalake_reads_an_in_place_shortcut_from_azurite(tmp_path):
    lake = StoredLake("azure", tmp_path)
    lake.conf["spark.sql.catalog.spark_catalog.warehouse"] = "Tables"
    lake.sql(*CREATE_GLACIERS)
    lake.run("shortcut", "create", "survey.glaciers", "--layout", "in-place")
    options = {"account_key": azurite().key, "endpoint": azurite().endpoint(), "allow_http": "true"}
    for version in (0, 1):
        table = DeltaTable(f"{lake.location}/Tables/survey/glaciers", version, storage_options=options)
        assert (
            sorted(tuple(row.values()) for row in table.to_pyarrow_table().to_pylist())
            == GLACIERS[: 3 + version]
        )


def test_deltalake_reads_the_default_shortcut_from_minio(tmp_path):
    lake = StoredLake("s3", tmp_path)
    lake.sql(*CREATE_GLACIERS, SHORTCUT)
    options = {**minio().environment(), "allow_http": "true"}
    for version in (0, 1):
        table = DeltaTable(
            f"{lake.location}/Tables/glaciers".replace("s3:", "s3a:"), version, storage_options=options
        )
        rows = pa.table(QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all()).to_pylist()
        assert sorted(tuple(row.values()) for row in rows) == GLACIERS[: 3 + version]


def test_spark_3_5_shares_a_table_and_reads_its_shortcut_on_minio(tmp_path, old_spark):
    spark = old_spark
    lake = StoredLake("s3", tmp_path)
    address = lake.location.replace("s3:", "s3a:")
    hadoop = {**minio().hadoop_settings(), "fs.s3a.impl.disable.cache": "true"}
    spark.configure({**hadoop, "spark.sql.catalog.hadoop_catalog.warehouse": f"{address}/Files/iceberg"})
    lake.conf.update({f"spark.hadoop.{key}": value for key, value in hadoop.items()})
    lake.env.update(AWS_SECRET_ACCESS_KEY="Hadoop's keys come first", SANDUR_LAKEHOUSE=address)

    lake.sql(*CREATE_GLACIERS[:3], SHORTCUT)
    spark.sql(CREATE_GLACIERS[3])
    assert (
        sorted(lake.sql("DELETE FROM survey.glaciers WHERE id = 1", "SELECT * FROM survey.glaciers"))
        == GLACIERS[1:]
    )
    assert sorted(spark.sql("SELECT * FROM survey.glaciers")) == GLACIERS[1:]
    for version in (0, 1):
        rows = spark.sql(f"SELECT * FROM delta.`{address}/Tables/glaciers` VERSION AS OF {version}")
        assert sorted(rows) == GLACIERS[: 3 + version]


@pytest.mark.parametrize(("home", "away"), [("local", "s3"), ("s3", "azure")])
def test_a_shortcut_points_into_another_store(home, away, tmp_path):
    source, lake = StoredLake(away, tmp_path / "away"), StoredLake(home, tmp_path / "home")
    lake.env.update(source.server.environment())
    source.sql(*CREATE_GLACIERS[:3])
    lake.run("shortcut", "create", f"{source.location}/Files/iceberg/survey/glaciers")
    source.sql(CREATE_GLACIERS[3])
    lake.run("shortcut", "sync")
    lake.run("shortcut", "verify", "--all-versions")
    assert sorted(lake.sql("SELECT * FROM delta.glaciers")) == GLACIERS


@pytest.mark.parametrize("store", CLOUDS)
def test_large_files_are_streamed_and_reading_never_writes(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    rows = "SELECT id, sha2(string(id), 256) AS digest FROM range(300000)"
    total = "SELECT count(*), sum(id), max(digest) FROM "
    with lake.relayed() as relay:
        expected = lake.sql(
            f"CREATE TABLE t USING iceberg AS {rows}", "CALL system.create_shortcut('t')", f"{total}({rows})"
        )
        assert sum("blockid" in r.query or "partNumber" in r.query for r in relay.requests) > 1
        relay.reset()
        sources = ["t", "delta.t", "parquet.`Files/iceberg/lake/t/data`"]
        assert lake.queries([total + source for source in sources]) == [expected] * 3
        assert [request for request in relay.requests if request.writes] == []


def listed_as_old(behaviour):
    """An object cannot be backdated, but its entry in a listing can."""

    def backdate(request, forward):
        response = behaviour(request, forward) if behaviour else forward()
        response.body = re.sub(rb"(?<=<LastModified>)[^<]+", b"2020-01-01T00:00:00.000Z", response.body)
        response.body = re.sub(rb"(?<=<Last-Modified>)[^<]+", b"Wed, 01 Jan 2020 00:00:00 GMT", response.body)
        return response

    return backdate


@pytest.mark.parametrize("store", ["onelake", "s3"])
def test_import_and_upkeep_with_odd_partition_values(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    names = ["100%", "a b+c", "@x/y", "氷"]
    lake.write("Files/in box/rows.csv", "".join(f"{n}\n" for n in ["name", *names]).encode())
    orphan = f"{'Tables' if store == 'onelake' else 'Files/iceberg'}/s/t/data/{uuid.uuid4()}.parquet"
    with lake.relayed() as relay:
        lake.run("import", f"{lake.location}/Files/in box/rows.csv", "--table", "raw")
        lake.sql(
            "CREATE NAMESPACE s",
            "CREATE TABLE s.t USING iceberg PARTITIONED BY (name) TBLPROPERTIES "
            "('write.delete.mode' = 'merge-on-read') AS SELECT * FROM raw, range(3)",
            "CALL system.create_shortcut('s.t')",
            "DELETE FROM s.t WHERE id = 0",
            "CALL system.rewrite_data_files(table => 's.t', options => map('rewrite-all', 'true'))",
            "DELETE FROM s.t WHERE id = 1",
            "CALL system.expire_snapshots('s.t', TIMESTAMP '2999-01-01 00:00:00')",
        )
        before = lake.fingerprint()
        lake.write(orphan, b"left by a crash")
        relay.behaviour = listed_as_old(relay.behaviour)
        lake.sql("CALL system.remove_orphan_files('s.t')")
        assert lake.fingerprint() == before
        for rows in lake.queries(["SELECT * FROM s.t", "SELECT * FROM delta.s.t"]):
            assert sorted(rows) == sorted((name, 2) for name in names)


@pytest.mark.parametrize("store", CLOUDS)
def test_manifests_are_fetched_together_and_once(store, tmp_path):
    lake = StoredLake(store, tmp_path)
    lake.sql("CREATE TABLE t (id int) USING iceberg", *(f"INSERT INTO t VALUES ({n})" for n in range(3)))
    together = threading.Barrier(3, timeout=60)

    def hold_manifests(request, forward):
        if request.path.endswith(".avro") and "/snap-" not in request.path:
            together.wait()
        return forward()

    with lake.relayed() as relay:
        relay.behaviour = hold_manifests
        assert lake.queries(["SELECT sum(id) FROM t"] * 2) == [[(3,)]] * 2
    assert not together.broken
    assert sum(request.path.endswith(".avro") for request in relay.requests) == 4


@pytest.mark.parametrize("store", CLOUDS)
def test_a_session_sees_what_others_commit_and_recreate(store, tmp_path):
    lake, other = StoredLake(store, tmp_path / "a"), StoredLake(store, tmp_path / "b")
    other.env["SANDUR_LAKEHOUSE"] = lake.location
    other.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
    interludes = {
        "first": ["DROP TABLE t PURGE", "CREATE TABLE t USING iceberg AS SELECT 20 AS id"],
        "second": ["INSERT INTO t VALUES (300)"],
    }

    def interrupt(request, forward):
        """Another writer steps in while the session looks at a namespace of that name."""
        for name in list(interludes):
            if name in request.target:
                other.sql(*interludes.pop(name))
        return forward()

    total = "SELECT sum(id) FROM t"
    with lake.relayed() as relay:
        relay.behaviour = interrupt
        answers = lake.queries([total, "CREATE NAMESPACE first", total, "CREATE NAMESPACE second", total])
    assert answers[::2] == [[(1,)], [(20,)], [(320,)]]


def test_an_insert_needs_no_more_requests_after_many_commits(tmp_path, long):
    commits = 500 if long else 110  # past the 100 metadata files that a table keeps
    lake = StoredLake("s3", tmp_path)

    def requests_of_an_insert():
        """The fewest of three in a row, which leaves out manifest merges and checkpoints."""
        counts = []
        with lake.relayed() as relay:
            for _ in range(3):
                relay.reset()
                lake.sql("INSERT INTO t VALUES (1)")
                counts.append(len(relay.requests))
        return min(counts)

    insert = "INSERT INTO t VALUES (1)"
    lake.sql("CREATE TABLE t (id int) USING iceberg", "CALL system.create_shortcut('t')", *[insert] * 5)
    early = requests_of_an_insert()
    lake.sql(*[insert] * (commits - 8))
    late = requests_of_an_insert()
    print(f"requests: {early} after 5 commits, {late} after {commits}")
    assert late <= early + 1  # which deletes the oldest metadata file
    assert lake.sql("SELECT count(*) FROM delta.t") == [(commits + 3,)]
