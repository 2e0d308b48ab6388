"""Expressions over a table of awkward values, computed by Sandur and by Spark.

Each column of the table takes its values from a domain. For the domain `i` there are the columns `i`, `i2`
and `i3`, which are shuffled apart, so that the rows hold most pairs of values.
"""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched

from support.lake import Lake
from support.rows import Failure, Rows

from .recorded import RecordedSpark

ROWS = 160
_BATCH = 40
# Iceberg has none of these types. They are stored as text, and a view casts them back.
_UNSTORED = ("tinyint", "smallint", "interval")

_ACCEPTED = """
    schema = spark.table("awkward_view")._jdf.schema()
    empty = spark._jsparkSession.createDataFrame(jvm.java.util.ArrayList(), schema)
    texts = spark.sparkContext._gateway.new_array(jvm.String, 1)
    result = []
    for expression in expressions:
        texts[0] = expression
        try:
            empty.selectExpr(texts)
            result.append(expression)
        except Exception:
            pass
"""

Attempt = Callable[[Sequence[str]], list[Rows | Failure]]


@dataclass(frozen=True)
class Domain:
    """`values` are in SQL. NULL is added to them."""

    type: str
    values: Sequence[str]


@dataclass(frozen=True)
class _Answer:
    type: str
    values: list[str | None] = field(repr=False)


class Judge:
    """Has Spark write the table, and gives `lake` a copy."""

    def __init__(self, lake: Lake, spark: RecordedSpark, domains: Mapping[str, Domain]):
        self._lake, self._spark = lake, spark
        self._cells: dict[str, list[str]] = {}
        arrays, stored, shown = [], [], []
        for name, domain in domains.items():
            values = [f"CAST({value} AS {domain.type})" for value in (*domain.values, "NULL")]
            arrays.append(f"array({', '.join(values)}) AS all_{name}")
            for column in (name, f"{name}2", f"{name}3"):
                picks = [row % len(values) for row in range(ROWS)]
                random.Random(column).shuffle(picks)
                self._cells[column] = [values[pick] for pick in picks]
                letters = "".join(chr(0x100 + pick) for pick in picks)
                value = f"all_{name}[ascii(substr('{letters}', id + 1, 1)) - 256]"
                as_text = domain.type.startswith(_UNSTORED)
                stored.append(f"string({value}) AS {column}" if as_text else f"{value} AS {column}")
                shown.append(f"CAST({column} AS {domain.type}) AS {column}" if as_text else column)
        self._view = f"CREATE TEMPORARY VIEW awkward_view AS SELECT id, {', '.join(shown)} FROM awkward"
        source = f"SELECT int(id) AS id, {', '.join(arrays)} FROM range({ROWS})"
        spark.sql(
            f"CREATE TABLE awkward USING iceberg AS SELECT id, {', '.join(stored)} FROM ({source})",
            self._view,
        )
        spark.copy_tables(lake.path)

    def ours(self, queries: Sequence[str]) -> list[Rows | Failure]:
        return self._lake.attempt(queries, [self._view])

    def accepted(self, expressions: Sequence[str]) -> list[str]:
        """Those that pass Spark's analysis."""
        accepted: list[str] = self._spark.python(_ACCEPTED, expressions=list(expressions))
        return accepted

    def with_constants(self, expression: str) -> str:
        """The expression with the values of some row in place of its columns."""
        return self._at_row(expression, random.Random(expression).randrange(ROWS))

    def differences(self, expressions: Sequence[str]) -> list[str]:
        """Describes each expression to which the engines give another type or value, or that one refuses."""
        theirs = _compute(self._spark.attempt, expressions)
        ours = _compute(self.ours, expressions)
        found = (self._difference(text, ours[text], theirs[text]) for text in expressions)
        return [text for text in found if text]

    def _at_row(self, expression: str, row: int) -> str:
        return re.sub(
            r"'(?:\\.|[^'\\])*'|(?<![\w.])\w+(?![\w('])",
            lambda word: self._cells[word[0]][row] if word[0] in self._cells else word[0],
            expression,
        )

    def _difference(self, expression: str, ours: _Answer | Failure, theirs: _Answer | Failure) -> str | None:
        if isinstance(ours, Failure) or isinstance(theirs, Failure):
            return f"{expression}\n  Sandur: {ours}\n  Spark:  {theirs}"
        if ours.type != theirs.type:
            return f"{expression}\n  Sandur: {ours.type}\n  Spark:  {theirs.type}"
        wrong = {
            self._at_row(expression, row): (mine, other)
            for row, (mine, other) in enumerate(zip(ours.values, theirs.values, strict=True))
            if mine != other
        }
        shown = [f"  {text}\n    Sandur: {pair[0]!r}, Spark: {pair[1]!r}" for text, pair in wrong.items()]
        return "\n".join([f"{expression}: {len(wrong)} differ", *shown[:3]]) if wrong else None


def _compute(attempt: Attempt, expressions: Sequence[str]) -> dict[str, _Answer | Failure]:
    """Many to a query. Those of a query that fails are then tried in smaller groups."""
    answers: dict[str, _Answer | Failure] = {}
    for size in (_BATCH, 6, 1):
        groups = list(batched((text for text in expressions if text not in answers), size))
        for group, outcome in zip(groups, attempt([_query(group) for group in groups]), strict=True):
            if not isinstance(outcome, Failure):
                rows = sorted(outcome, key=lambda row: row[0])
                for index, text in enumerate(group):
                    answers[text] = _Answer(rows[0][2 * index + 1], [row[2 * index + 2] for row in rows])
            elif size == 1:
                answers[group[0]] = outcome
    return answers


def _query(expressions: Sequence[str]) -> str:
    # As text, a value shows its scale and the sign of a zero, and PySpark can collect it.
    inner = ", ".join(f"{text} AS v{index}" for index, text in enumerate(expressions))
    outer = ", ".join(f"typeof(v{index}), string(v{index})" for index in range(len(expressions)))
    return f"SELECT id, {outer} FROM (SELECT id, {inner} FROM awkward_view)"
