"""The settings that notebooks commonly set give Spark's results, or an error that names them."""

import datetime
import gzip

import pyarrow as pa
import pyarrow.parquet as pq

from support.connect import run_client, serve
from support.rows import Failure


def test_the_last_key_wins_in_every_builder_and_maps_have_hashes(lake, spark):
    builders = [
        "map(id, 'a', 7, 'b', 1, 'c', 8, 'd', 7, NULL)",
        "map(1, 'a', 1, 'b')",
        "map_from_arrays(array(id, 1, 2, 1), array(1, 2, 3, 4))",
        "map_from_entries(array(struct(array(id), 1), struct(array(1L), 2)))",
        "map_concat(map(id, 1, 5, 2), map(1, 3), map(5, 4))",
        "str_to_map(id || ':a,1:b,2:c,1')",
        "transform_keys(map(1, 'a', 2, 'b', 3, 'c'), (k, v) -> k % 2 * id)",
    ]
    columns = ", ".join(f"string({one}), hash({one}), xxhash64({one})" for one in builders)
    script = [
        "SET spark.sql.mapKeyDedupPolicy=LAST_WIN",
        "SET spark.sql.legacy.allowHashOnMapType=true",
        f"SELECT {columns} FROM range(3) ORDER BY id",
    ]
    assert list(lake.sql(*script)) == list(spark.sql(*script))
    assert "LAST_WIN" in lake.fails("SELECT map(1, 2, 1, 3)")
    assert "cannot be NULL" in lake.fails(script[0], "SELECT map(int(NULL), 2)")


def test_legacy_assignment_is_deltas(lake, spark):
    columns = "(k int, i int, d decimal(3,1), day date, s struct<a: int, b: int>)"

    def script(table, source):
        return [
            f"CREATE TABLE {table} {columns} USING {source}",
            "SET spark.sql.storeAssignmentPolicy=legacy",
            f"INSERT INTO {table} VALUES (1, 'x', '1.25', '2024-01-02', struct('1', 'y'))",
            f"INSERT INTO {table} VALUES (2, 3000000000, 1000, 'never', NULL)",
            f"SELECT k, i, d, day, string(s) FROM {table} ORDER BY k",
        ]

    assert list(lake.sql(*script("t", "iceberg"))) == list(spark.sql(*script("delta.`d`", "delta")))
    changed = lake.sql(
        "UPDATE t SET i = '7', s = named_struct('b', '2', 'a', 'z') WHERE k = 1",
        "MERGE INTO t USING (SELECT 2 AS k, '8' AS i) u ON t.k = u.k WHEN MATCHED THEN UPDATE SET i = u.i",
        "SELECT i, string(s) FROM t ORDER BY k",
        conf={"spark.sql.storeAssignmentPolicy": "LEGACY"},
    )
    assert changed == [(7, "{null, 2}"), (8, None)]


def test_strict_assignment_refuses_what_spark_does(lake, spark):
    types = ["int", "bigint", "float", "decimal(9,0)", "decimal(12,2)", "string", "date", "timestamp"]
    setup = [f"CREATE TABLE t{i} (a {name}) USING iceberg" for i, name in enumerate(types)]
    setup.append("SET spark.sql.storeAssignmentPolicy=STRICT")
    pairs = [(0, 1), (1, 0), (1, 2), (2, 1), (3, 0), (0, 3), (0, 4), (4, 3), (4, 2), (6, 5), (6, 7), (7, 6)]
    inserts = [f"INSERT INTO t{to} SELECT CAST(NULL AS {types[given]})" for given, to in pairs]
    spark.queries(setup)  # both write to these tables
    theirs = [isinstance(one, Failure) for one in spark.attempt([f"{text} WHERE false" for text in inserts])]
    ours = lake.attempt(inserts, conf={"spark.sql.storeAssignmentPolicy": "STRICT"})
    assert [isinstance(one, Failure) for one in ours] == theirs
    assert 0 < sum(theirs) < len(pairs)


def test_files_that_name_no_calendar_are_rebased_on_request(lake, spark):
    days = [datetime.datetime(year, 3, 4, 5, tzinfo=datetime.UTC) for year in (900, 1500, 2020)]
    table = pa.table({"d": [day.date() for day in days], "t": days})
    for name, int96 in [("int64", False), ("int96", True)]:
        (lake.path / name).mkdir()
        pq.write_table(table, lake.path / name / "a.parquet", use_deprecated_int96_timestamps=int96)
    reads = [f"SELECT string(d), string(t) FROM parquet.`{name}` ORDER BY d" for name in ("int64", "int96")]
    reads.append("SELECT count(*) FROM parquet.`int64` WHERE d = '1500-02-23'")
    script = []
    for dates, int96 in [("LEGACY", "CORRECTED"), ("CORRECTED", "LEGACY")]:
        script += [
            f"SET spark.sql.legacy.parquet.datetimeRebaseModeInRead={dates}",
            f"SET spark.sql.parquet.int96RebaseModeInRead={int96}",
            *reads,
        ]
    ours = list(map(list, lake.queries(script)))
    assert ours == list(map(list, spark.queries(script)))
    assert ours[2] != ours[7]


