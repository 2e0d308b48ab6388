"""df.write of plain files gives Spark's folders, names, bytes and errors."""

import pyarrow.parquet as pq
import pytest

from support.connect import run_client, serve
from support.file_writes import RUNNER, assert_same_outcomes, outcomes_on_sandur
from support.memory import measured

CASES = [
    "texts.write.csv(p, header=True)",
    "texts.write.csv(p, sep='||', escape='\"', nullValue='N A', emptyValue='', lineSep='\\r\\n', header=True)",
    "texts.write.csv(p, quoteAll=True, quote=\"'\", encoding='iso-8859-1', compression='gzip')",
    "typed.write.option('timeZone', 'America/New_York').option('mergeSchema', 'x').csv(p)",
    "nested.withColumn('void', F.lit(None)).write.json(p, ignoreNullFields=False)",
    "texts.write.option('maxRecordsPerFile', 4).json(p, encoding='UTF-16', lineSep='|')",
    "sites.write.partitionBy('SITE', 'n').option('header', True).parquet(p, compression='gzip')",
    "texts.write.partitionBy('b').csv(p)",
    "empty.write.csv(p, header=True); empty.write.mode('append').parquet(p)",
    "sites.write.partitionBy('n').json(p); sites.sort('id').coalesce(1).write.mode('overwrite').parquet(p)",
    """sites.write.partitionBy('site', 'n').csv(p)
sites.filter('id = 3').write.partitionBy('site', 'n').option('partitionOverwriteMode', 'dynamic').csv(p, 'overwrite')""",
    "pathlib.Path(p).mkdir(parents=True); sites.write.parquet(p)",
    "nested.write.csv(p)",
    "nested.select('bytes').write.csv(p)",
    "sites.withColumn('void', F.lit(None)).write.parquet(p)",
    "sites.select('id').write.text(p)",
    "texts.select('a', 'b').write.text(p)",
    "sites.select('id', F.col('n').alias('ID')).write.json(p)",
    "sites.write.partitionBy('id', 'site', 'n').csv(p)",
    "sites.write.partitionBy('nowhere').csv(p)",
    "nested.write.partitionBy('list').json(p)",
    "sites.write.bucketBy(2, 'id').parquet(p)",
    "sites.write.option('header', 'yes').csv(p)",
    "sites.write.parquet(p, compression='rar')",
]
MORE_CASES = [
    "texts.drop('id').write.csv(p, escapeQuotes=False, ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False)",
    "typed.write.json(p, dateFormat='d.M.yy', timestampFormat='yyyy/MM/dd hh a')",
    "typed.write.partitionBy('at', 'd', 'day', 'flag', 'm').json(p)",
    "sites.write.json(p); sites.write.mode('ignore').csv(p); sites.select('site').write.mode('append').text(p)",
    "sql(f\"INSERT OVERWRITE DIRECTORY '{p}' USING csv OPTIONS (header true, sep ';') SELECT 1 AS a, 'b;' AS b\")",
    "texts.select('a').write.text(p)",
    "texts.write.csv(p, quote='')",
    "texts.write.csv(p, escape='')",
    "texts.write.csv(p, sep='\\t', lineSep='|', nullValue='\"\"', emptyValue='a,b')",
    "texts.write.csv(p, quoteAll=True, nullValue='NULL', emptyValue='-', header=True)",
    "texts.write.csv(p, ignoreTrailingWhiteSpace=False, charToEscapeQuoteEscaping='!')",
    "texts.select('b').write.option('comment', 'a').csv(p)",
    "texts.select('b', 'a').toDF('#b ', 'a,').write.csv(p, header=True, encoding='ISO-8859-1')",
    "texts.write.csv(p, encoding='UTF-16LE', sep='§')",
    "texts.write.csv(p, encoding='Shift_JIS')",
    "texts.write.json(p, compression='GZIP')",
    "texts.select('a').write.text(p, lineSep='<>', compression='gzip')",
    "typed.write.json(p)",
    "typed.write.option('timestampNTZFormat', 'HH:mm').csv(p, dateFormat='MMM d, yyyy', timestampFormat='EEE H z')",
    "nested.write.json(p)",
    "nested.write.parquet(p, compression='zstd')",
    "sites.write.option('maxRecordsPerFile', 2).parquet(p, compression='none')",
    "sites.write.option('maxRecordsPerFile', 1).partitionBy('site').csv(p, header=True)",
    "sites.sortWithinPartitions('n', F.desc('id')).write.partitionBy('n').json(p)",
    "sites.select('site', 'n').write.partitionBy('n').text(p)",
    "texts.toDF('id', 'a', 'k:/ y').write.partitionBy('k:/ y', 'a').json(p)",
    "typed.write.partitionBy('wall', 'months', 'span', 'tiny', 'f').option('timeZone', 'Asia/Tokyo').csv(p)",
    "empty.write.partitionBy('site').parquet(p)",
    "empty.write.json(p, encoding='UTF-16')",
    "sites.write.partitionBy('n').csv(p); empty.write.partitionBy('n').csv(p, 'overwrite')",
    "sites.write.partitionBy('n').option('partitionOverwriteMode', 'dynamic').csv(p, 'overwrite')",
    "sites.write.option('mapreduce.fileoutputcommitter.marksuccessfuljobs', False).csv(p)",
    "sites.write.format('com.databricks.spark.csv').option('path', p).save()",
    "pathlib.Path(p).parent.mkdir(exist_ok=True); pathlib.Path(p).write_text('x'); sites.write.csv(p, 'overwrite')",
    "sql(f\"INSERT OVERWRITE DIRECTORY USING json OPTIONS (path '{p}') WITH t AS (SELECT 1 AS a) TABLE t\")",
    "sites.write.partitionBy('n', 'N').csv(p)",
    "sites.select().write.parquet(p)",
    "sites.select(F.expr('make_interval(1)')).write.json(p)",
    "sites.write.csv(p, lineSep='')",
    "sites.write.csv(p, encoding='klingon')",
    "sites.write.option('partitionOverwriteMode', 'some').partitionBy('n').csv(p, 'overwrite')",
]


