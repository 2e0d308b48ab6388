"""Random queries whose rows do not depend on how they are run."""

import random
from dataclasses import dataclass

from .expressions import ANY, EXACT, FLAT, Scope, expression, scope_of

_JOINS = ("JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "LEFT SEMI JOIN", "LEFT ANTI JOIN")
_SETS = ("UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
_ORDERS = ("", "", " DESC", " NULLS LAST", " DESC NULLS FIRST")
_FRAMES = (
    "",
    "ROWS BETWEEN 1 PRECEDING AND CURRENT ROW",
    "ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING",
    "ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
)
# The call, the kind of its argument, and that of its result.
_AGGREGATES = (
    *(("count({})", kind, "int") for kind in ("str", "ints")),
    ("count(DISTINCT {})", "any_flat", "int"),
    ("count_if({})", "bool", "int"),
    ("sum(CAST({} AS INT))", "int", "int"),
    ("sum(DISTINCT CAST({} AS INT))", "int", "int"),
    ("avg(CAST({} AS INT))", "int", "dbl"),
    *((f"{name}(TRY_CAST({{}} AS DECIMAL(20,4)))", "dec", "dec") for name in ("sum", "avg")),
    *(
        (f"{name}({{}})", kind, kind)
        for name in ("min", "max")
        for kind in ("int", "dec", "str", "date", "ts", "ints")
    ),
    ("max({} + 0D)", "dbl", "dbl"),
    *((f"{name}({{}})", "bool", "bool") for name in ("bool_and", "bool_or")),
    ("bit_xor({})", "int", "int"),
    ("median(CAST({} AS INT))", "int", "dbl"),
    ("sort_array(collect_list({}))", "str", "strs"),
    ("sort_array(collect_set(CAST({} AS INT)))", "int", "ints"),
)


@dataclass(frozen=True)
class Query:
    text: str
    ordered: bool = False


def aggregate(chance: random.Random, scope: Scope) -> tuple[str, str]:
    """A call, and the kind of its result."""
    call, argument, result = chance.choice(_AGGREGATES)
    call = call.format(expression(chance, argument, scope, chance.choice((0, 0, 1))))
    if not call.startswith("sort_array") and chance.random() < 0.15:
        call += f" FILTER (WHERE {expression(chance, 'bool', scope, 1)})"
    return call, result


def window_call(chance: random.Random, scope: Scope, key: str) -> tuple[str, str]:
    """A call, and the kind of its result. `key` makes the order total."""
    kind = chance.choice(EXACT)
    value = expression(chance, kind, scope, 0)
    partition = f"PARTITION BY {expression(chance, 'any_flat', scope, 1)} " if chance.random() < 0.7 else ""
    order = f"{partition}ORDER BY {chance.choice([name for name in scope if scope[name] in FLAT])}{chance.choice(_ORDERS)}"
    total = f"{order}, {key} {chance.choice(_FRAMES)}"
    nulls = chance.choice(("", " IGNORE NULLS"))
    return chance.choice(
        (
            (f"{chance.choice(('rank', 'dense_rank'))}() OVER ({order})", "int"),
            (f"{chance.choice(('percent_rank', 'cume_dist'))}() OVER ({order})", "dbl"),
            (f"{chance.choice(('row_number()', 'ntile(3)'))} OVER ({order}, {key})", "int"),
            (
                f"{chance.choice(('lag', 'lead'))}({value}, {chance.randint(1, 2)}){nulls} OVER ({order}, {key})",
                kind,
            ),
            (f"{chance.choice(('first', 'last'))}({value}){nulls} OVER ({total})", kind),
            (f"nth_value({value}, 2){nulls} OVER ({total})", kind),
            (
                f"{chance.choice(('min', 'max'))}({value}) OVER ({chance.choice((order, total, partition))})",
                kind,
            ),
            (
                f"sum(CAST({expression(chance, 'int', scope, 0)} AS INT)) OVER ({chance.choice((order, total))})",
                "int",
            ),
        )
    )


class _Builder:
    def __init__(self, chance: random.Random, tables: tuple[str, ...]):
        self.chance, self.tables = chance, tables

    def table(self) -> str:
        return self.chance.choice(self.tables)

    def of(self, kind: str, scope: Scope, depth: int = 1) -> str:
        return expression(self.chance, kind, scope, depth)

    def items(self, scope: Scope, kinds: list[str], depth: int) -> str:
        return ", ".join(f"{self.of(kind, scope, depth)} AS c{place}" for place, kind in enumerate(kinds))

    def where(self, scope: Scope, odds: float = 0.4) -> str:
        return (
            f" WHERE {self.of('bool', scope, self.chance.randint(1, 2))}"
            if self.chance.random() < odds
            else ""
        )

    def link(self, left: Scope, right: Scope) -> str:
        kind = self.chance.choice(("int", "int", "str", "dec", "dbl", "date", "bool"))
        operator = self.chance.choice(("=", "=", "=", "<=>", "<"))
        return f"{self.of(kind, left, self.chance.choice((0, 0, 1)))} {operator} {self.of(kind, right, 0)}"

    def projection(self) -> Query:
        items = self.items(scope_of(), self.chance.choices(ANY, k=2), self.chance.randint(1, 3))
        return Query(f"SELECT id, {items} FROM {self.table()}{self.where(scope_of(), 0.2)}")

    def selection(self) -> Query:
        return Query(
            f"SELECT id FROM {self.table()} WHERE {self.of('bool', scope_of(), self.chance.randint(1, 3))}"
        )

    def nested(self) -> Query:
        kinds = self.chance.choices(ANY, k=3)
        outer = {f"c{place}": kind for place, kind in enumerate(kinds)}
        inner = f"SELECT id, {self.items(scope_of(), kinds, 1)} FROM {self.table()}{self.where(scope_of())}"
        return Query(
            f"WITH w AS ({inner}) SELECT id, {self.of(kinds[0], outer, 2)} AS o FROM w{self.where(outer)}"
        )

    def sorting(self) -> Query:
        keys = "".join(f"{self.of('any_flat', scope_of())}{self.chance.choice(_ORDERS)}, " for _ in range(2))
        limit = self.chance.choice(("", " LIMIT 3", " LIMIT 4 OFFSET 2"))
        return Query(
            f"SELECT id FROM {self.table()}{self.where(scope_of())} ORDER BY {keys}id{limit}", ordered=True
        )

    def joined(self) -> tuple[str, Scope, str]:
        """What follows FROM, its columns, and its keys."""
        left, right, join = scope_of("j"), scope_of("o"), self.chance.choice(_JOINS)
        condition = self.link(left, right)
        if self.chance.random() < 0.4:
            condition += f" {self.chance.choice(('AND', 'AND', 'OR'))} {self.of('bool', left | right)}"
        source = f"{self.table()} j {join} {self.table()} o ON {condition}"
        return (
            (source, left, "j.id")
            if "SEMI" in join or "ANTI" in join
            else (source, left | right, "j.id, o.id")
        )

    def join(self) -> Query:
        source, scope, keys = self.joined()
        return Query(f"SELECT {keys}, {self.of('any', scope)} AS c FROM {source}{self.where(scope)}")

    def grouping(self) -> Query:
        source, scope, _ = self.joined() if self.chance.random() < 0.15 else (self.table(), scope_of(), "")
        kinds = self.chance.choices((*FLAT, "ints", "rec"), k=self.chance.randint(0, 2))
        calls = [aggregate(self.chance, scope)[0] for _ in range(2)]
        if not kinds:
            return Query(f"SELECT {', '.join(calls)} FROM {source}{self.where(scope)}")
        keys = [self.chance.choice([name for name in scope if scope[name] == kind]) for kind in kinds]
        grouping = self.chance.choice(("{}", "{}", "ROLLUP ({})", "CUBE ({})", "ALL")).format(", ".join(keys))
        if grouping == "ALL":
            keys = [self.of(kind, scope) for kind in kinds]
        having = f" HAVING count(*) {self.chance.choice('<=>')} 2" if self.chance.random() < 0.2 else ""
        return Query(
            f"SELECT {', '.join([*keys, *calls])} FROM {source}{self.where(scope)} GROUP BY {grouping}{having}"
        )

    def window(self) -> Query:
        call, kind = window_call(self.chance, scope_of(), "id")
        inner = f"SELECT *, {call} AS o FROM {self.table()}{self.where(scope_of(), 0.2)}"
        return Query(f"SELECT id, o FROM ({inner}){self.where(scope_of() | {'o': kind}, 0.3)}")

    def sets(self) -> Query:
        kinds = self.chance.choices((*EXACT, "ints"), k=self.chance.randint(1, 2))
        left, right = (
            f"SELECT {self.items(scope_of(), kinds, self.chance.randint(0, 1))} FROM {self.table()}{self.where(scope_of(), 0.2)}"
            for _ in range(2)
        )
        return Query(f"{left} {self.chance.choice(_SETS)} {right}")

    def subquery(self) -> Query:
        """None has a LIMIT. After an equality with the outer row, Spark 4.1.1 applies it once for all rows."""
        outer, inner, kind = scope_of("j"), scope_of("o"), self.chance.choice(FLAT)
        condition = self.link(outer, inner) if self.chance.random() < 0.7 else self.of("bool", inner)
        source = f"FROM {self.table()} o WHERE {condition}"
        test = self.chance.choice(
            (
                f"{self.chance.choice(('', 'NOT '))}EXISTS (SELECT 1 {source})",
                f"{self.of(kind, outer, 0)} {self.chance.choice(('IN', 'NOT IN'))} (SELECT {self.of(kind, inner, 0)} {source})",
            )
        )
        scalar = f"(SELECT {aggregate(self.chance, inner)[0]} {source})"
        return Query(
            self.chance.choice(
                (
                    f"SELECT id FROM {self.table()} j WHERE {test}",
                    f"SELECT id FROM {self.table()} j WHERE {test} OR {self.of('bool', outer)}",
                    f"SELECT id, {test} FROM {self.table()} j",
                    f"SELECT id, {scalar} FROM {self.table()} j",
                    f"SELECT j.id, x.id FROM {self.table()} j LEFT JOIN LATERAL (SELECT o.id {source}) x",
                )
            )
        )

    def generator(self) -> Query:
        name, outer = self.chance.choice(("explode", "posexplode")), self.chance.choice(("", "OUTER "))
        values = self.of(self.chance.choice(("ints", "strs", "map")), scope_of())
        return Query(
            f"SELECT id, g.* FROM {self.table()} LATERAL VIEW {outer}{name}({values}) g{self.where(scope_of(), 0.2)}"
        )


_SHAPES = {
    _Builder.projection: 48,
    _Builder.selection: 18,
    _Builder.nested: 10,
    _Builder.sorting: 3,
    _Builder.join: 5,
    _Builder.grouping: 5,
    _Builder.window: 3,
    _Builder.sets: 2,
    _Builder.subquery: 4,
    _Builder.generator: 2,
}


def query(chance: random.Random, tables: tuple[str, ...]) -> Query:
    (shape,) = chance.choices(list(_SHAPES), list(_SHAPES.values()))
    return shape(_Builder(chance, tables))
