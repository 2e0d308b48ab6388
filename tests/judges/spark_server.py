"""One local Spark with Iceberg and Delta, which gives each connection to a Unix socket its own session.

The JVM starts with the first connection. launch.py chooses the Spark.
"""

import os
import re
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any, cast

from pyspark.sql import DataFrame, SparkSession, types

from support.lake import ROOT
from support.rows import Failure, Rows, plain, plain_map, plain_struct, shortest_float32

from .recorded import judge_digest
from .spark import LAKEHOUSE_SETTING, QUICK_JVM, SMALL_DATA

SETTINGS = {
    "spark.master": "local[4]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,"
    "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    # Only keys that a test gives, never the machine's own.
    "spark.hadoop.fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    # The rest suits many small queries: compiling costs more than it saves, and so do tasks.
    "spark.driver.extraJavaOptions": f"{QUICK_JVM} -XX:ReservedCodeCacheSize=512m -Xms2g -Xmn1g "
    "-XX:+UseTransparentHugePages -XX:+ExitOnOutOfMemoryError",
    **SMALL_DATA,
    "spark.sql.maxPlanStringLength": "0",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.ui.retainedJobs": "10",
    "spark.ui.retainedStages": "10",
    "spark.sql.ui.retainedExecutions": "10",
    "spark.sql.ui.explainMode": "simple",
    "spark.default.parallelism": "1",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    # Expressions stay compiled: Spark's interpreter gives other values, as for levenshtein(a, b, NULL).
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.databricks.delta.delta.log.cacheSize": "20",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "1",
}


def convert(value: Any, kind: types.DataType) -> Any:
    if value is None:
        return None
    match kind:
        case types.StructType():
            fields = zip(kind.fields, value, strict=True)
            return plain_struct((field.name, convert(item, field.dataType)) for field, item in fields)
        case types.ArrayType():
            return [convert(item, kind.elementType) for item in value]
        case types.MapType():
            return plain_map((convert(k, kind.keyType), convert(v, kind.valueType)) for k, v in value.items())
        case types.FloatType():
            return plain(shortest_float32(value))
        case types.TimestampType():
            return plain(value.replace(tzinfo=UTC))
        case _ if kind.typeName() == "variant":
            return value.toJson()
    return plain(value)


def collect(frame: DataFrame) -> Rows:
    kinds = [field.dataType for field in frame.schema.fields]
    rows = [tuple(map(convert, row, kinds)) for row in frame.collect()] if kinds else []
    return Rows(rows, frame.columns, [kind.simpleString() for kind in kinds])


def describe(error: BaseException) -> str:
    if "SparkThrowableHelper.getMessage" in str(error) and error.__context__:
        error = error.__context__  # PySpark 4 fails while it logs an error of Delta's
    lines = f"{type(error).__name__}: {error}".splitlines()
    return "\n".join(line for line in lines if not re.match(r"\t+(at|\.\.\.) ", line))[:4000]


class Session:
    """Its public methods are the requests."""

    def __init__(self, root: SparkSession):
        self._spark = root.newSession()
        self._jvm = cast(Any, root._jvm)
        # Iceberg and Delta look for the session of the calling thread.
        self._jvm.org.apache.spark.sql.SparkSession.setActiveSession(self._spark._jsparkSession)

    def identify(self) -> str:
        """The judge's digest as it was when this server started. Fails if the JVM has died."""
        self._jvm.System.nanoTime()
        return judge_digest()

    def attempt(self, statements: list[str]) -> list[Rows | Failure]:
        return [self._outcome(statement) for statement in statements]

    def queries(self, statements: list[str]) -> list[Rows] | Failure:
        results = []
        for statement in statements:
            outcome = self._outcome(statement)
            if isinstance(outcome, Failure):
                return Failure(f"{statement}\n{outcome.message}")
            results.append(outcome)
        return results

    def python(self, code: str, variables: dict[str, Any]) -> Any:
        def load_table(name: str) -> Any:
            return self._jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(session, name)

        session = self._spark._jsparkSession
        scope = {"spark": self._spark, "jvm": self._jvm, "rows": collect, "load_table": load_table}
        scope.update(lakehouse=self._spark.conf.get(LAKEHOUSE_SETTING, None))
        scope.update(variables)
        exec(code, scope)
        return scope.get("result")

    def _outcome(self, statement: str) -> Rows | Failure:
        try:
            return collect(self._spark.sql(statement))
        except Exception as error:
            return Failure(describe(error))


class Turns:
    """Requests run side by side, but one that caches runs alone, and its cache is cleared after it.

    All sessions share one cache, and while it holds anything Spark fails on SHOW CURRENT NAMESPACE.
    """

    _CACHING = re.compile(r"\.(cache|cacheTable|persist)\(|CACHE (LAZY )?TABLE", re.IGNORECASE)

    def __init__(self, root: SparkSession):
        self._root = root
        self._gate = threading.Condition()
        self._running = 0

    @contextmanager
    def take(self, request: object) -> Iterator[None]:
        if self._CACHING.search(repr(request)):
            with self._gate:
                self._gate.wait_for(lambda: self._running == 0)
                try:
                    yield
                finally:
                    self._root.catalog.clearCache()
        else:
            self._count(+1)
            try:
                yield
            finally:
                self._count(-1)

    def _count(self, change: int) -> None:
        with self._gate:
            self._running += change
            self._gate.notify_all()


def serve(root: SparkSession, turns: Turns, connection: "Connection[Any, Any]") -> None:
    with connection, suppress(EOFError, ConnectionError):
        session = Session(root)
        while True:
            method, *arguments = connection.recv()
            try:
                with turns.take(arguments):
                    connection.send(getattr(session, method)(*arguments))
            except Exception as error:
                connection.send(Failure(describe(error)))


def start_spark(scratch: str, settings: dict[str, str]) -> SparkSession:
    os.environ.update(
        JAVA_HOME=str(ROOT / ".deps/env/lib/jvm"),
        PYSPARK_PYTHON=sys.executable,
        SPARK_LOCAL_IP="127.0.0.1",
        LC_ALL="C.UTF-8",
        TZ="UTC",
    )
    time.tzset()
    os.chdir(scratch)
    options: dict[str, Any] = {**settings, "spark.local.dir": scratch}
    spark = SparkSession.builder.config(map=options).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def stop_at_end_of_input() -> None:
    while os.read(0, 1):
        pass
    signal.pthread_kill(cast(int, threading.main_thread().ident), signal.SIGTERM)


def serve_at(socket: Path, settings: dict[str, str], *, until_end_of_input: bool) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    os.umask(0o077)  # whoever can connect can run code

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        Listener(str(socket), family="AF_UNIX", backlog=64) as listener,
    ):
        print(f"Spark is at {socket}", flush=True)
        if until_end_of_input:
            threading.Thread(target=stop_at_end_of_input, daemon=True).start()
        connection = listener.accept()
        with start_spark(scratch, settings) as spark:
            turns = Turns(spark)
            while True:
                threading.Thread(target=serve, args=(spark, turns, connection), daemon=True).start()
                connection = listener.accept()
