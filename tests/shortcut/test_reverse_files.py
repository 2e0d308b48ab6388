"""Which of a Delta table's files Iceberg's readers get right, and the copies of the others."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from deltalake import write_deltalake

from judges.readers import arrow_rows, pyiceberg_rows, pyiceberg_table
from support import assert_same_rows
from support.reverse import SHORTCUT, HandMade, assert_shows, copies_of, rows_by_version, snapshots_of

INSTANT = pa.timestamp("us", "UTC")
NOON = datetime(2024, 2, 29, 12, 0, 0, 123456, UTC)
COLUMNS = {
    "b": pa.array([True, False, None]),
    "i8": pa.array([-128, 127, None], pa.int8()),
    "i16": pa.array([-32768, 5, None], pa.int16()),
    "i64": pa.array([-(2**63), 2**63 - 1, None]),
    "f": pa.array([0.5, -1.25, None], pa.float32()),
    "d": pa.array([0.1, 1e300, None]),
    "m": pa.array([Decimal("5.01"), Decimal("123456789012345678.91"), None], pa.decimal128(20, 2)),
    "two words": pa.array(["100% a/b=c", "氷" * 70, None]),
    "day": pa.array([date(1, 1, 1), date(9999, 12, 31), None]),
    "ts": pa.array([NOON, datetime(1969, 12, 31, 23, 59, 59, 999999, UTC), None], INSTANT),
    "ntz": pa.array([NOON.replace(tzinfo=None), datetime(9999, 12, 31), None]),  # noqa: DTZ001
}
FILTERS = [
    "i8 = 127",
    "i16 < 0",
    "i64 > 0",
    "b",
    "f = 0.5",
    "d > 1",
    "m = 123456789012345678.91",
    f"`two words` = '{'氷' * 70}'",
    "`two words` LIKE '100%'",
    "day > '2000-01-01'",
    "ts = '2024-02-29 12:00:00.123456'",
    "ts IS NULL",
    "i8 IS NOT NULL OR id = 3",
]


@pytest.mark.parametrize("partitioned", [False, True])
def test_every_type_is_read_and_filtered(delta_lake, spark, partitioned):
    rows = pa.table({"id": [1, 2, 3], **COLUMNS, "bytes": [b"\0\xff", b"", None]})
    if partitioned:  # a folder's name has room for no more
        rows = rows.set_column(8, "two words", pa.array(["100% a/b=c", "氷", None]))
        rows = rows.set_column(6, "d", pa.array([0.1, 2.5, None]))
    for row in range(3):
        by = list(COLUMNS) if partitioned else None
        write_deltalake(delta_lake.path / "Tables/t", rows.slice(row, 1), mode="append", partition_by=by)
    # PyIceberg would round the partition value 0.1.
    assert delta_lake.sql(SHORTCUT).column("copied_files") == [1 if partitioned else 0]
    assert_shows(delta_lake, spark, {version: arrow_rows(rows)[: version + 1] for version in range(3)})

    filtered = f"SELECT id, 0 FROM t WHERE {FILTERS[0]}"
    filtered += "".join(f" UNION ALL SELECT id, {n} FROM t WHERE {f}" for n, f in enumerate(FILTERS) if n)
    # Delta's bounds are cut and rounded, so Spark must not answer from them.
    extremes = "SELECT min(ts), max(ts), max(m), min(f), count(d), count(*) FROM t"
    queries = [filtered, extremes]
    for shown, source in zip(spark.queries(queries), delta_lake.queries(queries), strict=True):
        assert_same_rows(shown, source)
    table = pyiceberg_table(delta_lake.table_path("t"))
    assert [str(table.schema().find_type(name)) for name in ("i8", "i16")] == ["int", "int"]
    for condition in ("i8 = 127", "day > '2000-01-01'", "ts > '2000-01-01T00:00:00+00:00'", "m is null"):
        assert len(list(table.scan(condition).plan_files())) == 1, condition
        assert len(pyiceberg_rows(delta_lake.table_path("t"), where=condition)) == 1, condition


def with_id(name, kind, field_id):
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(field_id)})


def test_a_file_is_copied_only_where_a_reader_would_go_wrong(delta_lake, spark):
    point = {"type": "struct", "fields": [{"name": "x", "type": "long", "nullable": True, "metadata": {}}]}
    columns = {
        "id": "long",
        "ts": "timestamp",
        "s": "string",
        "point": point,
        "nothing": "void",
        "p": "string",
    }
    table = HandMade(delta_lake.path / "Tables/t", columns, ["p"])
    far = datetime(9999, 12, 31, tzinfo=UTC)
    millis = NOON.replace(microsecond=123000)
    int96 = {"use_deprecated_int96_timestamps": True}
    swapped = pa.schema([with_id("id", pa.int64(), 3), with_id("s", pa.string(), 1)])
    right = pa.schema([with_id("id", pa.int64(), 1), with_id("s", pa.string(), 3)])
    partial = pa.schema([with_id("id", pa.int64(), 1), ("s", pa.string())])
    # The file, how it is written, the row that Delta reads from it, and whether it needs a copy.
    cases = [
        (pa.table({"id": [1], "ts": [NOON]}), int96, {"ts": NOON}, False),
        (pa.table({"id": [2], "ts": [far]}), int96, {"ts": far}, True),
        (pa.table({"id": [3], "ts": [millis]}), {"coerce_timestamps": "ms"}, {"ts": millis}, True),
        (pa.table({"id": [4], "s": ["a"]}, right), {}, {"s": "a"}, False),
        (pa.table({"id": [5], "s": ["a"]}, swapped), {}, {"s": "a"}, True),
        (pa.table({"id": [6], "s": ["a"]}, partial), {}, {"s": "a"}, True),
        (pa.table({"id": [7], "S": ["a"]}), {}, {"s": "a"}, True),
        (pa.table({"id": [8], "_change_type": ["insert"], "gone": [[{"a": 1}]]}), {}, {}, False),
        (pa.table({"id": pa.array([9], pa.int32())}), {}, {}, False),
        (pa.table({"id": pa.array([10], pa.int8())}), {}, {}, True),
        (pa.table({"id": [11], "s": [b"a"]}), {}, {"s": "a"}, True),
        (pa.table({"id": [12], "p": ["log"]}), {}, {}, False),
        (pa.table({"id": [13], "p": ["file"]}), {}, {}, True),
        (pa.table({"id": [14], "nothing": pa.nulls(1)}), {}, {}, True),
        (pa.table({"id": [15], "point": [{"x": 1, "y": 2}]}), {}, {"point": {"x": 1}}, False),
        (
            pa.table({"id": [16], "s": ["a"]}),
            {"use_dictionary": False, "column_encoding": {"s": "DELTA_BYTE_ARRAY"}},
            {"s": "a"},
            True,
        ),
    ]
    empty = table.file(pa.table({"id": pa.array([], pa.int64())}), {"p": None})
    table.commit(empty, *(table.file(rows, {"p": "log"}, **options) for rows, options, _, _ in cases))

    before = delta_lake.fingerprint()
    assert "needs a copy, because" in delta_lake.run("shortcut", "create", "t", "--no-copy", status=1).stderr
    assert delta_lake.fingerprint().keys() - before.keys() <= {"Files/_sandur.json"}
    assert "INT96" in delta_lake.run("shortcut", "create", "t").stderr
    values = [{"id": n + 1, "p": "log", **row} for n, (_, _, row, _) in enumerate(cases)]
    assert_shows(delta_lake, spark, {0: [], 1: [tuple(map(row.get, columns)) for row in values]})
    copied = spark.sql("SELECT id FROM t WHERE _file LIKE '%/copies/%' ORDER BY id").column()
    assert copied == [n + 1 for n, case in enumerate(cases) if case[3]]
    assert spark.sql("SELECT id FROM t WHERE ts > '2024-01-01' ORDER BY id").column() == [1, 2, 3]
    delta_lake.run("shortcut", "verify")


SPARKS_HISTORY = [
    "CREATE TABLE t (id int, tags array<string>, ts timestamp, n smallint, p string) PARTITIONED BY (p) "
    "TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true, "
    "delta.enableRowTracking = true, delta.enableTypeWidening = true)",
    "INSERT INTO t SELECT id, array('a', NULL), timestamp'2024-01-01 10:00:00.000001', id, if(id < 4, '', 'x') "
    "FROM range(8)",
    "UPDATE t SET n = 100 WHERE id = 5",
    "DELETE FROM t WHERE id = 1",
    "ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name')",
    "ALTER TABLE t RENAME COLUMN p TO q",
    "INSERT INTO t VALUES (8, array('b'), timestamp'9999-12-31 00:00:00', 8, 'y')",
    "ALTER TABLE t ALTER COLUMN n TYPE double",
    "ALTER TABLE t DROP COLUMN tags",
    "ALTER TABLE t ADD COLUMN tags string",
    "OPTIMIZE t",
]


def test_what_delta_on_spark_wrote(delta_lake, spark, recorded_delta_spark, long):
    recorded_delta_spark.queries(SPARKS_HISTORY)
    versions = range(len(SPARKS_HISTORY))
    judged = rows_by_version(recorded_delta_spark, versions if long else versions[-1:])
    recorded_delta_spark.configure(
        {
            "spark.sql.parquet.writeLegacyFormat": "true",
            "spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY",
        }
    )
    legacy = [
        "CREATE TABLE lists AS SELECT array(1, 2) AS a, array(named_struct('x', 1)) AS b",
        "CREATE TABLE dates AS SELECT date'1000-01-01' AS d",
        "INSERT INTO dates VALUES (date'2000-01-01')",
    ]
    recorded_delta_spark.queries(legacy)
    recorded_delta_spark.copy_tables(delta_lake.path)

    delta_lake.run("shortcut", "create", "lake")
    assert_shows(delta_lake, spark, rows_by_version(delta_lake, versions) | judged)
    assert_shows(delta_lake, spark, {0: [([1, 2], [{"x": 1}])]}, "lists")
    assert_shows(delta_lake, spark, {0: [("1000-01-01",)], 1: [("1000-01-01",), ("2000-01-01",)]}, "dates")
    assert len(copies_of(delta_lake.table_path("dates"))) == 1
    table = pyiceberg_table(delta_lake.table_path("t"))
    operations = [snapshot.summary.operation.value for snapshot in table.snapshots()]
    assert operations[:7] == ["append", "append", "overwrite", "delete", "append", "append", "append"]
    assert operations[-1] == "replace"
    early = table.scan(snapshot_id=snapshots_of(delta_lake.table_path("t"))[5]).plan_files()
    assert all("/Tables/t/" in task.file.file_path for task in early)


@pytest.mark.parametrize(
    ("columns", "named"),
    [
        ({"span": "interval day to second"}, "span .* interval"),
        ({"id": "long", "hollow": {"type": "struct", "fields": []}}, "struct hollow"),
    ],
)
def test_what_iceberg_cannot_express_is_refused_by_name(delta_lake, columns, named):
    HandMade(delta_lake.path / "Tables/t", columns)
    before = delta_lake.fingerprint()
    with pytest.raises(AssertionError, match=f"(?i){named}"):
        delta_lake.sql(SHORTCUT)
    assert delta_lake.fingerprint() == before


INLINE_VECTOR = "^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L"  # rows 3, 4, 7, 11, 18 and 29


def test_actions_are_reconciled_as_delta_does(delta_lake, spark):
    table = HandMade(delta_lake.path / "Tables/t", {"id": "long"})
    add = table.file(pa.table({"id": list(range(30))}))
    remove = {"path": add["add"]["path"], "dataChange": True}
    vector = {"storageType": "i", "pathOrInlineDv": INLINE_VECTOR, "sizeInBytes": 44, "cardinality": 6}
    kept = [(n,) for n in range(30) if n not in (3, 4, 7, 11, 18, 29)]
    tight = {"numRecords": 30, "minValues": {"id": 0}, "maxValues": {"id": 28}, "tightBounds": True}
    marked = {"add": {**add["add"], "deletionVector": vector, "stats": json.dumps(tight)}}
    table.commit(marked)
    delta_lake.sql(SHORTCUT)
    table.commit({"remove": remove})  # which names the file without its vector
    table.commit({"remove": {**remove, "deletionVector": vector}}, add)
    table.commit(add)
    table.commit({"remove": {"path": "never-there.parquet", "dataChange": True}})
    table.commit({"remove": remove})
    delta_lake.run("shortcut", "sync")
    everything = [(n,) for n in range(30)]
    assert_shows(
        delta_lake, spark, {0: [], 1: kept, 2: kept, 3: everything, 4: everything, 5: everything, 6: []}
    )
    restored = snapshots_of(delta_lake.table_path("t"))[3]
    assert spark.sql(f"SELECT * FROM t VERSION AS OF {restored} WHERE id > 28") == [(29,)]


def test_pyiceberg_finds_the_rows_of_a_double_partition(delta_lake, spark):
    delta_lake.sql(
        "CREATE TABLE t (id int, k string, d double) PARTITIONED BY (k, d) "
        "TBLPROPERTIES (delta.enableDeletionVectors = true)",
        SHORTCUT,
        "INSERT INTO t VALUES (1, 'a', 0.1), (2, 'a', 0.1), (3, 'a', 0.5), (4, 'b', 0.3)",
        "DELETE FROM t WHERE id = 2",
    )
    folder = delta_lake.table_path("t")
    rows = [(1, "a", 0.1), (2, "a", 0.1), (3, "a", 0.5), (4, "b", 0.3)]
    assert_shows(delta_lake, spark, {0: [], 1: rows, 2: [rows[0], *rows[2:]]})
    for condition, row in {"d = 0.1": 0, "d <= 0.1": 0, "d = 0.5": 2, "k = 'b' and d = 0.3": 3}.items():
        assert pyiceberg_rows(folder, where=condition) == [rows[row]], condition
    assert len(copies_of(folder)) == 2


def test_a_partitions_timestamp_without_a_zone_is_in_that_of_the_creating_session(delta_lake):
    oslo = {"spark.sql.session.timeZone": "Europe/Oslo"}
    table = HandMade(delta_lake.path / "Tables/t", {"id": "long", "at": "timestamp"}, ["at"])
    table.commit(table.file(pa.table({"id": [1]}), {"at": "2024-01-01 12:00:00"}))
    delta_lake.sql(SHORTCUT, conf=oslo)
    table.commit(table.file(pa.table({"id": [2]}), {"at": "2024-07-01 12:00:00"}))
    delta_lake.run("shortcut", "sync")
    delta_lake.run("shortcut", "verify")
    for name in ("t", "iceberg.t"):
        assert delta_lake.sql(f"SELECT hour(at) FROM {name}", conf=oslo) == [(12,), (12,)]
    instants = pyiceberg_table(delta_lake.table_path("t")).scan().to_arrow()["at"].to_pylist()
    assert sorted(instants) == [datetime(2024, 1, 1, 11, tzinfo=UTC), datetime(2024, 7, 1, 10, tzinfo=UTC)]
