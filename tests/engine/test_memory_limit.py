"""spark.sandur.memoryLimit holds for what aggregates and deletes keep, and errors name Sandur's settings."""

import importlib
import json

import numpy
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judges.iceberg_files import commit, field, new_file
from support.connect import PACKAGE
from support.memory import measured

LIMIT_MB = 50
ROWS = 15_000_000  # as 300 million are to 1 GB
CONF = {"spark.sandur.memoryLimit": f"{LIMIT_MB}MB", "spark.sandur.threads": "2"}


def run(lake, query, conf=None):
    """The row, the error, and the peak of resident memory in MB."""
    command = lake.command("sql", "--format=jsonl", "-e", query, conf=CONF | (conf or {}))
    rows, error, peak = measured(command, lake.env)
    return (list(json.loads(rows[0]).values()) if rows else None), error, peak


@pytest.fixture(scope="module")
def idle_mb(module_lake):
    return run(module_lake, "SELECT percentile(id, 0.5) FROM range(100000)")[2]


def assert_names_our_settings(message):
    assert "spark.sandur.memoryLimit" in message
    assert "spark.sandur.spillFolder" in message
    for theirs in ("SET ", "PRAGMA", "memory_limit", "temp_directory", "duckdb"):
        assert theirs not in message


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        (f"SELECT percentile(id, 0.5) FROM range({ROWS})", (ROWS - 1) / 2),
        (f"SELECT abs(percentile_approx(id, 0.5) / {ROWS} - 0.5) < 0.0002 FROM range({ROWS})", True),
        (
            f"SELECT avg(m) FROM (SELECT median(id) AS m FROM range({ROWS}) GROUP BY id % 2000)",
            (ROWS - 1) / 2,
        ),
    ],
)
def test_percentiles_spill(lake, idle_mb, tmp_path, query, answer):
    (spill := tmp_path / "spill").mkdir()
    row, error, peak = run(lake, query, {"spark.sandur.spillFolder": str(spill)})
    assert row == [answer], error
    assert peak < idle_mb + LIMIT_MB
    assert list(spill.iterdir()) == []


@pytest.mark.parametrize(
    "rows",
    [
        f"SELECT median(id) AS m FROM range({ROWS}) GROUP BY id % 5000000",
        f"SELECT mode(id) AS m FROM range({ROWS})",
        "SELECT mode(id) OVER (ORDER BY id) AS m FROM range(20000)",
        f"SELECT collect_list(id) AS m FROM range({ROWS})",
        "SELECT collect_list(id) OVER (ORDER BY id) AS m FROM range(20000)",
        "SELECT approx_count_distinct(id) AS m FROM range(500000) GROUP BY id",
        "SELECT max(repeat(string(id), 200)) AS m FROM range(300000) GROUP BY id",
        "SELECT min_by(array(repeat(string(id), 200)), id) AS m FROM range(300000) GROUP BY id",
    ],
)
def test_what_cannot_spill_is_an_error(lake, idle_mb, rows):
    _, error, peak = run(lake, f"SELECT max(hash(m)) FROM ({rows})")
    assert_names_our_settings(error)
    assert peak < idle_mb + 1.6 * LIMIT_MB  # rows on their way through a query are not counted


def test_the_keys_of_equality_deletes(lake, spark):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT * FROM range(-1, 5)")
    commit(
        spark,
        "t",
        new_file(lake.table_path("t"), {field(1, "id", pa.int64()): numpy.arange(1_000_000)}, keys=[1]),
    )
    assert_names_our_settings(lake.fails("SELECT * FROM t", conf=CONF))
    assert lake.sql("SELECT * FROM t") == [(-1,)]


@pytest.mark.parametrize(
    "query", [f"SELECT median(id) FROM range({ROWS})", f"SELECT count(DISTINCT id) FROM range({ROWS})"]
)
def test_a_spill_folder_that_cannot_be_written(lake, query):
    (lake.path / "file").touch()
    conf = CONF | {"spark.sandur.spillFolder": str(lake.path / "file/spill")}
    assert "spark.sandur.spillFolder" in lake.fails(query, conf=conf)


def test_the_memory_comes_back_after_an_error(lake, monkeypatch):
    monkeypatch.syspath_prepend(PACKAGE)
    sandur = importlib.import_module("sandur")
    connection = sandur.connect(lake.path, CONF)
    for aggregate in ("mode(id)", "median(id)", "max(repeat('x', 500) || id)", "approx_count_distinct(id)"):
        with pytest.raises(sandur.Error, match="memoryLimit"):
            connection.sql(f"SELECT max(m) FROM (SELECT {aggregate} AS m FROM range(3000000) GROUP BY id)")
    assert connection.sql("SELECT mode(id) FROM range(400000)").rows() == [(0,)]


def test_spilled_percentiles_are_exact(lake):
    random = numpy.random.default_rng(14)
    size = 3_000_000
    values = numpy.where(
        random.random(size) < 0.3, random.integers(-3, 3, size), random.standard_cauchy(size)
    )
    values[:30] = [-numpy.inf, numpy.inf, numpy.nan] * 10
    times = random.integers(0, 4, size)
    pq.write_table(pa.table({"v": values, "times": times}), lake.path / "f.parquet")
    few, many = [0.001, 0.25, 0.5, 0.999], [n / 20 for n in range(1, 20)]
    (row,) = lake.sql(
        f"SELECT percentile(v, array{tuple(few)}), percentile(v, array{tuple(many)}, times), percentile(v, 0), "
        "percentile(v, 1) FROM parquet.`f.parquet`",
        conf=CONF,
    )
    ranked = numpy.nan_to_num(values, nan=1e308)  # NaN is above every number
    assert list(map(float, row[0])) == pytest.approx(numpy.quantile(ranked, few), rel=1e-12)
    assert list(map(float, row[1])) == pytest.approx(numpy.quantile(ranked.repeat(times), many), rel=1e-12)
    assert row[2:] == ("-Infinity", "NaN")
