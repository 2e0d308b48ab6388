"""Settings: no secret of a server's leaves it, and none that changes results is ignored."""

import re

import pytest

from support import ROOT
from support.connect import CLIENTS, run_client, serve

SECRETS = {
    "spark.hadoop.fs.s3a.secret.key": "hunter2",
    "fs.azure.account.key.lake.dfs.core.windows.net": "hunter2",
    "spark.sql.catalog.spark_catalog.hadoop.fs.azure.sas.fixed.token": "hunter2",
    "spark.sql.catalog.spark_catalog.table-default.s3.secret-access-key": "hunter2",
    "spark.sql.catalog.spark_catalog.table-override.dbPassword": "hunter2",
    "spark.sql.catalog.spark_catalog.header.X-Auth": "hunter2",
    "spark.executorEnv.PG": "hunter2",
    "spark.driver.extraJavaOptions": "-Xss4m -Ddb.pwd=hunter2",
    "app.api_key": "hunter2",
    "app.tokens": "hunter2",
    "spark.app.masterkey": "hunter2",
    "app.dbpass": "hunter2",
    "app.auth": "hunter2",
    "app.header": "Basic hunter2",
    "app.db": "postgresql://me:a/hunter2@db/sales",
    "app.git": "https://hunter2@git.example/x",
    "app.pin": "hunter2",
    "app.uri": "postgresql://me:hunter2@db/sales",
    "app.connection": "AccountName=a;AccountKey=hunter2",
    "app.login": '{"user": "me", "password": "hunter2"}',
}
PLAIN = {
    "spark.redaction.regex": "(?i)PIN",
    "app.joinkey": "id",
    "app.limit_tokens": "7",
    "app.partition_key": "day",
    "app.home": "abfss://c@host/secret-santa",
}


@pytest.mark.parametrize("client", CLIENTS)
def test_no_secret_leaves_a_server_and_a_client_gets_its_own_back(lake, client):
    file = lake.path / "spark.conf"
    file.write_text("".join(f"{key}={value}\n" for key, value in {**SECRETS, **PLAIN}.items()))
    (lake.path / "link.csv").symlink_to(file)
    log = lake.path.parent / "log"
    with log.open("w") as errors, serve(lake, "--properties-file", file, log=errors) as server:
        said = run_client(
            f"""
            from pytest import raises
            def attempt(call, *args):
                try: print(call(*args))
                except Exception as error: print(error)
            def sql(text): return spark.sql(text).collect()
            for key in {list(SECRETS)}:
                assert spark.conf.get(key) == spark.conf.get(key, "none") == "*********(redacted)"
                for prefix in ("", "spark:", "sparkconf:", "hivevar:", "hiveconf:"):
                    with raises(Exception, match="secret of the server"): sql("SELECT '${{%s%s}}'" % (prefix, key))
                for text in ("SELECT 1 AS `${{%s}}`", "SELECT ${{%s}}", "SET copy=${{%s}}", "SET `%s`", "RESET `%s`"):
                    attempt(sql, text % key)
                spark.conf.set("copy", "${{%s}}" % key)
                attempt(sql, "SELECT '${{copy}}'")
            sql("RESET")
            sql("CREATE TABLE t (a int) USING iceberg")
            for text in ("SET", "SET -v", "SHOW TBLPROPERTIES t", "SELECT '${{app.api_key}}'"): attempt(sql, text)
            attempt(lambda: spark.conf.getAll)
            for path in ("spark.conf", "link.csv", "/proc/self/environ", "/proc/self/cmdline"):
                with raises(Exception, match="own secrets|outside"): spark.read.csv(path).collect()
            for key in ("spark.hadoop.fs.s3a.endpoint", "fs.s3a.endpoint", "spark.sql.catalog.c.hadoop.fs.s3a.endpoint"):
                with raises(Exception, match="when the session starts"): spark.conf.set(key, "http://127.0.0.1:1")

            for key, value in {PLAIN}.items():
                assert spark.conf.get(key) == sql("SELECT '${{%s}}'" % key)[0][0] == value
            for key in ("app.max_tokens", "app.password", "app.api_key"):
                spark.conf.set(key, "my token")
                assert spark.conf.get(key) == sql("SET " + key)[0][1] == sql("SELECT '${{%s}}'" % key)[0][0] == "my token"
            spark.conf.unset("app.api_key")
            assert "redacted" in spark.conf.get("app.api_key")
            """,
            server.url,
            client,
        )
    assert "app.api_key" in said
    stored = "".join(path.read_text() for path in lake.table_path("t").rglob("*.json"))
    assert "hunter2" not in said + log.read_text() + stored


