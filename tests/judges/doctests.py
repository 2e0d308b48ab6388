"""Runs PySpark's own doctests against a Spark Connect server: python -m judges.doctests URL [MODULE...]

Prints one JSON line for each module, with its counts and the examples that did not pass.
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
    """Names a failure as in "functions.sum 2: refused": the docstring, the example's number, and the kind.

    An example that differs only as in_any_order allows counts as passed, since Spark promises no more.
    Once an example has been refused, the rest of its docstring may fail for lack of what it made.
    """

    def __init__(self) -> None:
        super().__init__(optionflags=FLAGS)
        self.passed = 0
        self.failed: dict[str, str] = {}
        self._broken: set[str] = set()

    def report_success(self, out: Out, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        self.passed += 1

    def report_failure(self, out: Out, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        if in_any_order(got) == in_any_order(example.want) and not re.search(r"sort|orderBy", example.source):
            self.passed += 1
        elif example.exc_msg and got.startswith("Traceback") and "not supported" in got:
            self._note(test, example, "refused", got.splitlines()[-1])
        else:
            self._note(test, example, "differs", f"expected\n{example.want}got\n{got[-1500:]}")

    def report_unexpected_exception(
        self,
        out: Out,
        test: doctest.DocTest,
        example: doctest.Example,
        exc_info: tuple[type[BaseException], BaseException, TracebackType],
    ) -> None:
        message = f"{exc_info[0].__name__}: {exc_info[1]}"[:300]
        if test.name in self._broken or re.search("not supported|not implemented", message, re.IGNORECASE):
            self._broken.add(test.name)
            self._note(test, example, "refused", message)
        else:
            self._note(test, example, "raises", message)

    def _note(self, test: doctest.DocTest, example: doctest.Example, kind: str, detail: str) -> None:
        number = next(number for number, each in enumerate(test.examples, 1) if each is example)
        name = test.name.removeprefix("pyspark.sql.connect.")
        self.failed[f"{name} {number}: {kind}"] = example.source + detail


def run(spark: SparkSession, name: str) -> dict[str, Any]:
    module = importlib.import_module(f"pyspark.sql.connect.{name}")
    names = {**vars(module), "spark": spark, "Row": Row}
    tally = Tally()
    for test in doctest.DocTestFinder().find(module, globs=names):
        tally.run(test, out=lambda _: None)
    return {"module": name, "examples": tally.tries, "passed": tally.passed, "failures": tally.failed}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    numpy.set_printoptions(legacy="1.25")  # the examples are older than np.int64(3)
    session = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
    for wanted in sys.argv[2:] or MODULES:
        print(json.dumps(run(session, wanted)), flush=True)
