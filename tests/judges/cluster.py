"""A standalone Spark cluster on loopback, and what a driver needs to run here."""

import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import distribution
from pathlib import Path

from support.connect import PACKAGE
from support.lake import BINARY, ROOT

from .spark import QUICK_JVM, SMALL_DATA

_SPARK_HOME = Path(str(distribution("pyspark").locate_file("pyspark")))
_START_SECONDS = 300

ENVIRONMENT = {
    "JAVA_HOME": str(ROOT / ".deps/env/lib/jvm"),
    "PYSPARK_PYTHON": sys.executable,
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LAUNCHER_OPTS": QUICK_JVM,
    "LC_ALL": "C.UTF-8",
    # In its usual place, the program must find the package by itself.
    **({} if BINARY.parents[1] / "python" == PACKAGE else {"PYTHONPATH": str(PACKAGE)}),
}
DRIVER = {
    "spark.sandur.jars": str(ROOT / ".deps/jars"),
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # Only keys that a test gives, never the machine's own.
    "spark.hadoop.fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    # The rest suits small queries.
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.executor.extraJavaOptions": QUICK_JVM,
    **SMALL_DATA,
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.codegen.wholeStage": "false",
    "spark.databricks.delta.snapshotPartitions": "1",
}


@contextmanager
def standalone(folder: Path, workers: int) -> Iterator[str]:
    """Gives the master's URL. Each worker has one core. The daemons' pages cannot be turned off."""
    folder.mkdir()
    environment = {**os.environ, **ENVIRONMENT, "SPARK_HOME": str(_SPARK_HOME)}
    environment.update(SPARK_DAEMON_JAVA_OPTS=QUICK_JVM, SPARK_SCALA_VERSION="2.12")
    with ExitStack() as daemons:

        def start(name: str, main: str, *arguments: str) -> Path:
            log = folder / f"{name}.log"
            command = [str(_SPARK_HOME / "bin/spark-class"), f"org.apache.spark.deploy.{main}"]
            with log.open("w") as out:
                daemon = subprocess.Popen(
                    [*command, "--host", "127.0.0.1", "--port", "0", "--webui-port", "0", *arguments],
                    stdout=out,
                    stderr=out,
                    cwd=folder,
                    env=environment,
                )
            daemons.enter_context(daemon)
            daemons.callback(daemon.terminate)
            return log

        url = _wait_for(start("master", "master.Master"), r"Starting Spark master at (spark://\S+)")
        for name in (f"worker{number}" for number in range(workers)):
            start(
                name, "worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", str(folder / name), url
            )
        yield url


def finished_tasks(event_logs: Path) -> Counter[str]:
    """How many tasks succeeded on each executor of the one application that logged there."""
    (log,) = event_logs.glob("app-*")
    ends = (event for event in map(json.loads, log.read_text().splitlines()) if "Task End Reason" in event)
    return Counter(
        end["Task Info"]["Executor ID"] for end in ends if end["Task End Reason"]["Reason"] == "Success"
    )


def _wait_for(log: Path, pattern: str) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while not (found := re.search(pattern + "\n", log.read_text())):
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)
    return found[1]
