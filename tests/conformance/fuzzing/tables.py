"""The fuzzer's tables: few rows, with NULLs, repeats and the values at the edges of each type."""

import random

# By column: its type, the kind of expression that it is, and its values. The first ones are the mild ones.
COLUMNS = {
    "y": ("tinyint", "int", "0 1 2 -1 3 127 -128"),
    "i": ("int", "int", "0 1 2 -1 7 100 -35 2147483647 -2147483648"),
    "l": ("bigint", "int", "0 1 2 -3 1000 3000000000 9223372036854775807 -9223372036854775808"),
    "m": ("decimal(7,2)", "dec", "0 1 2.5 -0.05 1.25 -17.5 99999.99 -99999.99"),
    "w": (
        "decimal(38,10)",
        "dec",
        "0 1 -2.5 0.3333333333 12345.678 0.0000000001 9999999999999999999999999999.99",
    ),
    "f": ("float", "dbl", "0 1 0.1 -2.5 100.5 16777217 NaN 3.4028235E38"),
    "d": ("double", "dbl", "0 1 2.5 -0.5 0.1 1234.5678 -0.0 1E-7 1E19 NaN Infinity -Infinity"),
    "b": ("boolean", "bool", "true false"),
    "s": ("string", "str", "a|A|abc|a,b,,c|| ab |Hello World|é|straße|日本語|a%b_|x😀y"),
    "n": ("string", "numtext", "1|0|2|-7| 12 |007|2.50|1e2|abc||2147483648"),
    "c": (
        "string",
        "datetext",
        "2024-02-29|2023-12-31|2024-1-5|2024-03-10 02:30:00|2021-11-07T01:30:00.5|2023-02-29|2024|x",
    ),
    "a": (
        "date",
        "date",
        "2024-02-29 2023-12-31 2024-01-31 1970-01-01 1969-12-31 2021-01-03 1582-10-15 9999-12-31",
    ),
    "t": (
        "timestamp",
        "ts",
        "2024-02-29T12:00:00Z 2024-03-10T10:00:00Z 2021-11-07T08:30:00Z 2021-11-07T09:30:00Z 2023-12-31T23:59:59.999999Z "
        "1970-01-01T00:00:00Z 1969-12-31T23:59:59.5Z",
    ),
    "z": (
        "timestamp_ntz",
        "ntz",
        "2024-02-29T00:00:00 2024-03-10T02:30:00 2021-11-07T01:30:00.25 1960-06-15T18:00:00",
    ),
    "r": (
        "array<int>",
        "ints",
        "array(1,2,3) array() array(3,1,1) array(2,NULL) array(NULL) array(-1,0,7,100)",
    ),
    "q": ("array<string>", "strs", "array('a','b') array() array('b',NULL,'a','b') array('')"),
    "p": ("map<string,int>", "map", "map('a',1) map() map('a',NULL,'b',2) map('abc',7,'A',0)"),
    "u": (
        "struct<x:int,v:string>",
        "rec",
        "struct(1,'a') struct(2,'a') struct(NULL,'b') struct(1,NULL) struct(NULL,NULL)",
    ),
}
# The rows of each, and whether it has the values at the edges. Without them fewer queries fail in ANSI mode.
TABLES = {"edgy": (12, True), "mild": (10, False), "tiny": (4, False)}


def values_of(column: str, *, edges: bool = True) -> list[str]:
    kind, _, text = COLUMNS[column]
    words = text.split("|" if kind == "string" else " ")
    words = words if edges else words[: max(4, len(words) * 3 // 5)]
    if kind == "string":
        return [f"'{word}'" for word in words]
    return [f"CAST({word if '<' in kind else repr(word)} AS {kind})" for word in words]


def rows_of(table: str) -> str:
    """A query. The column `id` is a key."""
    count, edges = TABLES[table]
    chance = random.Random(table)
    columns = [[str(number) for number in range(1, count + 1)]]
    for column, (kind, *_) in COLUMNS.items():
        values = [f"CAST(NULL AS {kind})", *values_of(column, edges=edges)[1 - count :]]
        values += chance.choices(values, k=count - len(values))
        columns.append(chance.sample(values, count))
    rows = ", ".join(f"({', '.join(row)})" for row in zip(*columns, strict=True))
    return f"SELECT * FROM VALUES {rows} AS v(id, {', '.join(COLUMNS)})"


def stored_tables() -> list[str]:
    """Spark has the rows in memory. Sandur stores them, so that filters reach scans and skip files."""
    return [
        f"CREATE TABLE edgy AS {rows_of('edgy')} WHERE id <= 6",
        f"INSERT INTO edgy {rows_of('edgy')} WHERE id > 6",
        f"CREATE TABLE mild AS {rows_of('mild')}",
        f"CREATE TABLE tiny AS {rows_of('tiny')}",
    ]
