"""Runs the programs of serve/connect/programs.txt in any SparkSession, classic or Connect."""

import contextlib
import datetime
import io
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import Any

from pyspark.sql import Row, SparkSession, Window, functions, types

from support.lake import ROOT

PEOPLE = "id int, name string, dept string, pay double, born date, tags array<string>, home struct<city: string, zip: int>"

FILES = {
    "cells.csv": """code,n,x,day,at,ok,big,text
007,1,1.5,2024-02-29,2024-02-29 10:00:00,true,3000000000,"a,b"
12,x,2,2024-03-01,2024-03-01,FALSE,1,
""",
    "rows.json": '{"b": "x", "a": 1, "s": {"z": [1.5], "y": true}}\n{"a": 2, "day": "2024-01-01"}\n',
    **{
        f"{kind}/{part}/rows.{kind}": text
        for kind, text in (("csv", "a\n1\n"), ("json", '{"a": 1}\n'))
        for part in ("year=2023/open=true", "year=2024/open=false")
    },
}


def programs() -> list[str]:
    """One expression a line."""
    lines = (ROOT / "tests/serve/connect/programs.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _names(spark: SparkSession, files: Path) -> dict[str, Any]:
    day = datetime.date
    people = [
        (1, "Ada", "ice", 120.5, day(1990, 1, 31), ["a", "b"], ("Oslo", 150)),
        (2, "Bo", "ice", 80.0, day(1985, 6, 1), [], ("Tromsø", None)),
        (3, "千夏", "river", None, None, None, None),
        (4, "Dag", None, float("nan"), day(2000, 2, 29), ["b", None], ("Oslo", 151)),
        (5, None, "river", 80.0, day(1969, 12, 31), ["c"], ("Vik", 870)),
    ]
    depts = [("ice", 10, Decimal("1.50")), ("river", 20, Decimal("2.25")), ("sand", None, None)]
    frames = {
        "p": spark.createDataFrame(people, PEOPLE),
        "d": spark.createDataFrame(depts, "dept string, floor int, rate decimal(5,2)"),
    }
    modules = {"F": functions, "T": types, "W": Window, "Row": Row, "Decimal": Decimal, "dt": datetime}
    return {"spark": spark, "files": str(files), **frames, **modules}


def _outcome(program: str, names: dict[str, Any]) -> Any:
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            result = eval(program, names)
        if not hasattr(result, "collect"):
            return [repr(result), printed.getvalue()]
        rows = [repr(row) for row in result.collect()]
        ordered = ".sort(" in program
        return [[list(pair) for pair in result.dtypes], rows if ordered else sorted(rows)]
    except Exception as error:
        return {"raised": type(error).__name__, "message": str(error)[:300]}


def outcomes(spark: SparkSession, programs: list[str], parent: str | None = None) -> list[Any]:
    """For each program its columns and rows, or its value and output, or its exception.

    The files that they read are made in a new folder of `parent`.
    """
    with tempfile.TemporaryDirectory(dir=parent) as files:
        for name, text in FILES.items():
            Path(files, name).parent.mkdir(parents=True, exist_ok=True)
            Path(files, name).write_text(text)
        names = _names(spark, Path(files))
        return [_outcome(program, names) for program in programs]
