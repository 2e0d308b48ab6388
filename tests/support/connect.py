"""`sandur serve` on loopback, and Python processes that are its clients."""

import os
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .lake import ROOT, Lake

PACKAGE = Path(os.environ.get("SANDUR_PYTHON", ROOT / "build/python"))
# What goes on PYTHONPATH for each generation of PySpark. The installed one is 3.5.
CLIENTS = {"3.5": [], "4": [ROOT / ".deps/pyspark4"]}
# The real delta-spark 4.2, with the newest PySpark that it allows.
WITH_DELTA = "4.1 with delta-spark"
# The client of PySpark 4.1.1, with its own tests.
WITH_TESTS = "4.1 with tests"
_PATHS = {
    **CLIENTS,
    WITH_DELTA: [ROOT / ".deps/spark4", ROOT / ".deps/delta-spark"],
    WITH_TESTS: [ROOT / ".deps/parity"],
}


@dataclass
class Server:
    process: subprocess.Popen[str]
    url: str  # sc://...
    rest: str  # http://...

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])


@contextmanager
def serve(lake: Lake, *flags: object, log: IO[str] | None = None, status: int | None = 0) -> Iterator[Server]:
    """The server must end with `status`; with None, in any way."""
    command = lake.command("serve", "--connect-port=0", "--rest-port=0", "--until-end-of-input", *flags)
    if not log:
        command.append("--quiet")
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=log, text=True, cwd=lake.path, env=lake.env
    ) as process:
        assert process.stdout
        address = re.search(r"sc://\S+", process.stdout.readline())
        assert address, "the server did not start"
        yield Server(process, address[0], process.stdout.readline().split()[-1])
    assert status in (None, process.returncode)


def client_environment(client: str = "3.5") -> dict[str, str]:
    """With the sandur package, and with no way to find Java."""
    paths = [*_PATHS[client], PACKAGE, ROOT / "tests"]
    kept = {key: value for key, value in os.environ.items() if key not in ("JAVA_HOME", "SPARK_HOME")}
    return {**kept, "PYTHONPATH": os.pathsep.join(map(str, paths)), "PATH": "/nonexistent", "TZ": "UTC"}


def client_command(code: str, url: str | None = None) -> list[str]:
    """Runs the code. With a `url`, it has `spark`, and pyspark.sql.functions as F."""
    start = f"""
        from pyspark.sql import SparkSession, functions as F
        spark = SparkSession.builder.remote({url!r}).getOrCreate()
    """
    # PySpark 4 takes a program that has no file for a run of its own doctests.
    return [
        sys.executable,
        "-c",
        "__file__ = 'client'\n" + textwrap.dedent(start if url else "") + textwrap.dedent(code),
    ]


def run_client(
    code: str, url: str | None = None, client: str = "3.5", env: Mapping[str, str] | None = None
) -> str:
    """The output of a client, which must succeed."""
    __tracebackhide__ = True
    environment = {**client_environment(client), **(env or {})}
    done = subprocess.run(
        client_command(code, url), capture_output=True, text=True, env=environment, timeout=300
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout
