"""The clients of the real Sparks that all tests share. launch.py starts them."""

import re
import subprocess
import sys
import tempfile
import textwrap
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any, Self

from support.lake import ROOT
from support.rows import Failure, Rows

CATALOG = "hadoop_catalog"
LAKEHOUSE_SETTING = "judge.lakehouse"

# Most of the time of a JVM here goes to loading classes. Hadoop also starts chmod for each file that it writes.
QUICK_JVM = (
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MetaspaceSize=400m -XX:+UnlockDiagnosticVMOptions "
    "-XX:-BytecodeVerificationRemote -Djdk.lang.Process.launchMechanism=VFORK"
)
SMALL_DATA = {
    "spark.broadcast.blockSize": "64k",
    "spark.broadcast.compress": "false",
    "spark.buffer.pageSize": "1m",
    "spark.shuffle.compress": "false",
}

_BY_PATH = re.compile(r"(?<![\w.`])(delta|parquet|csv|json)\.`([^`]+)`", re.IGNORECASE)


Request = tuple[Any, ...]  # the name of a method of spark_server.Session, and its arguments


class SparkError(Exception):
    pass


class Spark:
    """A session of Spark 4.1, set up so that the SQL written for a lakehouse runs unchanged.

    The default catalog is Iceberg's Hadoop catalog on the lakehouse's warehouse, and the default namespace
    has the lakehouse's name. Paths, as in delta.`Tables/t`, start at the lakehouse.

    With both extensions loaded, Spark fails on any UPDATE or MERGE of a Delta table, and on a MERGE that
    sets a struct's field. DeltaSpark does not.
    """

    SERVER = "iceberg"

    def __init__(self, socket: Path, lakehouse: Path):
        self._lakehouse = lakehouse
        self._connection = Client(str(socket), family="AF_UNIX")
        self.configure({LAKEHOUSE_SETTING: str(lakehouse)})
        self._set_up(lakehouse)

    def _set_up(self, lakehouse: Path) -> None:
        catalog = f"spark.sql.catalog.{CATALOG}"
        self.configure(
            {
                catalog: "org.apache.iceberg.spark.SparkCatalog",
                f"{catalog}.type": "hadoop",
                f"{catalog}.warehouse": str(lakehouse / "Files/iceberg"),
                f"{catalog}.cache-enabled": "false",
                f"{catalog}.default-namespace": lakehouse.name,
                "spark.sql.defaultCatalog": CATALOG,
            }
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def configure(self, settings: dict[str, str]) -> None:
        self.python("for key, value in settings.items(): spark.conf.set(key, value)", settings=settings)

    def sql(self, *statements: str) -> Rows:
        """Runs the statements, and returns the rows of the last, with column names and types."""
        __tracebackhide__ = True
        return self.queries(statements)[-1]

    def queries(self, statements: Sequence[str]) -> list[Rows]:
        """The rows of each statement. The first failure raises SparkError."""
        __tracebackhide__ = True
        results: list[Rows] = self._request("queries", [self._qualify(text) for text in statements])
        return results

    def attempt(self, statements: Sequence[str]) -> list[Rows | Failure]:
        """The outcome of each statement."""
        outcomes: list[Rows | Failure] = self._request("attempt", list(map(self._qualify, statements)))
        return outcomes

    def fails(self, *statements: str) -> str:
        """The error message of the last statement, which must fail after the others have succeeded."""
        self.queries(statements[:-1])
        (outcome,) = self.attempt(statements[-1:])
        assert isinstance(outcome, Failure), f"Spark accepted {statements[-1]}"
        return outcome.message

    def python(self, code: str, **variables: object) -> Any:
        """Runs Python beside Spark, and returns what it leaves in `result`.

        It sees `variables`, `spark`, `jvm` (py4j), `lakehouse` (its path), `rows(dataframe)` and
        `load_table(name)`, which gives an org.apache.iceberg.Table.
        """
        __tracebackhide__ = True
        return self._request("python", textwrap.dedent(code), variables)

    def _qualify(self, statement: str) -> str:
        # Spark finds Delta paths only in its session catalog, which is not the default one here.
        def rewrite(match: re.Match[str]) -> str:
            source, path = match.groups()
            prefix = "spark_catalog." if source.lower() == "delta" else ""
            return f"{prefix}{source}.`{path if ':/' in path else self._lakehouse / path}`"

        return _BY_PATH.sub(rewrite, statement)

    def _request(self, *request: object) -> Any:
        __tracebackhide__ = True
        reply = self._exchange(request)
        if isinstance(reply, Failure):
            raise SparkError(reply.message)
        return reply

    def _exchange(self, request: Request) -> Any:
        self._connection.send(request)
        return self._connection.recv()


class OldSpark(Spark):
    """The same on Spark 3.5, with Iceberg 1.10, Delta 3.3 and the S3 connector."""

    SERVER = "3.5"


class DeltaSpark(Spark):
    """A session of Delta 4.2 on Spark 4.1, set up as in Fabric: tables are Delta and lie in Tables/.

    It knows by name the tables that it made, and any other as delta.`Tables/t`.
    """

    SERVER = "delta"

    def _set_up(self, lakehouse: Path) -> None:
        # All sessions share one catalog, so each has a database of its own there.
        database = f"lake_{uuid.uuid4().hex}"
        self.sql(f"CREATE DATABASE {database} LOCATION '{lakehouse / 'Tables'}'", f"USE {database}")

    def _qualify(self, statement: str) -> str:
        return super()._qualify(statement).replace("spark_catalog.delta.`", "delta.`")


@contextmanager
def private_server(judge: type[Spark] = Spark) -> Iterator[Path]:
    """Gives the socket of a Spark that ends with this block or this process."""
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as errors:
        socket = Path(folder) / "spark.sock"
        with subprocess.Popen(
            [sys.executable, "-m", "judges.launch", judge.SERVER, socket, "--until-end-of-input"],
            cwd=ROOT / "tests",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as server:
            assert server.stdout
            assert server.stdout.readline(), f"Spark did not start:\n{log.read_text()}"
            yield socket
