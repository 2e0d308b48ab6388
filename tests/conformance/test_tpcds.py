"""The 99 queries of TPC-DS as Spark's jar has them, of which four have two parts, on Delta and on Iceberg.

tpcds_recording.txt has the digests of Spark's answers. The long form takes scale 1, where nearly every query has
rows, and asks Spark again.
"""

import re
from pathlib import Path

import pytest

from support.replay import Replay

from .golden_files import jar, resource
from .spark_outcomes import digest, spark_outcomes
from .tpcds_tables import write_parquet

RECORDING = Path(__file__).with_name("tpcds_recording.txt")
# They have ties or no ORDER BY, so they run without their LIMIT and their rows may come in any order.
TIED = {f"q{name}" for name in (6, "24a", "24b", 31, 34, 46, 49, 56, 59, 64, 65, 68, 71, 73, 75, 77, 78, 79)}


def queries():
    texts = {
        Path(name).stem: resource(name) for name in sorted(jar().namelist()) if name.startswith("tpcds/q")
    }
    assert len(texts) == 103
    return {
        name: re.sub(r"LIMIT 100\s*$", "", text) if name in TIED else text for name, text in texts.items()
    }


def recorded(scale):
    return [line for line in RECORDING.read_text().splitlines() if line.startswith(f"{scale} ")]


def recording_of(scale, outcomes):
    """A deviation of doubles depends on the order of its rows in its last digits."""
    assert [outcome.error for outcome in outcomes if outcome.error] == []
    return [
        f"{scale} {name} {len(outcome.rows)} {digest(outcome, ordered=name not in TIED, digits=10)}"
        for name, outcome in zip(queries(), outcomes, strict=True)
    ]


@pytest.fixture(scope="module", params=[0.1, pytest.param(1, marks=pytest.mark.long)])
def scale(request):
    return request.param


@pytest.fixture(scope="module")
def files(scale, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tpcds")
    return {table: folder / f"{table}.parquet" for table in write_parquet(folder, scale)}


@pytest.mark.parametrize("table_format", ["delta", "iceberg"])
def test_the_queries_give_sparks_rows_and_types(scale, files, tmp_path, table_format):
    with Replay(tmp_path / "lake", threads=1) as session:
        for table, file in files.items():
            session.run(f"CREATE TABLE {table} USING {table_format} AS SELECT * FROM parquet.`{file}`")
        outcomes = [session.attempt(text) for text in queries().values()]
    assert recording_of(scale, outcomes) == recorded(scale)


@pytest.mark.long
def test_the_recording_is_sparks(scale, files, delta_spark, tmp_path):
    delta_spark.sql(
        *(f"CREATE TEMPORARY VIEW {table} AS SELECT * FROM parquet.`{file}`" for table, file in files.items())
    )
    lines = recording_of(scale, spark_outcomes(delta_spark, list(queries().values())))
    (renewed := tmp_path / RECORDING.name).write_text("".join(f"{line}\n" for line in lines))
    assert lines == recorded(scale), f"Spark's are in {renewed}"
