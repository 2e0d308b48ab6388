"""Sessions of the engines, for functions that run in a Worker. Each starts once, with all cores."""

import functools
import os
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

from . import ROOT, WORK

THREADS = len(os.sched_getaffinity(0))

# Unlike the Spark of the tests, this one has all of its optimizations.
SPARK_SETTINGS = {
    "spark.master": f"local[{THREADS}]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "8g",
    "spark.driver.extraClassPath": str(ROOT / ".deps/jars/*"),
    "spark.local.dir": str(WORK / "spark"),
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": str(THREADS),
    "spark.databricks.delta.snapshotPartitions": str(THREADS),
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.warehouse.dir": str(WORK / "spark/warehouse"),
    "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,"
    "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
SPARK_ENVIRONMENT = {
    "JAVA_HOME": str(ROOT / ".deps/env/lib/jvm"),
    "PYSPARK_PYTHON": sys.executable,
    "SPARK_LOCAL_IP": "127.0.0.1",
}


def spark_settings(lakehouse: Path) -> dict[str, str]:
    """The catalog `lake` is the lakehouse's warehouse."""
    return {
        **SPARK_SETTINGS,
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(lakehouse / "Files/iceberg"),
        "spark.sql.catalog.lake.cache-enabled": "false",
    }


@functools.cache
def spark(lakehouse: Path) -> Any:
    """One lakehouse for each Worker."""
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_ENVIRONMENT)
    settings: dict[str, Any] = spark_settings(lakehouse)
    session = SparkSession.builder.config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    return session


@functools.cache
def duckdb(*extensions: str) -> Any:
    """`iceberg` needs `avro` before it."""
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": THREADS})
    connection.execute("SET enable_progress_bar = false")
    for name in extensions:
        (file,) = Path(str(files(f"duckdb_extension_{name}"))).rglob(f"{name}.duckdb_extension")
        connection.load_extension(str(file))
    return connection


@functools.cache
def sandur(lakehouse: Path | str) -> Any:
    import sandur

    return sandur.connect(lakehouse)
