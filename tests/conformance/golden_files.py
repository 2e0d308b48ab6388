"""Reads the SQL tests in Spark's jar: statements, their recorded results, and what Spark's runner sets up."""

import functools
import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from support.lake import ROOT

from .tpcds_tables import definitions

_RESULTS = "sql-tests/results/"
_FAILURE = re.compile(r"(\w+\.)+\w+(Exception|Error)\b")


@dataclass(frozen=True)
class Case:
    file: str
    number: int  # from 1
    sql: str
    schema: str
    output: str

    @property
    def name(self) -> str:
        return f"{self.file} {self.number}"

    @property
    def fails(self) -> bool:
        return self.schema == "struct<>" and bool(_FAILURE.match(self.output))

    @property
    def error_class(self) -> str:
        """Empty where Spark has none yet, or only a numbered one."""
        found = re.search(r'"errorClass" : ("[A-Z][^"]*")', self.output) if self.fails else None
        return json.loads(found[1]) if found else ""


@functools.cache
def jar() -> zipfile.ZipFile:
    return zipfile.ZipFile(next((ROOT / ".deps/spark-tests").glob("*.jar")))


def resource(name: str) -> str:
    return jar().read(name).decode()


def file_names() -> list[str]:
    results = (name for name in jar().namelist() if name.startswith(_RESULTS) and name.endswith(".sql.out"))
    return sorted(name.removeprefix(_RESULTS).removesuffix(".sql.out") for name in results)


def cases_of(file: str) -> list[Case]:
    _, *parts = re.split(r"-- !query.*\n", resource(f"{_RESULTS}{file}.sql.out"))
    blocks = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [
        Case(file, number, sql.strip(), schema.strip(), output.rstrip(" \t\r\n"))
        for number, (sql, schema, output) in enumerate(blocks, start=1)
    ]


def settings_of(file: str) -> dict[str, str]:
    settings = {
        "spark.sql.session.timeZone": "America/Los_Angeles",
        "spark.sql.sources.default": "parquet",
        "spark.sql.ansi.enabled": "false" if file.startswith("nonansi/") else "true",
    }
    if file.startswith("postgreSQL/"):
        settings["spark.sql.legacy.interval.enabled"] = "true"
    if file.startswith("timestampNTZ/"):
        settings["spark.sql.timestampType"] = "TIMESTAMP_NTZ"
    for line in re.findall(r"^--SET (.*)", resource(f"sql-tests/inputs/{file}.sql"), re.MULTILINE):
        for pair in line.split(","):
            key, _, value = pair.partition("=")
            settings[key.strip()] = value.strip()
    return settings


def setup_of(file: str, lakehouse: Path) -> list[str]:
    """Makes those tables and functions of Spark's runner that the file names."""
    words = set(re.findall(r"\w+", " ".join(case.sql for case in cases_of(file)).lower()))
    statements = [f"CREATE TABLE {name} AS {query}" for name, query in _TABLES.items() if name in words]
    statements += [
        f"CREATE TEMPORARY FUNCTION {name}{rest}" for name, rest in _FUNCTIONS.items() if name in words
    ]
    if file == "pipe-operators":
        statements += [
            f"CREATE TABLE {name} ({columns})" for name, columns in definitions().items() if name in words
        ]
    for name, (data, columns) in _DATA_FILES.items():
        if name in words:
            (lakehouse / f"{name}.tsv").write_text(resource(f"test-data/postgresql/{data}.data"))
            statements += [
                f"CREATE TEMPORARY VIEW _data ({columns}) USING csv OPTIONS (path '{name}.tsv', sep '\\t')",
                f"CREATE TABLE {name} AS SELECT * FROM _data",
                "DROP VIEW _data",
            ]
    return statements


_TABLES = {
    "testdata": "SELECT int(id) AS key, string(id) AS value FROM range(1, 101)",
    "arraydata": "SELECT col1 AS arraycol, array(col1) AS nestedarraycol FROM VALUES (array(1, 2, 3)), (array(2, 3, 4))",
    "mapdata": "SELECT map_from_entries(transform(sequence(1, int(6 - id)), k -> (k, chr(96 + k) || id))) AS mapcol "
    "FROM range(1, 6)",
}
_FUNCTIONS = {
    "booleq": "(a boolean, b boolean) RETURN a = b",
    "boolne": "(a boolean, b boolean) RETURN a != b",
    "vol": "(s string) RETURN s",
}
_COUNTERS = "unique1 unique2 two four ten twenty hundred thousand twothousand fivethous tenthous odd even"
_WISCONSIN = ", ".join(
    [*(f"{name} int" for name in _COUNTERS.split()), "stringu1 string", "stringu2 string", "string4 string"]
)
_DATA_FILES = {
    "aggtest": ("agg", "a int, b float"),
    "onek": ("onek", _WISCONSIN),
    "tenk1": ("tenk", _WISCONSIN),
}