def test_a_session_of_ones_own_can_use_its_secrets_but_does_not_list_them(lake):
    listed, used = lake.queries(["SET", "SELECT '${app.api_key}'"], conf={**SECRETS, **PLAIN})
    assert set(PLAIN.items()) < set(listed)
    assert "hunter2" not in str(listed)
    assert used == [("hunter2",)]


# Spark's legacy switches that only allow what Sandur refuses in any case, or that concern what it does not have.
WITHOUT_BEARING = re.compile(
    "AddFile|AliasForView|EmptySchemaWrite|LocationInCTAS|MultipleNameparts|Scala|bucketed|Hive|dataset|Upcast|Cli"
    "|extraOptions|mssql|Reserve|[aA]vro|TextDataset|sessionInit|setCommand|AlterPartition|ConfigsForView|[vV]1|pandas"
    "|Mapping|allowSessionVariable|blockCreateTempTable|constantsOnly|WithoutEof|WithoutErrorClass|TableCache|XMLParser"
    "|scalarSubquery"
)
# Those that Sandur acts on, or at which it fails by name. See test_honoured_settings.py.
HONOURED = re.compile("allow(NullComparison|ZeroIndex)|nanosAsLong|viewSchema")
MODES = re.findall(r'"(spark[\w.]+)"', (ROOT / "src/sql/modes.cc").read_text())


def test_sparks_defaults_are_taken_and_its_legacy_switches_refused(lake, spark):
    defaults = spark.python("""
        conf = getattr(getattr(jvm.org.apache.spark.sql.internal, "SQLConf$"), "MODULE$")
        result = {entry.key(): entry.defaultValueString() for entry in conf.getConfigEntries().toArray()}
    """)
    defaults = {key: value for key, value in defaults.items() if re.fullmatch(r"[\w.]+", value)}
    switches = {
        key: {"true": "false", "false": "true"}[value]
        for key, value in defaults.items()
        if key.startswith("spark.sql.legacy.")
        and value in ("true", "false")
        and not WITHOUT_BEARING.search(key)
        and not HONOURED.search(key)
        and key not in MODES
    }
    assert len(defaults) > 300
    assert len(switches) > 20
    switches |= {
        "spark.sql.caseSensitive": "true",
        "spark.databricks.delta.skipRecordingEmptyCommits": "false",
        "spark.datasource.iceberg.branch": "audit",
    }
    taken = {
        "spark.sql.parquet.vorder.enabled": "true",
        "spark.microsoft.delta.optimizeWrite.enabled": "true",
        "spark.databricks.delta.optimizeWrite.binSize": "1g",
        "spark.sql.shuffle.partitions": "auto",
        "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
        "spark.sql.legacy.parquet.int96RebaseModeInWrite": "LEGACY",
        "spark.databricks.delta.schema.autoMerge.enabled": "True",
        "spark.sql.sources.partitionOverwriteMode": "dynamic",
    }
    with serve(lake) as server:
        run_client(
            f"""
            from pytest import raises
            for key, value in {switches}.items():
                with raises(Exception, match=key + ".* is not supported"): spark.conf.set(key, value)
            for key in ("spark.sql.sources.partitionOverwriteMode", "spark.sql.iceberg.merge-schema"):
                with raises(Exception, match=key + " must be"): spark.conf.set(key, "yes")
            for key, value in {defaults | taken}.items():
                spark.conf.set(key, value)
                assert spark.conf.get(key) == value
            """,
            server.url,
        )
