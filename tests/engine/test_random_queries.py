"""Random queries on Iceberg tables, in the part of SQL where SQLite's answers are Spark's.

SQLite is quick enough for many queries, and its optimizer has nothing in common with DuckDB's. The tables
have several files each, so that filters and join keys prune them.
"""

import random
import sqlite3
from contextlib import closing
from itertools import count

from support import Failure, same_rows

TABLES = {"plain": "", "parted": "PARTITIONED BY (a)", "bucketed": "PARTITIONED BY (bucket(2, b))"}
COLUMNS = ["a", "b", "c"]
QUERIES = 150
FRAMES = [
    "",
    "RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING",
    "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
    "RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING",
    "RANGE BETWEEN 1 FOLLOWING AND 2 FOLLOWING",
]


class QueryWriter:
    """Every relation has the integer columns a, b and c. `names` are the columns that a clause can read."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.numbers = count()
        self.tables = list(TABLES)

    def chance(self, probability):
        return self.random.random() < probability

    def constant(self):
        return self.pick(["0", "1", "2", "3", "4", "NULL"])

    def value(self, names):
        a, b, n = self.pick(names), self.pick(names), self.random.randrange(5)
        if self.chance(0.7):
            return a
        forms = [
            f"{a} + {b}",
            f"{n} - {a}",
            f"{a} % 2",
            f"{a} * 2",
            f"coalesce({a}, {n})",
            f"nullif({a}, {b})",
        ]
        return self.pick(
            [*forms, f"CASE WHEN {self.condition(names, 0)} THEN {a} ELSE {self.constant()} END"]
        )

    def comparison(self):
        return self.pick(
            ["=", "=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"]
        )

    def condition(self, names, depth):
        value, negation = self.value(names), self.pick(["", "NOT "])
        if depth > 0 and self.chance(0.3):
            a, b, c = (self.condition(names, level) for level in (0, 0, depth - 1))
            return self.pick(
                [f"({a} AND {c})", f"({a} OR {c})", f"NOT ({a} AND {b})", f"({a} AND {b} OR {a} AND {c})"]
            )
        if depth > 0 and self.chance(0.4):
            rows, own = self.correlated(names, depth - 1)
            return self.pick(
                [
                    f"{negation}EXISTS (SELECT 1 {rows})",
                    f"{value} {negation}IN (SELECT {self.value(own)} {rows})",
                    f"{value} {self.comparison()} (SELECT {self.aggregate(own)} {rows})",
                ]
            )
        return self.pick(
            [
                f"{value} {self.comparison()} {self.value(names)}",
                f"{value} {self.comparison()} {self.random.randrange(5)}",
                f"NOT ({value} {self.comparison()} {self.random.randrange(5)})",
                f"{value} IS {negation}NULL",
                f"{value} {negation}IN ({self.constant()}, {self.constant()})",
                f"{value} {negation}BETWEEN 1 AND {self.value(names)}",
            ]
        )

    def link(self, left, right):
        links = [
            f"{self.value(left)} {self.comparison()} {self.value(right)}" for _ in range(self.pick([1, 1, 2]))
        ]
        return self.pick([" AND ", " AND ", " OR "]).join(links)

    def correlated(self, outer, depth):
        relation, own = self.relation(depth)
        condition = self.link(own, outer) if self.chance(0.7) else self.condition(own, depth)
        return f"FROM {relation} WHERE {condition}", own

    def aggregate(self, names):
        value = self.value(names)
        return self.pick(
            ["count(*)", f"count(DISTINCT {value})", *(f"{f}({value})" for f in ("count", "sum", "min"))]
        )

    def order(self, keys):
        return ", ".join(
            f"{key} {self.pick(['ASC', 'DESC'])} NULLS {self.pick(['FIRST', 'LAST'])}" for key in keys
        )

    def window(self, names):
        partition = self.pick(["", f"PARTITION BY {self.value(names)}"])
        order = f"ORDER BY {self.order([self.pick(names)])}"
        call = f"{self.pick(['count', 'sum', 'max'])}({self.value(names)})"
        return self.pick(
            [
                f"{self.pick(['rank', 'dense_rank'])}() OVER ({partition} {order})",
                f"{call} OVER ({partition})",
                f"{call} OVER ({partition} {order} {self.pick(FRAMES)})",
            ]
        )

    def relation(self, depth):
        alias = f"t{next(self.numbers)}"
        rows = f"({self.query(depth - 1)})" if depth > 0 and self.chance(0.6) else self.pick(self.tables)
        return f"{rows} {alias}", [f"{alias}.{column}" for column in COLUMNS]

    def source(self, depth):
        text, names = self.relation(depth)
        for _ in range(self.pick([0, 0, 1, 1, 2]) if depth > 0 else 0):
            right, added = self.relation(depth)
            condition = self.link(names, added)
            names = names + added
            if self.chance(0.5):
                condition += f" AND {self.pick([self.condition(names, 0), f'({self.link(names, added)})'])}"
            text += f" {self.pick(['INNER', 'INNER', 'LEFT', 'RIGHT', 'FULL'])} JOIN {right} ON {condition}"
        where = f" WHERE {self.condition(names, depth)}" if self.chance(0.5) else ""
        return f"FROM {text}{where}", names

    def select(self, depth):
        rows, names = self.source(depth)
        items = [self.value(names) for _ in COLUMNS]
        match self.random.randrange(8):
            case 0 | 1:
                items[1:] = self.aggregate(names), self.aggregate(names)
                rows += " GROUP BY 1" + self.pick(["", f" HAVING {self.aggregate(names)} > 1"])
            case 2:
                items[2] = self.window(names)
            case 3:
                inner, own = self.correlated(names, 0)
                items[2] = f"(SELECT {self.aggregate(own)} {inner})"
            case 4:
                items[1] = str(self.random.randrange(5))
        columns = ", ".join(f"{item} AS {column}" for item, column in zip(items, COLUMNS, strict=True))
        return f"SELECT {'DISTINCT ' if self.chance(0.15) else ''}{columns} {rows}"

    def query(self, depth):
        select = self.select(depth)
        match self.random.randrange(10):
            case 0 | 1:
                return f"{select} {self.pick(['UNION', 'UNION ALL', 'INTERSECT', 'EXCEPT'])} {self.select(0)}"
            case 2:
                return f"{select} ORDER BY {self.order('123')} LIMIT {self.pick(['1', '5', '4 OFFSET 2'])}"
            case 3:
                order = self.order(self.random.sample(COLUMNS, 3)[: self.pick([1, 3])])
                numbered = (
                    f"SELECT *, row_number() OVER (PARTITION BY a ORDER BY {order}) AS n FROM ({select})"
                )
                first = self.pick(["n = 1", "n <= 2"])
                return f"SELECT a, {order[0]} AS b, n AS c FROM ({numbered}) WHERE {first}"
        return select

    def statement(self):
        self.tables = list(TABLES)
        if self.chance(0.8):
            return self.query(2)
        common = self.query(1)
        self.tables += ["common"] * 3
        return f"WITH common AS ({common}) {self.query(1)}"

    def insert(self, table):
        rows = [f"({', '.join(self.constant() for _ in COLUMNS)})" for _ in range(3)]
        return f"INSERT INTO {table} VALUES {', '.join(rows)}"


def test_random_queries_give_sqlites_answers(lake, random_seed):
    writer = QueryWriter(random_seed)
    creations = [f"CREATE TABLE {table} (a int, b bigint, c int)" for table in TABLES]
    inserts = [writer.insert(table) for table in [*TABLES] * 3]
    queries = [writer.statement() for _ in range(QUERIES)]
    lake.queries(
        [f"{text} USING iceberg {layout}" for text, layout in zip(creations, TABLES.values(), strict=True)]
    )
    lake.queries(inserts)
    with closing(sqlite3.connect(":memory:")) as judge:
        judge.executescript(";".join(creations + inserts))
        answers = [judge.execute(query).fetchall() for query in queries]
    assert sum(map(bool, answers)) > QUERIES / 3
    differences = [
        f"{query}\nSandur: {str(ours)[:300]}\nSQLite: {str(theirs)[:300]}"
        for query, ours, theirs in zip(queries, lake.attempt(queries), answers, strict=True)
        if isinstance(ours, Failure) or not same_rows(ours, theirs)
    ]
    assert not differences, "\n\n".join(sorted(differences, key=len))
