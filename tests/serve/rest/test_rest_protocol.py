"""The REST catalog's requirements, updates and refusals, in plain HTTP."""

import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from judges.rest import COLUMN, SCHEMA, attach_spark, call, commit
from support import fingerprint
from support.connect import serve

TABLES = "namespaces/lake/tables"
T = f"{TABLES}/t"
BAD_REQUEST = (400, "BadRequestException")


@pytest.fixture
def url(lake):
    lake.sql("CREATE TABLE t (id bigint) USING iceberg", "INSERT INTO t VALUES (1)")
    with serve(lake, "--no-watch") as server:
        yield server.rest


def update(action, **members):
    return {"action": action, **{key.replace("_", "-"): value for key, value in members.items()}}


def next_snapshot(url, **members):
    """One that would be accepted, but for `members`."""
    (last,) = call(url, "GET", T).json["metadata"]["snapshots"]
    changes = {key.replace("_", "-"): value for key, value in members.items()}
    return update("add-snapshot", snapshot={**last, "snapshot-id": 7, "sequence-number": 2, **changes})


def test_the_warehouse_picks_a_catalog(lake, tmp_path):
    lake.conf["spark.sql.catalog.prod.warehouse"] = str(tmp_path / "prod")
    lake.conf["spark.sql.catalog.hive.type"] = "hive"
    with serve(lake) as server:
        for warehouse, prefix in (("", "spark_catalog"), ("prod", "prod"), (tmp_path / "prod", "prod")):
            config = call(server.rest, "GET", f"/v1/config?warehouse={warehouse}").json
            assert config["overrides"] == {"prefix": prefix}
        for warehouse in ("hive", "other", tmp_path):
            reply = call(server.rest, "GET", f"/v1/config?warehouse={warehouse}")
            assert reply.refusal == (404, "NoSuchWarehouseException")
        assert call(server.rest, "POST", f"/v1/prod/{TABLES}", {"name": "t", "schema": SCHEMA}).status == 200
        assert call(server.rest, "HEAD", T).status == 404
    assert lake.sql("SELECT count(*) FROM prod.lake.t") == [(0,)]


def test_pages_miss_nothing_while_names_go(url):
    for name in "abcde":
        call(url, "POST", "namespaces", {"namespace": ["p", name]})
    assert len(call(url, "GET", "namespaces?parent=p&pageSize=2").json["namespaces"]) == 5
    pages, token = [], ""
    while token is not None:
        page = call(url, "GET", f"namespaces?parent=p&pageSize=2&pageToken={token}").json
        pages.append("".join(name for _, name in page["namespaces"]))
        token = page["next-page-token"]
        assert call(url, "DELETE", f"namespaces/p%1F{pages[-1][-1]}").status == 204
    assert pages == ["ab", "cd", "e"]


def test_a_namespace_is_dropped_with_the_folders_but_not_the_files_of_a_staged_table(lake, url):
    file = lake.warehouse / "n/staged/data/0.parquet"
    file.parent.mkdir(parents=True)
    file.touch()
    assert call(url, "DELETE", "namespaces/n").refusal == (409, "NamespaceNotEmptyException")
    file.unlink()
    assert call(url, "DELETE", "namespaces/n").status == 204
    assert call(url, "HEAD", "namespaces/n").status == 404


