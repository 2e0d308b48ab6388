"""Random chains of DataFrame calls, as Python text, and the code that runs them in any SparkSession."""

import random
from typing import Any

from .expressions import EXACT, FLAT, Scope, expression, scope_of
from .queries import Query, aggregate, window_call

_HOWS = ("inner", "left", "right", "full", "semi", "anti")
_FILLS = {"int": "0", "dec": "1.5", "dbl": "2.5", "str": "'?'", "bool": "False"}


def chain(chance: random.Random, tables: tuple[str, ...]) -> Query:
    columns = scope_of()
    scope = {
        name: columns[name] for name in chance.sample([name for name in columns if columns[name] in FLAT], 5)
    }
    text = f"spark.table({chance.choice(tables)!r}).select({list(scope)})"
    for number in range(chance.randint(2, 4)):
        step, scope = _step(chance, scope, f"c{number}", chance.choice(tables))
        text += step
    return Query(text)


def _step(chance: random.Random, scope: Scope, fresh: str, table: str) -> tuple[str, Scope]:
    names = list(scope)
    name, kind = chance.choice(names), chance.choice(FLAT)
    exact = {name: scope[name] for name in names if scope[name] in EXACT}
    others = {other: scope[other] for other in names if other != name}

    def of(kind: str, depth: int = 1) -> str:
        return f"F.expr({expression(chance, kind, scope, depth)!r})"

    match chance.choice(
        ("column", "column", "filter", "filter", "nulls", "names", "group", "join", "sets", "window")
    ):
        case "column":
            value = chance.choice((of(kind, 2), f"F.when({of('bool')}, {of(kind)}).otherwise({of(kind, 0)})"))
            target = chance.choice((name, fresh))
            return f".withColumn({target!r}, {value})", {**scope, target: kind}
        case "filter":
            column, value = f"F.col({name!r})", of(scope[name], 0)
            tests = (
                of("bool"),
                f"{column} != {value}",
                f"~{column}.eqNullSafe({value})",
                f"~{column}.isin({value}, {of(scope[name], 0)})",
            )
            return f".where({chance.choice(tests)})", scope
        case "nulls":
            fill = _FILLS.get(scope[name], "1")
            return chance.choice(
                (f".fillna({fill})", f".dropna(subset=[{name!r}])", ".dropna(thresh=4)", ".replace(1, 5)")
            ), scope
        case "names" if others:
            renamed = {fresh if other == name else other: scope[other] for other in names}
            return chance.choice(
                ((f".drop({name!r})", others), (f".withColumnRenamed({name!r}, {fresh!r})", renamed))
            )
        case "group":
            call, result = aggregate(chance, scope)
            way = chance.choice(("groupBy", "groupBy", "rollup"))
            kept = {fresh: result} if result in FLAT else {fresh: "str"}
            cast = "" if result in FLAT else ".cast('string')"
            return f".{way}({name!r}).agg(F.expr({call!r}){cast}.alias({fresh!r}))", {
                name: scope[name],
                **kept,
            }
        case "join" if name in exact and name in scope_of() and scope_of()[name] == scope[name]:
            how = chance.choice(_HOWS)
            right = f"spark.table({table!r}).select({name!r}, F.col('id').alias({fresh!r}))"
            added = {} if how in ("semi", "anti") else {fresh: "int"}
            return f".join({right}, {name!r}, {how!r})", {name: scope[name], **others, **added}
        case "sets" if exact:
            other = f"f.where(F.expr({expression(chance, 'bool', exact, 1)!r}))"
            way = chance.choice(("unionByName", "exceptAll", "intersectAll", "subtract"))
            tail = chance.choice(("", ".distinct()"))
            return f".select({list(exact)}).transform(lambda f: f.{way}({other})){tail}", exact
        case "window" if exact:
            call, result = window_call(chance, exact, ", ".join(exact))
            return f".select({list(exact)}).withColumn({fresh!r}, F.expr({call!r}))", {**exact, fresh: result}
    return f".orderBy(F.col({name!r}).desc())", scope


def chain_outcomes(spark: Any, chains: list[str]) -> list[dict[str, Any]]:
    """As the fields of an Outcome. A column's name is a part of its type here, since chains choose their names."""
    from pyspark.sql import functions

    outcomes: list[dict[str, Any]] = []
    for text in chains:
        try:
            frame = eval(text, {"spark": spark, "F": functions})
            columns = [(name, f"{name} {kind}") for name, kind in frame.dtypes]
            rows = frame.selectExpr(*(f"coalesce(string({name}), 'NULL')" for name, _ in columns)).collect()
            outcomes.append({"columns": columns, "rows": [list(row) for row in rows]})
        except Exception as error:
            outcomes.append({"error": f"{type(error).__name__}: {error}"[:300]})
    return outcomes