@pytest.mark.sanitized
def test_files_and_errors_are_sparks(delta_lake, recorded_spark, long):
    cases = CASES + MORE_CASES * long
    assert_same_outcomes(outcomes_on_sandur(delta_lake, cases), recorded_spark.python(RUNNER, cases=cases))


def test_spark_and_sandur_read_the_parquet_back(delta_lake, spark):
    both = "typed.crossJoin(nested)"
    shown = "found = {0}.dtypes, sorted(map(str, {0}.select(F.to_json(F.struct('*'))).collect()))"
    written, read = shown.format(both), shown.format("spark.read.parquet(f'{lakehouse}/Files/all')")
    ours = outcomes_on_sandur(delta_lake, [f"{both}.write.parquet('Files/all')", written, read], "4")
    assert ours[read]["found"] == ours[written]["found"] == spark.python(RUNNER, cases=[read])[read]["found"]


def test_a_write_may_read_its_own_folder_and_caches_follow(delta_lake):
    with serve(delta_lake) as server:
        program = """
            spark.range(3).write.parquet("Files/n")
            kept = spark.read.parquet("Files/n").cache()
            spark.sql("CREATE TEMPORARY VIEW v USING parquet OPTIONS (path 'Files/n')")
            spark.sql("CACHE TABLE v")
            def sums():
                return [frame.groupBy().sum("id").first()[0] for frame in (kept, spark.table("v"), spark.read.parquet("Files/n"))]
            assert sums() == [3] * 3
            spark.read.parquet("Files/n").selectExpr("id * 10 AS id").write.mode("overwrite").parquet("Files/n")
            assert sums() == [30] * 3, sums()
            kept.write.mode("append").parquet("Files/n")
            assert sums() == [60] * 3, sums()
        """
        run_client(program, server.url)


def test_delta_takes_compression_and_a_limit_of_rows(delta_lake):
    with serve(delta_lake) as server:
        program = """
            rows = spark.range(5).selectExpr("id", "id > 3 AS late")
            rows.write.options(compression="gzip", maxRecordsPerFile=3).partitionBy("late").saveAsTable("t")
            spark.conf.set("spark.sql.files.maxRecordsPerFile", 2)
            rows.write.saveAsTable("u")
            rows.write.options(compression="zstd", replaceWhere="id < 9").mode("overwrite").saveAsTable("u")
            assert spark.table("t").collect() and spark.table("u").count() == 5
        """
        run_client(program, server.url)

    def stored(pattern):
        footers = map(pq.read_metadata, delta_lake.path.glob(pattern))
        return sorted((footer.num_rows, footer.row_group(0).column(0).compression) for footer in footers)

    assert stored("Tables/t/*/*.c000.gz.parquet") == [(1, "GZIP"), (1, "GZIP"), (3, "GZIP")]
    assert stored("Tables/u/*.c000.zstd.parquet") == [(1, "ZSTD"), (2, "ZSTD"), (2, "ZSTD")]


def test_many_rows_keep_their_order_in_one_file(delta_lake):
    rows = "SELECT id, if(id = 125000, -0.0D, 0.0D) AS zero FROM range(130000)"
    delta_lake.sql(
        f"INSERT OVERWRITE DIRECTORY 'Files/a' USING parquet {rows}",
        "INSERT OVERWRITE DIRECTORY 'Files/b' USING parquet SELECT * FROM parquet.`Files/a`",
        "INSERT OVERWRITE DIRECTORY 'Files/c' USING csv SELECT id FROM parquet.`Files/b` ORDER BY id DESC",
        conf={"spark.sandur.threads": 4},
    )
    (parquet,) = delta_lake.path.glob("Files/b/part-*")
    ids, zeros = pq.read_table(parquet).to_pydict().values()
    assert ids == list(range(130000))
    assert [number for number, zero in enumerate(zeros) if str(zero) != "0.0"] == [125000]
    (csv,) = delta_lake.path.glob("Files/c/part-*")
    assert list(map(int, csv.read_text().split())) == ids[::-1]


def test_many_partitions_fit_the_memory_limit(delta_lake, long):
    lake = delta_lake
    rows, folders = (1_000_000, 2000) if long else (20_000, 50)
    query = f"SELECT id, repeat(string(id), 50) AS text, id % {folders} AS k FROM range({rows})"
    script = f"""
        CREATE TABLE c USING csv PARTITIONED BY (k) AS {query};
        CREATE TABLE p (id bigint, text string, k int) USING parquet PARTITIONED BY (k) LOCATION 'Files/p';
        INSERT INTO p {query};
        INSERT OVERWRITE DIRECTORY 'Files/one' USING parquet TABLE p;
        SELECT count(*), sum(id), count(DISTINCT k) FROM c
        UNION SELECT count(*), sum(id), count(DISTINCT k) FROM parquet.`Files/one`"""
    conf = {"spark.sandur.memoryLimit": "150MB", "spark.sandur.threads": 2}
    lines, errors, peak = measured(lake.command("sql", "--format=csv", "-e", script, conf=conf), lake.env)
    assert lines[1:] == [f"{rows},{rows * (rows - 1) // 2},{folders}"], errors
    assert len(list(lake.path.glob("Files/p/*/*"))) == len(list(lake.path.glob("Tables/c/*/*"))) == folders
    assert peak < 450
