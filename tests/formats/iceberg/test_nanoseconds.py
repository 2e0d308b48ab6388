"""Nanoseconds are kept, or refused where digits would be lost."""

import importlib
from datetime import UTC, datetime, time, timedelta

import numpy
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.connect import PACKAGE, run_client, serve

# What 1,000 ns are in each type.
TYPES = {
    pa.timestamp("ns"): datetime(1970, 1, 1, microsecond=1),
    pa.timestamp("ns", "Asia/Tokyo"): datetime(1970, 1, 1, microsecond=1, tzinfo=UTC),
    pa.time64("ns"): time(microsecond=1),
    pa.duration("ns"): timedelta(microseconds=1),
}
# How to nest an array of two values, and how to get the first back.
SHAPES = {
    "v": lambda values: values,
    "v[0]": lambda values: pa.ListArray.from_arrays([0, 2, 2], values),
    "v.b": lambda values: pa.StructArray.from_arrays([pa.array([7, 7]), values], ["a", "b"]),
    "v['k']": lambda values: pa.MapArray.from_arrays([0, 1, 2], ["k", "l"], values),
    "(v)": lambda values: pa.DictionaryArray.from_arrays(pa.array([0, 1], pa.int8()), values),
}


@pytest.fixture
def sandur(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGE)
    return importlib.import_module("sandur")


def test_arrow_at_any_depth(sandur, lake):
    connection = sandur.connect(lake.path)
    for kind, expected in TYPES.items():
        for first, nest in SHAPES.items():
            connection.register("t", pa.table({"v": nest(pa.array([1000, None], kind))}))
            assert connection.sql(f"SELECT {first} FROM t").rows() == [(expected,), (None,)]
            with pytest.raises(sandur.Error, match=r"'v' has a value with nanoseconds \(1001 ns\)"):
                connection.register("t", pa.table({"v": nest(pa.array([1001, None], kind))}))


def test_values_that_are_not_shown_do_not_count(sandur, lake):
    connection = sandur.connect(lake.path)
    values = pa.array([1, -1000, 1], pa.timestamp("ns"))
    hidden = pa.array([True, False, True])
    table = pa.table(
        {
            "s": pa.StructArray.from_arrays([values], ["at"], mask=hidden),
            "l": pa.ListArray.from_arrays([0, 1, 2, 3], values, mask=hidden),
        }
    )
    at = datetime(1969, 12, 31, 23, 59, 59, 999999)
    for rows in (table, table.append_column("v", values).slice(1, 1)):
        connection.register("t", rows)
        assert connection.sql("SELECT s.at, l[0] FROM t WHERE s IS NOT NULL").rows() == [(at, at)]
    assert values.cast(pa.int64()).to_pylist() == [1, -1000, 1]


def test_durations_of_every_unit(sandur, lake):
    connection = sandur.connect(lake.path)
    connection.register(
        "t", pa.table({u: pa.array([[2]], pa.list_(pa.duration(u))) for u in ("s", "ms", "us")})
    )
    assert connection.sql("SELECT * FROM t").rows() == [
        tuple([timedelta(microseconds=2 * n)] for n in (10**6, 1000, 1))
    ]
    with pytest.raises(sandur.Error, match="too long"):
        connection.register("t", pa.table({"v": pa.array([2**62], pa.duration("s"))}))


def test_polars_pandas_and_parameters(sandur, lake):
    connection = sandur.connect(lake.path)
    fine = pandas.Timestamp("2024-01-01 00:00:00.000000001")
    for frame in (
        polars.DataFrame({"v": [1]}).cast(polars.Datetime("ns", "UTC")),
        pandas.DataFrame({"v": [fine]}),
        pandas.DataFrame({"v": [[{"at": fine}]]}),
        pandas.DataFrame({"v": pandas.to_timedelta([1])}),
    ):
        with pytest.raises(sandur.Error, match="nanoseconds"):
            connection.register("t", frame)
    for value in (fine, [fine], pandas.Timedelta(1), numpy.datetime64(1, "ns")):
        with pytest.raises(sandur.Error, match="a parameter has a value with nanoseconds"):
            connection.sql("SELECT ?", [value])

    connection.register("t", polars.DataFrame({"v": [time(1, 2, 3, 4)]}))
    whole = fine.floor("us")
    assert connection.sql("SELECT v, ? FROM t", [whole]).rows() == [(time(1, 2, 3, 4), whole)]


def test_a_local_relation_of_spark_connect(lake):
    code = """
        import pyarrow as pa
        from pyspark.sql.connect.dataframe import DataFrame
        from pyspark.sql.connect.plan import LocalRelation

        for ticks in (1000, 1001):
            table = pa.table({"v": pa.array([[ticks]], pa.list_(pa.timestamp("ns", "UTC")))})
            try:
                print(DataFrame.withPlan(LocalRelation(table), spark).selectExpr("unix_micros(v[0])").first()[0])
            except Exception as error:
                print("nanoseconds" in str(error))
    """
    with serve(lake) as server:
        assert run_client(code, server.url).split() == ["1", "True"]


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_storing_in_a_column_of_microseconds(lake, zone):
    values = pa.array([1000, 1001], pa.timestamp("ns", zone))
    pq.write_table(
        pa.table({"id": [1, 2], "v": values, "s": pa.StructArray.from_arrays([values], ["v"])}),
        lake.path / "f.parquet",
    )
    source = "parquet.`f.parquet`"
    lake.sql(
        "CREATE TABLE t (v timestamp, s struct<v: timestamp_ntz>) USING iceberg",
        f"INSERT INTO t SELECT v, s FROM {source} WHERE id = 1",
        f"INSERT INTO t SELECT CAST(v AS timestamp), NULL FROM {source} WHERE id = 2",
    )
    for failure in lake.attempt(
        [f"INSERT INTO t SELECT {row} FROM {source}" for row in ("v, NULL", "NULL, s")]
    ):
        assert "has nanoseconds" in failure.message
    assert lake.sql("SELECT unix_micros(v) FROM t") == [(1,), (1,)]
