"""A seed's queries, and their outcomes on each engine."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from judges import Spark
from support.connect import run_client, serve
from support.lake import DELTA, Lake
from support.replay import Outcome, Replay

from ..spark_outcomes import spark_outcomes
from .chains import chain
from .queries import Query, query
from .tables import TABLES, rows_of, stored_tables

SIZE = 250
_CHAINS_EVERY = 40  # seeds
_INTERPRETED = {"spark.sql.codegen.factoryMode": "NO_CODEGEN", "spark.sql.optimizer.excludedRules": ""}
_COMPILED = {
    "spark.sql.codegen.factoryMode": "FALLBACK",
    "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation",
}


@dataclass(frozen=True)
class Batch:
    seed: int

    @property
    def has_chains(self) -> bool:
        return self.seed % _CHAINS_EVERY == 0

    @property
    def ansi(self) -> bool:
        return self.seed % 3 == 2

    @property
    def settings(self) -> list[str]:
        zone = "America/Los_Angeles" if self.seed % 2 else "UTC"
        return [
            f"SET spark.sql.ansi.enabled={str(self.ansi).lower()}",
            f"SET spark.sql.session.timeZone={zone}",
        ]

    def queries(self) -> list[Query]:
        tables = (
            ("mild", "mild", "mild", "tiny", "edgy")
            if self.ansi
            else ("edgy", "edgy", "edgy", "mild", "tiny")
        )
        make: Callable[[random.Random, tuple[str, ...]], Query] = chain if self.has_chains else query
        return [make(random.Random(f"{self.seed} {number}"), tables) for number in range(SIZE)]


def make_tables(lakehouse: Path) -> None:
    with Replay(lakehouse) as session:
        session.run("SET spark.sql.session.timeZone=UTC", *stored_tables())


def on_sandur(batch: Batch, lakehouse: Path, texts: list[str]) -> list[Outcome]:
    if not batch.has_chains:
        with Replay(lakehouse) as session:
            session.run(*batch.settings)
            return [session.attempt(text) for text in texts]
    (lakehouse / "chains.json").write_text(json.dumps(texts))
    code = f"""
        import json, pathlib
        from conformance.fuzzing.chains import chain_outcomes
        for setting in {batch.settings!r}:
            spark.sql(setting)
        print(json.dumps(chain_outcomes(spark, json.loads(pathlib.Path({str(lakehouse / "chains.json")!r}).read_text()))))
    """
    with serve(Lake(lakehouse, conf=DELTA)) as server:
        return [Outcome(**outcome) for outcome in json.loads(run_client(code, server.url, "4"))]


def prepare_spark(spark: Spark) -> None:
    spark.configure(
        {"spark.sql.datetime.java8API.enabled": "true", "spark.sql.autoBroadcastJoinThreshold": "-1"}
    )
    # A view that is made from a DataFrame is not parsed again for each query.
    code = "for name, rows in tables.items(): spark.sql(rows).createOrReplaceTempView(name)"
    spark.python(code, tables={table: rows_of(table) for table in TABLES})


def on_spark(batch: Batch, spark: Spark, texts: list[str], *, compiled: bool) -> list[Outcome]:
    """Spark's interpreter answers several times sooner. It has slips that the code which users run has not."""
    spark.sql(*batch.settings)
    spark.configure(_COMPILED if compiled else _INTERPRETED)
    if not batch.has_chains:
        return spark_outcomes(spark, texts)
    code = "from conformance.fuzzing.chains import chain_outcomes; result = chain_outcomes(spark, texts)"
    return [Outcome(**outcome) for outcome in spark.python(code, texts=texts)]