def test_damaged_and_missing_files_are_passed_over_on_request(lake, spark):
    for name in ("p", "torn", "c"):
        (lake.path / name).mkdir()
    for i in (1, 2, 3):
        pq.write_table(pa.table({"a": [i]}), lake.path / f"p/{i}.parquet")
        (lake.path / f"c/{i}.csv").write_text(f"{i}\n")
    whole = (lake.path / "p/1.parquet").read_bytes()
    (lake.path / "p/4.parquet").write_bytes(whole[:-20])
    (lake.path / "p/5.parquet").write_text("no Parquet")
    (lake.path / "torn/a.parquet").write_bytes(whole[:4] + b"\xff" * 30 + whole[34:])
    (lake.path / "cut.csv.gz").write_bytes(gzip.compress(b"1\n" * 1000)[:-12])
    script = ["SET spark.sql.files.ignoreCorruptFiles=true", "SELECT * FROM parquet.`p` ORDER BY a"]
    assert lake.sql(*script) == spark.sql(*script) == [(1,), (2,), (3,)]
    assert "4.parquet" in (message := lake.fails(script[1])) or "5.parquet" in message
    assert "acts on ignoreCorruptFiles only" in lake.fails(script[0], "SELECT * FROM parquet.`torn`")
    with serve(lake) as server:
        run_client(
            f"""
            import os
            from pytest import raises
            os.chdir({str(lake.path)!r})
            with raises(Exception, match="acts on ignoreCorruptFiles only"):
                spark.read.option("ignoreCorruptFiles", True).csv("cut.csv.gz").collect()
            strict = spark.read.option("ignoreCorruptFiles", True).parquet("p")
            strict.count()
            spark.conf.set("spark.sql.files.ignoreMissingFiles", True)
            frames = [spark.read.option("ignoreCorruptFiles", True).parquet("p"), spark.read.csv("c", "a int")]
            assert [frame.count() for frame in frames] == [3, 3]
            os.remove("p/2.parquet")
            os.remove("c/2.csv")
            assert [sorted(row.a for row in frame.collect()) for frame in frames] == [[1, 3], [1, 3]]
            with raises(Exception, match="2.parquet"): strict.collect()
            """,
            server.url,
        )


def test_a_delta_table_is_read_without_its_missing_file_on_request(lake, spark):
    spark.sql("CREATE TABLE delta.`d` USING delta PARTITIONED BY (p) AS SELECT id, id AS p FROM range(2)")
    next((lake.path / "d/p=0").glob("*.parquet")).unlink()
    script = ["SET spark.sql.files.ignoreMissingFiles=true", "SELECT id FROM delta.`d`"]
    assert lake.sql(*script) == spark.sql(*script) == [(1,)]
    assert "p=0" in lake.fails(script[1])


def test_a_switch_that_only_allows_more_is_taken_and_named_where_it_would_count(lake):
    pq.write_table(pa.table({"t": pa.array([1], pa.timestamp("ns"))}), lake.path / "n.parquet")
    concerned = {
        "allowNullComparisonResultInArraySort": "array_sort(array(1, 2), (a, b) -> int(NULL))",
        "allowZeroIndexInFormatString": "format_string('%0$s', 'a')",
        "parquet.nanosAsLong": "* FROM parquet.`n.parquet`",
    }
    conf = {f"spark.sql.legacy.{name}": "true" for name in concerned}
    assert lake.sql("SELECT count(*) FROM range(2)", conf=conf) == [(2,)]
    for key, text in zip(conf, concerned.values(), strict=True):
        assert f"does not act on {key}" in lake.fails(f"SELECT {text}", conf=conf)


def test_real_spark_is_given_what_sandur_refuses(lake):
    conf = {"spark.sql.caseSensitive": "true", "spark.sql.charAsVarchar": "true", "app.name": "x"}
    flags = [f"--conf={key}={value}" for key, value in conf.items()]
    assert conf.items() < dict(lake.listing("spark-conf", *flags)).items()
    assert dict(lake.listing("spark-conf"))["spark.sql.ansi.enabled"] == "false"
    run_client(f"""
        from sandur import Connection
        from sandur._server import Server, beside_spark
        lake, conf = {str(lake.path)!r}, {conf}
        own = beside_spark(lake, conf)
        assert own == {{"app.name": "x"}}
        assert conf.items() < Server(lake, own, []).spark_properties(conf).items()
        assert list(Connection(lake, own).sql("SELECT 1").rows()) == [(1,)]
    """)
