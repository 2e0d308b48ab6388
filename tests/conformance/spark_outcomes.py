"""Spark's outcomes in the form of support.replay, and short digests that stand for them in a recording."""

import hashlib

from judges import Spark
from support.replay import Outcome

FAILS = "fails"

# It calls the JVM as seldom as it can, since each call costs as much as a small query.
_ASK = """
    import json
    from pyspark.sql.types import StructType
    shell, session, result = jvm.org.apache.spark.sql.execution.HiveResult.hiveResultString, spark._jsparkSession, []
    for statement in statements:
        try:
            frame = session.sql(statement)
            lines = shell(frame.queryExecution().executedPlan())
            rows = [line.split("\\t") for line in lines.mkString("\\1").split("\\1")] if lines.nonEmpty() else []
            fields = StructType.fromJson(json.loads(frame.schema().json())).fields
            result.append({"columns": [(field.name, field.dataType.simpleString()) for field in fields], "rows": rows})
        except Exception as error:
            cause = getattr(error, "_origin", None) or getattr(error, "java_exception", None)
            result.append({"error": (cause.toString() if cause else repr(error))[:300]})
"""


def spark_outcomes(spark: Spark, statements: list[str]) -> list[Outcome]:
    return [Outcome(**outcome) for outcome in spark.python(_ASK, statements=statements)]


def digest(outcome: Outcome, *, ordered: bool, digits: int = 17) -> str:
    """Of the types and the rows. Doubles count with that many digits."""
    if outcome.error:
        return FAILS
    kinds = [kind for _, kind in outcome.columns]

    def spelled(kind: str, cell: str) -> str:
        return f"{float(cell):.{digits}g}" if kind == "double" and cell != "NULL" else cell

    rows = [list(map(spelled, kinds, row)) for row in outcome.rows]
    return hashlib.sha256(repr((kinds, rows if ordered else sorted(rows))).encode()).hexdigest()[:8]