def test_each_requirement_is_checked(url):
    metadata = call(url, "GET", T).json["metadata"]
    head = metadata["current-snapshot-id"]
    numbers = {
        "last-assigned-field-id": 1,
        "current-schema-id": 0,
        "last-assigned-partition-id": 999,
        "default-spec-id": 0,
        "default-sort-order-id": 0,
    }
    met = [
        {"type": "assert-table-uuid", "uuid": metadata["table-uuid"]},
        {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": head},
        {"type": "assert-ref-snapshot-id", "ref": "other", "snapshot-id": None},
        *({"type": f"assert-{key}", key: value} for key, value in numbers.items()),
    ]
    unmet = [
        {"type": "assert-create"},
        {"type": "assert-table-uuid", "uuid": "00000000-0000-0000-0000-000000000000"},
        {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": None},
        {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": head - 1},
        {"type": "assert-ref-snapshot-id", "ref": "other", "snapshot-id": head},
        *({"type": f"assert-{key}", key: value + 1} for key, value in numbers.items()),
    ]
    change = update("set-properties", updates={"k": "v"})
    for requirement in unmet:
        reply = call(url, "POST", T, commit(change, requires=[*met, requirement]))
        assert reply.refusal == (409, "CommitFailedException"), requirement
    assert call(url, "GET", T).json["metadata"] == metadata
    assert call(url, "POST", T, commit(change, requires=met)).json["metadata"]["properties"]["k"] == "v"


def test_the_rarer_updates(lake, spark, url):
    head = call(url, "GET", T).json["metadata"]["current-snapshot-id"]
    file = {"snapshot-id": head, "statistics-path": f"{lake.table_path('t')}/s", "file-size-in-bytes": 9}
    blob = {"type": "x", "snapshot-id": head, "sequence-number": 1, "fields": [1]}
    statistics = {**file, "file-footer-size-in-bytes": 4, "blob-metadata": [blob]}
    additions = commit(
        update("set-statistics", statistics={**statistics, "file-size-in-bytes": 1}),
        update("set-statistics", statistics=statistics),
        update("set-partition-statistics", partition_statistics=file),
        update("add-schema", schema={"type": "struct", "fields": [{**COLUMN, "name": "other"}]}),
        update("add-spec", spec={"fields": [{"source-id": 1, "name": "b", "transform": "bucket[2]"}]}),
        next_snapshot(url),
    )
    added = call(url, "POST", T, additions).json["metadata"]
    assert (added["statistics"], added["partition-statistics"]) == ([statistics], [file])
    lists = ("schemas", "partition-specs", "snapshots", "statistics", "partition-statistics")
    assert [len(added[key]) for key in lists] == [2, 2, 2, 1, 1]
    assert len(call(url, "GET", f"{T}?snapshots=refs").json["metadata"]["snapshots"]) == 1
    assert spark.python("result = load_table('t').statisticsFiles()[0].fileSizeInBytes()") == 9

    removals = commit(
        update("remove-statistics", snapshot_id=head),
        update("remove-partition-statistics", snapshot_id=head),
        update("remove-schemas", schema_ids=[1]),
        update("remove-partition-specs", spec_ids=[1]),
        update("remove-snapshots", snapshot_ids=[7]),
    )
    removed = call(url, "POST", T, removals).json["metadata"]
    assert [len(removed[key]) for key in lists] == [1, 1, 1, 0, 0]
    assert spark.sql("SELECT * FROM t") == [(1,)]


def test_an_expiry_does_not_undo_what_overtook_it(lake, spark, url):
    first = call(url, "GET", T).json["metadata"]["current-snapshot-id"]
    lake.sql("INSERT INTO t VALUES (2)")
    expiry = update("remove-snapshots", snapshot_ids=[first])
    tag = f"ALTER TABLE t CREATE TAG kept AS OF VERSION {first}"
    rollback = ["ALTER TABLE t DROP TAG kept", f"CALL system.rollback_to_snapshot('t', {first})"]
    for rival in ([tag], rollback):
        lake.sql(*rival)
        assert call(url, "POST", T, commit(expiry)).refusal == (409, "CommitFailedException")

    attach_spark(spark, url)
    lake.sql("INSERT INTO t VALUES (3)", f"{tag} RETAIN 1 MINUTES")
    assert call(url, "POST", T, commit(expiry, update("remove-snapshot-ref", ref_name="kept"))).status == 200
    spark.sql("CALL rest.system.expire_snapshots('lake.t', TIMESTAMP'2999-01-01')")
    assert spark.sql("SELECT (SELECT count(*) FROM lake.t.snapshots), sum(id) FROM t") == [(1, 4)]


def test_a_snapshot_is_not_tied_to_the_schema_or_spec_of_a_rival(lake, url):
    lake.sql("ALTER TABLE t RENAME COLUMN id TO n", "ALTER TABLE t ADD PARTITION FIELD bucket(2, n)")
    field = {"source-id": 1, "name": "p", "transform": "identity"}
    for definition in (
        update("add-schema", schema={"type": "struct", "schema-id": 1, "fields": [{**COLUMN, "name": "m"}]}),
        update("add-spec", spec={"spec-id": 1, "fields": [{**field, "field-id": 1001}]}),
    ):
        reply = call(url, "POST", T, commit(definition, next_snapshot(url)))
        assert reply.refusal == (409, "CommitFailedException")
        assert call(url, "POST", T, commit(definition)).status == 200
    taken = update("add-spec", spec={"fields": [{**field, "field-id": 1000}]})
    assert call(url, "POST", T, commit(taken)).refusal == BAD_REQUEST


def test_commits_that_do_not_conflict_all_succeed(url):
    def set_property(n):
        return call(url, "POST", T, commit(update("set-properties", updates={f"k{n}": "v"}))).status

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(set_property, range(16))) == [200] * 16
    assert call(url, "GET", T).json["metadata"]["properties"].keys() >= {f"k{n}" for n in range(16)}


def test_malformed_requests_change_nothing(lake, url):
    head = call(url, "GET", T).json["metadata"]["current-snapshot-id"]
    twins = {"type": "struct", "fields": [COLUMN, {**COLUMN, "id": 2}]}
    field = {"source-id": 1, "name": "p", "transform": "identity"}
    ascending = {"transform": "identity", "direction": "asc", "null-order": "nulls-first"}
    wrong_updates = [
        [update("no-such-action")],
        [update("set-properties", updates={"k": 1})],
        [update("set-properties", updates={"commit.retry.num-retries": "many"})],
        [update("assign-uuid", uuid="00000000-0000-0000-0000-000000000000")],
        [update("upgrade-format-version", format_version=1)],
        [update("upgrade-format-version", format_version=9)],
        [update("add-schema", schema=twins)],
        [update("set-current-schema", schema_id=-1)],
        [update("remove-schemas", schema_ids=[0])],
        [update("add-sort-order", sort_order={"fields": [{**ascending, "source-id": 5}]})],
        [update("set-snapshot-ref", ref_name="", type="tag", snapshot_id=head)],
        [update("add-spec", spec={"fields": [{**field, "source-id": 5}]})],
        [update("add-spec", spec={"fields": [{**field, "transform": "day"}]})],
        [update("remove-partition-specs", spec_ids=[0])],
        [
            update("add-spec", spec={"fields": [field]}),
            update("set-default-spec", spec_id=-1),
            update("remove-partition-specs", spec_ids=[0]),
        ],
        [update("set-snapshot-ref", ref_name="b", type="branch", snapshot_id=7)],
        [update("set-snapshot-ref", ref_name="b", type="tag", snapshot_id=head, min_snapshots_to_keep=1)],
        [update("set-snapshot-ref", ref_name="b", type="branch", snapshot_id=head, max_ref_age_ms=0)],
        [update("add-encryption-key", encryption_key={"key-id": "k", "encrypted-key-metadata": ""})],
        [next_snapshot(url, manifest_list=f"{lake.table_path('t')}/metadata/missing.avro")],
        [next_snapshot(url, manifest_list=f"{lake.table_path('t')}/metadata/v1.metadata.json")],
        [next_snapshot(url, schema_id=5)],
        [next_snapshot(url, timestamp_ms=2**50)],
        [next_snapshot(url, sequence_number=2**63 - 1)],
    ]
    wrong_tables = [
        {"schema": None},
        {"schema": twins},
        {"schema": {"type": "struct", "fields": []}},
        {"schema": {"type": "struct", "fields": [{**COLUMN, "type": "text"}]}},
        {"schema": {**SCHEMA, "identifier-field-ids": [5]}},
        *(
            {"partition-spec": {"fields": [{**field, **change}]}}
            for change in ({"source-id": 5}, {"transform": "day"}, {"transform": "bucket[0]"}, {"name": ""})
        ),
        {"stage-create": "yes"},
    ]
    garbage = [b"", b"{", b"[]", b"null", b"{}", b'{"name": "\xff"}', b"[" * 100_000]
    good = update("set-properties", updates={"k": "v"})
    requests = [
        *(("POST", path, body) for path, body in itertools.product(("namespaces", TABLES, T), garbage)),
        *(("POST", T, commit(good, *updates)) for updates in wrong_updates),
        *(("POST", TABLES, {"name": "u", "schema": SCHEMA, **change}) for change in wrong_tables),
        ("POST", T, commit(good, requires=[{"type": "assert-nothing"}])),
        ("POST", T, {**commit(good), "identifier": {"namespace": ["lake"], "name": "u"}}),
        ("POST", f"{TABLES}/u", commit(good, requires=[{"type": "assert-create"}])),
        ("POST", "namespaces", {"namespace": []}),
        ("POST", "namespaces", {"namespace": ["lake", "t", "inside"]}),
        ("GET", f"{TABLES}?pageSize=0", None),
        ("GET", f"{TABLES}?pageToken=zz", None),
        ("GET", f"{TABLES}/%FF", None),
        ("DELETE", f"{T}?purgeRequested=maybe", None),
    ]
    before = lake.fingerprint()
    for request in requests:
        reply = call(url, *request)
        assert reply.status == 400, (request, reply)
        assert reply.refusal == BAD_REQUEST
    assert call(url, "POST", T, b" " * (17 << 20)).refusal == (413, "BadRequestException")
    assert lake.fingerprint() == before
    assert call(url, "POST", T, commit(next_snapshot(url))).status == 200


def test_what_is_missing_or_impossible_is_refused_in_the_protocols_way(lake, url):
    unsupported = (406, "UnsupportedOperationException")
    before = lake.fingerprint()
    for *request, expected in [
        ("GET", "namespaces/no", None, (404, "NoSuchNamespaceException")),
        ("GET", "namespaces?parent=no", None, (404, "NoSuchNamespaceException")),
        ("POST", "namespaces/no/tables", {"name": "u", "schema": SCHEMA}, (404, "NoSuchNamespaceException")),
        ("POST", f"{TABLES}/no", commit(), (404, "NoSuchTableException")),
        ("DELETE", f"{TABLES}/no", None, (404, "NoSuchTableException")),
        ("POST", TABLES, {"name": "t", "schema": SCHEMA}, (409, "AlreadyExistsException")),
        ("POST", "namespaces", {"namespace": ["lake"]}, (409, "AlreadyExistsException")),
        ("DELETE", "namespaces/lake", None, (409, "NamespaceNotEmptyException")),
        ("POST", T, commit(next_snapshot(url, sequence_number=1)), (409, "CommitFailedException")),
        ("POST", "tables/rename", {}, unsupported),
        ("POST", "transactions/commit", {}, unsupported),
        ("POST", "namespaces", {"namespace": ["n"], "properties": {"k": "v"}}, unsupported),
        ("POST", "namespaces/lake/properties", {}, unsupported),
        ("POST", "namespaces/lake/register", {}, unsupported),
        ("GET", "namespaces/lake/views", None, unsupported),
        ("PUT", T, {}, (405, "UnsupportedOperationException")),
        ("GET", "/v1/", None, (404, "NotFoundException")),
    ]:
        assert call(url, *request).refusal == expected, request
    assert lake.fingerprint() == before


def test_names_and_locations_cannot_leave_the_warehouse(lake, url, tmp_path):
    outside = shutil.copytree(lake.table_path("t"), tmp_path / "outside/t")
    (lake.warehouse / "link").symlink_to(outside.parent)
    (manifest_list,) = (outside / "metadata").glob("snap-*.avro")
    file = {"snapshot-id": 1, "statistics-path": str(manifest_list), "file-size-in-bytes": 1}
    up = "%1F".join([".."] * 3)
    tables = [
        f"namespaces/{up}%1Foutside/tables/t",
        f"{TABLES}/..%2F..%2F..%2F..%2Foutside%2Ft",
        f"{TABLES}/{str(outside).replace('/', '%2F')}",
        "namespaces/link/tables/t",
    ]
    requests = [
        *((method, path, None) for method in ("GET", "DELETE") for path in tables),
        *(("POST", path, commit(update("set-properties", updates={"k": "v"}))) for path in tables),
        ("GET", f"namespaces?parent={up}", None),
        ("GET", "namespaces/link/tables", None),
        ("POST", "namespaces", {"namespace": ["..", "..", "..", "new"]}),
        ("POST", "namespaces", {"namespace": ["link", "new"]}),
        ("POST", TABLES, {"name": "../../../../new", "schema": SCHEMA}),
        ("POST", TABLES, {"name": "u", "schema": SCHEMA, "location": str(tmp_path / "new")}),
        ("POST", TABLES, {"name": "u", "schema": SCHEMA, "properties": {"write.data.path": str(outside)}}),
        ("POST", T, commit(update("set-location", location=str(outside)))),
        ("POST", T, commit(update("set-properties", updates={"write.data.path": str(outside)}))),
        ("POST", T, commit(update("set-partition-statistics", partition_statistics=file))),
        ("POST", T, commit(next_snapshot(url, manifest_list=str(manifest_list)))),
    ]
    before = fingerprint(tmp_path), sorted(tmp_path.rglob("*"))
    for request in requests:
        assert call(url, *request).status in (400, 403, 404), request
    assert (fingerprint(tmp_path), sorted(tmp_path.rglob("*"))) == before
