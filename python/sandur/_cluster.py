"""A session of Apache Spark on a lakehouse. Its driver runs here, beside a private REST catalog."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
import uuid
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import DataFrame, SparkSession, functions, types

from ._cluster_rewrites import (
    CATALOG_ALIAS,
    for_sandur,
    for_spark,
    is_shortcut_call,
    purged_name,
    quoted,
    upkeep_name,
    with_variables,
)
from ._connection import Connection
from ._error import Error
from ._options import Conf, Location
from ._runtime import Runtime
from ._server import Server, beside_spark

# Whatever starts the JVM is in its command line, where other users could read it.
_SECRET = re.compile(r"secret|passw|token|credential|key\b|\.sas\b|Env\.|\.header\.", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"(secret|password|pwd|token|key|sig)=|://[^/]*:[^/]*@", re.IGNORECASE)
# These count only there.
_FOR_SUBMIT = ("spark.driver.", "spark.jars")
_RUNTIME_CLASSES = {
    "Iceberg": "org.apache.iceberg.spark.SparkCatalog",
    "Delta": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
_STANDARD_ERROR = 2


@dataclass
class _Lakehouse:
    root: str
    rest_url: str
    sandur: Connection  # for shortcuts and purges
    processes: ExitStack


class LakehouseSession(SparkSession):
    """Its sql() takes Sandur's paths, shortcut calls and upkeep. All else is Spark's own."""

    _lakehouse: _Lakehouse

    def sql(self, sqlQuery: str, args: Any = None, **kwargs: Any) -> DataFrame:
        text = sqlQuery
        if "${" in text and str(self.conf.get("spark.sql.variable.substitute")).lower() == "true":
            text = with_variables(text, lambda key: self.conf.get(key, None))
        # Iceberg's own upkeep would delete the files that add_files took in, and roll back no schema.
        if is_shortcut_call(text) or self._purges_ours(text) or self._is_ours(upkeep_name(text)):
            return self._call_sandur(text, args)
        return super().sql(for_spark(text, self._lakehouse.root, self._iceberg_view), args, **kwargs)

    def newSession(self) -> LakehouseSession:
        session = super().newSession()
        assert isinstance(session, LakehouseSession)
        session._lakehouse = self._lakehouse
        return session

    def stop(self) -> None:
        with self._lakehouse.processes:
            super().stop()

    def _purges_ours(self, text: str) -> bool:
        """Spark would ask the catalog for a plain drop, which moves the files out of its reach."""
        if not (name := purged_name(text)):
            return False
        alone = quoted(name[0])
        if len(name) == 1 and self.catalog.tableExists(alone) and self.catalog.getTable(alone).isTemporary:
            return False
        return self._is_ours(name)

    def _is_ours(self, name: list[str]) -> bool:
        if not name:
            return False
        first = CATALOG_ALIAS if name[0].lower() == "spark_catalog" else name[0]
        is_catalog = len(name) > 1 and self.conf.get(f"spark.sql.catalog.{first}", None)
        return self._is_served(first if is_catalog else self.catalog.currentCatalog())

    def _is_served(self, catalog: str) -> bool:
        return self.conf.get(f"spark.sql.catalog.{catalog}.uri", None) == self._lakehouse.rest_url

    def _call_sandur(self, call: str, args: Any) -> DataFrame:
        from pyspark.sql.pandas.types import from_arrow_schema

        catalog, namespace = super().sql("SHOW CURRENT NAMESPACE").collect()[0]
        home = [quoted("spark_catalog" if catalog == CATALOG_ALIAS else catalog), namespace]
        sandur = self._lakehouse.sandur
        if catalog == "spark_catalog" or self._is_served(catalog):
            sandur.sql(f"USE {'.'.join(filter(None, home))}")
        table = sandur.sql(for_sandur(call), args).to_arrow()
        if not table.column_names:
            return self.range(0).select()
        # Unlike createDataFrame, this needs no Python on the executors.
        text = functions.lit(json.dumps(table.to_pylist(), default=str))
        rows = functions.from_json(text, types.ArrayType(from_arrow_schema(table.schema)))
        return self.range(1, numPartitions=1).select(functions.inline(rows))

    def _iceberg_view(self, location: str) -> str:
        name = f"iceberg_{uuid.uuid5(uuid.NAMESPACE_URL, location).hex}"
        self.read.format("iceberg").load(location).createOrReplaceTempView(name)
        return name


def start_session(
    lakehouse: Location, conf: Conf, allow: Iterable[str | os.PathLike[str]], master: str, runtime: Runtime
) -> LakehouseSession:
    if SparkContext._gateway is not None:
        raise Error("this process has a Spark driver already, and can have only one; stop() its session")
    with ExitStack() as processes:
        own_conf = beside_spark(lakehouse, conf)
        server = Server(lakehouse, own_conf, allow)
        processes.callback(server.stop)
        properties = server.spark_properties(conf)
        root = properties["spark.sandur.lakehouse"]
        properties["spark.master"] = master
        properties.setdefault("spark.app.name", "sandur")
        scratch = processes.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        properties.setdefault("spark.sql.warehouse.dir", scratch)  # else Spark makes one in the lakehouse
        if runtime.jars:
            jars = [properties.get("spark.jars"), *(jar.as_uri() for jar in runtime.jars)]
            properties["spark.jars"] = ",".join(filter(None, jars))
        if master.startswith("local"):
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)

        gateway = _start_jvm(properties, root)
        processes.callback(_stop_jvm, gateway)
        for name, sample in _RUNTIME_CLASSES.items():
            if not gateway.jvm.org.apache.spark.util.Utils.classIsLoadable(sample):
                raise runtime.lacks(f"Spark has no {name} runtime")
        context = SparkContext(gateway=gateway, conf=SparkConf(False).setAll(list(properties.items())))
        session = LakehouseSession(context)
        sandur = Connection(root, own_conf)
        catalog = properties["spark.sql.defaultCatalog"]
        if properties.get(f"spark.sql.catalog.{catalog}.uri") == server.rest_url and (
            f"spark.sql.catalog.{catalog}.default-namespace" not in properties
        ):
            # No property can name a namespace with a dot.
            ((namespace,),) = sandur.sql("SELECT current_database()").rows()
            SparkSession.sql(session, f"USE {quoted(catalog)}.{namespace}")
        session._lakehouse = _Lakehouse(root, server.rest_url, sandur, processes.pop_all())
    return session


def _start_jvm(properties: dict[str, str], root: str) -> Any:
    public = [
        (key, value)
        for key, value in properties.items()
        if key.startswith("spark.")
        and not _SECRET.search(key)
        and (key.startswith(_FOR_SUBMIT) or not _SECRET_VALUE.search(value))
    ]
    options: dict[str, object] = {"stdout": _STANDARD_ERROR}
    if root.startswith("/"):
        # So that the relative paths of DataFrame readers and writers start at the lakehouse.
        Path(root).mkdir(parents=True, exist_ok=True)
        options["cwd"] = root
    try:
        return launch_gateway(SparkConf(False).setAll(public), options)
    except Exception as error:
        raise Error("spark-submit did not start the driver; standard error has its message") from error


def _stop_jvm(gateway: Any) -> None:
    """PySpark would keep it, with the folder and the jars of this lakehouse."""
    gateway.shutdown()
    SparkContext._gateway = SparkContext._jvm = None
    if gateway.proc:
        gateway.proc.communicate()
