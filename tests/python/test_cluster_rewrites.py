"""What a session with a master makes of a statement. tests/cli/test_scale_out.py has Spark run the like."""

from support.connect import run_client

REWRITTEN = {
    "SELECT '氷😀', 1.5e3 FROM delta.`Tables/é` -- delta.`a/b`": (
        "SELECT '氷😀', 1.5e3 FROM spark_catalog.delta.`/lake/Tables/é` -- delta.`a/b`"
    ),
    "\ufeff/* é /* json.`a/b` */ */ CACHE TABLE spark_catalog.db.2020_sales": (
        "\ufeff/* é /* json.`a/b` */ */ CACHE TABLE sandur_catalog.db.2020_sales"
    ),
    r"SELECT r'\', 'spark_catalog.\'', '" + "\0' FROM iceberg.`a/b`.files;": (
        r"SELECT r'\', 'spark_catalog.\'', '" + "\0' FROM view(/lake/a/b#files);"
    ),
    "CREATE TABLE t USING orc OPTIONS ('path'='Files/x')": (
        "CREATE TABLE t USING orc OPTIONS ('path'='/lake/Files/x')"
    ),
    "SET CATALOG spark_catalog": "SET CATALOG sandur_catalog",
}
# Spark either takes these or has its own error for them.
UNTOUCHED = ["", "SET owner = O'Neil", "ADD JAR /jars/*.jar", "SELECT `a``b", "SELECT r'", "SELECT é \\"]


def test_paths_and_catalogs_change_and_nothing_else():
    expected = {**REWRITTEN, **{text: text for text in UNTOUCHED}}
    run_client(f"""
        from sandur._cluster_rewrites import for_spark
        for text, wanted in {expected!r}.items():
            assert (got := for_spark(text, "/lake", "view({{}})".format)) == wanted, got
    """)


def test_tells_the_statements_that_sandur_runs():
    run_client("""
        from sandur._cluster_rewrites import is_shortcut_call, purged_name, upkeep_name
        assert is_shortcut_call("/* é */ call `prod`.SYSTEM.sync_shortcut(name=>'a')")
        assert not is_shortcut_call("SELECT 'call system.sync_shortcut ('")
        assert purged_name("DROP TABLE IF EXISTS `a``é`.1st PURGE;;") == ["a`é", "1st"]
        assert purged_name("DROP TABLE t -- PURGE") == []
        assert upkeep_name("RESTORE TABLE db.t TO VERSION AS OF 1") == ["db", "t"]
        assert upkeep_name("RESTORE delta.`/a/b` TO VERSION AS OF 1") == []
    """)
