"""Runs PySpark's tests, in a process whose PySpark is theirs. It prints a line of JSON for each.

Each module has a lakehouse, a server and a forked client of its own. After a test that hangs, or that ends one
of them, new ones go on with the next test.
"""

import fnmatch
import importlib
import json
import multiprocessing
import os
import sys
import tempfile
import time
import traceback
import unittest
from contextlib import suppress
from pathlib import Path

import pyspark
import pyspark.testing.connectutils  # once, for all the forks

from support.connect import serve
from support.lake import Lake

from .parity_aids import shorten_waits, write_data_files
from .parity_list import LEFT_OUT, listed_as

SECONDS_OF_A_TEST = int(os.environ.get("SANDUR_PARITY_SECONDS", "60"))
# Where the defaults of Apache Spark, which the tests assume, differ from those of Fabric.
SETTINGS = {"spark.sql.ansi.enabled": "true", "spark.sql.sources.default": "parquet"}


def modules() -> dict[str, str]:
    """The full names by the short ones, such as `dataframe` for test_parity_dataframe."""
    package = Path(pyspark.__file__).parent
    return {
        path.stem.removeprefix("test_parity_"): ".".join(
            path.relative_to(package.parent).with_suffix("").parts
        )
        for part in ("sql", "errors", "logger")
        for path in sorted((package / part / "tests/connect").rglob("test_parity_*.py"))
    }


def name_of(test: unittest.TestCase) -> str:
    return test.id().rpartition(".test_parity_")[2]


def cases_of(module: str) -> list[unittest.TestCase]:
    """Not those of the classes that it only imports."""
    suites = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module))
    return [test for suite in suites for test in suite if type(test).__module__ == module]


class Reporter(unittest.TestResult):
    """Sends each outcome. That of a class's setup goes for all its tests."""

    def __init__(self, tests, pipe):
        super().__init__()
        self.waiting, self.pipe = list(tests), pipe

    def send(self, test):
        faults = [text for _, text in self.failures + self.errors]
        faults += ["it was expected to fail" for _ in self.unexpectedSuccesses]
        skips = [reason for skipped, reason in self.skipped if not hasattr(skipped, "test_case")]
        verdict = "fails" if faults else "skipped" if skips else "passes"
        self.pipe.send((name_of(test), verdict, "\n".join(faults or skips)))

    def forget(self):
        self.failures, self.errors, self.skipped, self.unexpectedSuccesses = [], [], [], []

    def skip_to(self, test):
        while self.waiting and (first := self.waiting.pop(0)) is not test:
            self.send(first)
        self.forget()

    def startTest(self, test):
        self.skip_to(test)

    def stopTest(self, test):
        self.send(test)
        self.forget()


def run_as_client(module, is_wanted, url, folder, pipe):
    """Sends the names of the tests, and then their outcomes."""
    os.setsid()
    os.chdir(folder)
    os.environ.update(SPARK_CONNECT_TESTING_REMOTE=url, SPARK_HOME=folder, TMPDIR=folder)
    tempfile.tempdir = pyspark.testing.sqlutils.SPARK_HOME = folder
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        tests = [test for test in cases_of(module) if is_wanted(name_of(test))]
    except Exception:
        pipe.send(traceback.format_exc())
        return
    shorten_waits(module)
    pipe.send([name_of(test) for test in tests])
    runnable = [test for test in tests if listed_as(name_of(test)) not in LEFT_OUT]
    reporter = Reporter(runnable, pipe)
    unittest.TestSuite(runnable).run(reporter)
    reporter.skip_to(None)


def report(name: str, verdict: str, detail: str = "", seconds: float = 0) -> None:
    print(json.dumps([name, verdict, detail, seconds]), flush=True)


def follow(pipe, server, done: set[str]) -> bool:
    """Reports what the client sends. False if it must be started again."""
    names = pipe.recv()
    if isinstance(names, str):
        raise ImportError(names)
    for name in names:
        done.add(name)
        if (kind := listed_as(name)) in LEFT_OUT:
            report(name, kind)
            continue
        start = time.monotonic()
        while not pipe.poll(0.5):
            if server.process.poll() is not None or time.monotonic() - start > SECONDS_OF_A_TEST:
                status = server.process.poll()
                detail = "it ran out of time" if status is None else f"the server ended with status {status}"
                report(name, "fails", detail, time.monotonic() - start)
                return False
        try:
            report(*pipe.recv(), time.monotonic() - start)
        except EOFError:
            report(name, "fails", "the client ended")
            return False
    return True


def run_module(module: str, patterns: list[str]) -> None:
    done: set[str] = set()
    is_complete = False

    def is_wanted(name):
        return name not in done and any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)

    while not is_complete:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as top:
            lake = Lake(Path(top, "default"), conf=SETTINGS)
            (folder := Path(top, "work")).mkdir()
            write_data_files(folder)
            write_data_files(lake.path)  # where a relative path starts
            with serve(lake, "--allow-python", "--no-watch", f"--allow={folder}", status=None) as server:
                ours, theirs = multiprocessing.Pipe(duplex=False)
                client = multiprocessing.get_context("fork").Process(
                    target=run_as_client, args=(module, is_wanted, server.url, str(folder), theirs)
                )
                client.start()
                theirs.close()
                try:
                    is_complete = follow(ours, server, done)
                finally:
                    with suppress(ProcessLookupError):
                        os.killpg(client.pid, 9)
                    client.join()
                    server.process.kill()


def main() -> None:
    patterns = [pattern if "." in pattern else f"{pattern}.*" for pattern in sys.argv[1:]]
    for short, module in modules().items():
        if any(fnmatch.fnmatchcase(short, pattern.partition(".")[0]) for pattern in patterns):
            run_module(module, patterns)


if __name__ == "__main__":
    main()
