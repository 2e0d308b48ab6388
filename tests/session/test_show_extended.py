"""SHOW TABLE EXTENDED, from which dbt learns whether an incremental model's table exists."""

from judges.twins import version_files

COLUMNS = "(id bigint, s struct<a: int, b: array<string>>, m map<string, decimal(9, 2)>)"


def test_it_lists_tables_and_views_as_sparks_session_catalog_does(lake, spark):
    space = f"shown_{abs(hash(lake.path))}"
    spark.configure({"spark.sql.defaultCatalog": "spark_catalog"})
    spark.sql(f"CREATE DATABASE {space} LOCATION '{lake.path}/Files/plain'")
    statements = [
        f"CREATE TABLE {space}.orders {COLUMNS} USING parquet COMMENT 'all orders'",
        f"CREATE TABLE {space}.other (id int) USING parquet",
        "CREATE TEMPORARY VIEW orders_view AS SELECT try_cast('1' AS int) AS id",
        f"show table extended in {space} like 'ord*'",
    ]

    def essentials(rows):
        labels = ("Database", "Table:", "Type", "Comment", "Schema", " |")
        return [(*row[:3], [line for line in row[3].split("\n") if line.startswith(labels)]) for row in rows]

    ours, theirs = lake.sql(*statements), spark.sql(*statements)
    assert ours.columns == theirs.columns
    assert essentials(ours) == essentials(theirs)
    assert "Provider: iceberg" in ours[0][3]


def test_no_fault_of_one_table_makes_the_others_look_absent(lake):
    assert lake.sql("SHOW TABLE EXTENDED LIKE '*'") == []
    assert "[SCHEMA_NOT_FOUND]" in lake.fails("SHOW TABLE EXTENDED IN missing LIKE '*'")
    lake.sql("CREATE TABLE a (id int) USING iceberg", "CREATE TABLE b (id int) USING iceberg")
    version_files(lake.table_path("a"))[-1].write_text("{")
    rows = lake.sql("SHOW TABLE EXTENDED IN dbo LIKE '*'")
    assert [row[:2] for row in rows] == [("dbo", "a"), ("dbo", "b")]
    assert "not valid JSON" in rows[0][3]
