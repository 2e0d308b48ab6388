"""Clients of the REST catalog: plain HTTP, PyIceberg, Spark, DuckDB, and Iceberg's compatibility kit."""

import json
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from xml.etree import ElementTree

import duckdb
from pyiceberg.catalog.rest import RestCatalog

from support.lake import ROOT

from .spark import Spark

COLUMN = {"id": 1, "name": "id", "type": "long", "required": False}
SCHEMA = {"type": "struct", "fields": [COLUMN]}


class Reply(NamedTuple):
    status: int
    json: Any

    @property
    def refusal(self) -> tuple[int, str]:
        """The status and the type of an error, which must have the protocol's form."""
        error = self.json["error"]
        assert error.keys() == {"message", "type", "code"}
        assert error["code"] == self.status
        assert error["message"]
        return self.status, error["type"]


def call(
    url: str, method: str, path: str, body: object = None, headers: Mapping[str, str] | None = None
) -> Reply:
    """The path goes as it is. A relative one starts at the prefix of the catalog spark_catalog."""
    target = path if path.startswith("/") else f"/v1/spark_catalog/{path}"
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=300)) as connection:
        connection.request(method, target, data, {"Content-Type": "application/json", **(headers or {})})
        response = connection.getresponse()
        return Reply(response.status, json.loads(response.read() or "null"))


def commit(*updates: object, requires: object = ()) -> dict[str, object]:
    return {"requirements": requires, "updates": updates}


def pyiceberg_catalog(url: str, **properties: str) -> RestCatalog:
    return RestCatalog("rest", uri=url, **properties)


def attach_spark(spark: Spark, url: str, **properties: str) -> None:
    """Adds the catalog `rest` to the session."""
    catalog = "spark.sql.catalog.rest"
    options = {"type": "rest", "uri": url, "cache-enabled": "false", **properties}
    settings = {f"{catalog}.{key}": value for key, value in options.items()}
    spark.configure({catalog: "org.apache.iceberg.spark.SparkCatalog", **settings})


def attach_duckdb(url: str, token: str) -> duckdb.DuckDBPyConnection:
    """A DuckDB with the catalog `rest`."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    for name in ("avro", "httpfs", "iceberg"):
        (extension,) = Path(str(files(f"duckdb_extension_{name}"))).rglob(f"{name}.duckdb_extension")
        connection.load_extension(str(extension))
    connection.execute(f"ATTACH '' AS rest (TYPE iceberg, ENDPOINT '{url}', TOKEN '{token}')")
    return connection


def run_compatibility_kit(spark: Spark, url: str, reports: Path) -> dict[str, str | None]:
    """Each test that ran, with its failure.

    The kit runs in Spark's JVM, but with classes of its own: Spark's copy of Iceberg is shaded.
    """
    jars = [*(ROOT / ".deps/jars/kit").glob("*.jar"), *Path(str(files("pyspark") / "jars")).glob("*.jar")]
    output = spark.python(
        """
        def array(kind, items):
            made = spark.sparkContext._gateway.new_array(kind, len(items))
            for i, item in enumerate(items):
                made[i] = item
            return made

        java = jvm.java
        urls = array(java.net.URL, [java.net.URL(jar) for jar in jars])
        loader = java.net.URLClassLoader(urls, java.lang.ClassLoader.getPlatformClassLoader())
        thread = java.lang.Thread.currentThread()
        usual = thread.getContextClassLoader()
        text = java.io.StringWriter()
        out = java.io.PrintWriter(text)
        try:
            thread.setContextClassLoader(loader)
            for key, value in properties.items():
                java.lang.System.setProperty(key, value)
            junit = loader.loadClass("org.junit.platform.console.ConsoleLauncherToolProvider").newInstance()
            junit.run(out, out, array(java.lang.String, arguments))
        finally:
            thread.setContextClassLoader(usual)
            for key in properties:
                java.lang.System.clearProperty(key)
        result = text.toString()
        """,
        jars=[jar.as_uri() for jar in jars],
        properties={
            "uri": url,
            "warehouse": "spark_catalog",
            "rck.requires-namespace-create": "true",
            "rck.supports-names-with-dot": "true",
        },
        arguments=[
            "execute",
            "--select-class=org.apache.iceberg.rest.RESTCompatibilityKitCatalogTests",
            # It tests the client, and leaves the files of a staged table in the namespace of all later tests.
            "--exclude-methodname=.*testCatalogWithCustomMetricsReporter",
            "--config=rck.local=false",
            "--details=none",
            f"--reports-dir={reports}",
        ],
    )
    report = reports / "TEST-junit-jupiter.xml"
    assert report.exists(), output
    return {
        case.attrib["name"]: next((each.text for each in case if each.tag in ("failure", "error")), None)
        for case in ElementTree.parse(report).iter("testcase")
        if case.find("skipped") is None
    }
