"""DataFrame.mergeInto, whose own test in PySpark needs a catalog of the JVM's."""

from deltalake import DeltaTable

from support.connect import run_client, serve

MERGES = """
    from pytest import raises

    for kind in ("delta", "iceberg"):
        spark.sql(f"CREATE TABLE {kind}_t USING {kind} AS VALUES (1, 'a'), (2, 'b'), (3, 'c') AS v(id, name)")
        news = spark.createDataFrame([(1, "A"), (3, None), (4, "D")], "id int, name string")
        (
            news.mergeInto(f"{kind}_t", news.id == F.col(f"{kind}_t.id"))
            .whenMatched(news.name.isNull()).delete()
            .whenMatched().update({"name": F.concat(F.col(f"{kind}_t.name"), news.name)})
            .whenNotMatched().insertAll()
            .whenNotMatchedBySource().update({"name": F.lit("old")})
            .merge()
        )
        assert spark.table(f"{kind}_t").sort("id").collect() == [(1, "aA"), (2, "old"), (4, "D")]

    wider = spark.createDataFrame([(5, "E", 0.5)], "id int, name string, share double").alias("s")
    writer = lambda: wider.mergeInto("delta_t", F.expr("s.id = delta_t.id"))
    with raises(Exception, match="NO_MERGE_ACTION_SPECIFIED"):
        writer().merge()
    with raises(Exception, match="only the last may lack a condition"):
        writer().whenMatched().delete().whenMatched().updateAll().merge()
    writer().withSchemaEvolution().whenNotMatched().insertAll().merge()
"""


def test_merge_into_changes_both_formats(delta_lake):
    with serve(delta_lake) as server:
        run_client(MERGES, server.url, "4")
    rows = DeltaTable(delta_lake.path / "Tables/delta_t").to_pyarrow_table().sort_by("id").to_pydict()
    assert rows == {"id": [1, 2, 4, 5], "name": ["aA", "old", "D", "E"], "share": [None, None, None, 0.5]}
