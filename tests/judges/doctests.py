"""Runs PySpark's own doctests against a Spark Connect server: python -m judges.doctests URL [MODULE...]

Prints one JSON line for each module, with its counts and the examples that gave another value.
"""

import doctest
import importlib
import json
import re
import sys
import warnings
from collections.abc import Callable
from types import TracebackType
from typing import Any

import numpy
from pyspark.sql import Row, SparkSession

MODULES = ["column", "dataframe", "group", "window", "readwriter", "functions"]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
Out = Callable[[str], object]


def in_any_order(text: str) -> list[str]:
    """Without what depends on how Spark splits the rows: their order, and the last digits of a sum."""
    text = re.sub(r"\d+\.\d{12,}", lambda number: f"{float(number[0]):.12}", re.sub(r"--+", "--", text))
    return sorted(
        "".join(part.split()).strip("[],") for part in re.split(r"\n|(?=Row\()", text) if part.strip("[] \n")
    )


class Tally(doctest.DocTestRunner):
    """Once an example has been refused, the rest of its docstring may fail for lack of what it made."""

    def __init__(self) -> None:
        super().__init__(optionflags=FLAGS)
        self.passed = 0
        self.reordered: list[str] = []
        self.refused: list[str] = []
        self.wrong: list[str] = []
        self._broken: set[str] = set()

    def report_success(self, out: Out, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        self.passed += 1

    def report_failure(self, out: Out, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        name = test.name.rpartition(".")[2]
        if in_any_order(got) == in_any_order(example.want) and not re.search(r"sort|orderBy", example.source):
            self.reordered.append(name)
        elif example.exc_msg and got.startswith("Traceback") and "not supported" in got:
            self.refused.append(f"{name}: {got.splitlines()[-1]}")
        else:
            self.wrong.append(f"{name}: {example.source}expected\n{example.want}got\n{got[-1500:]}")

    def report_unexpected_exception(
        self,
        out: Out,
        test: doctest.DocTest,
        example: doctest.Example,
        exc_info: tuple[type[BaseException], BaseException, TracebackType],
    ) -> None:
        message = f"{test.name.rpartition('.')[2]}: {exc_info[0].__name__}: {exc_info[1]}"[:300]
        if test.name in self._broken or re.search("not supported|not implemented", message, re.IGNORECASE):
            self._broken.add(test.name)
            self.refused.append(message)
        else:
            self.wrong.append(message)


def run(spark: SparkSession, name: str) -> dict[str, Any]:
    module = importlib.import_module(f"pyspark.sql.connect.{name}")
    names = {**vars(module), "spark": spark, "Row": Row}
    tally = Tally()
    for test in doctest.DocTestFinder().find(module, globs=names):
        tally.run(test, out=lambda _: None)
    outcome = {
        "passed": tally.passed,
        "reordered": tally.reordered,
        "refused": tally.refused,
        "wrong": tally.wrong,
    }
    return {"module": name, "examples": tally.tries, **outcome}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    numpy.set_printoptions(legacy="1.25")  # the examples are older than np.int64(3)
    session = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
    for wanted in sys.argv[2:] or MODULES:
        print(json.dumps(run(session, wanted)), flush=True)
