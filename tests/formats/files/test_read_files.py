"""spark.read, and views of plain files, judged by Spark."""

import bz2
import gzip
import json
from random import Random

import pytest

from judges.file_reads import Read, csv, json_file, random_csv, random_json
from support import assert_same_rows
from support.connect import run_client, serve
from support.imports import save

RAGGED = "a,b\n1,2\n3\n4,5,6\nx,7\n"
BROKEN = '{"a": 1, "b": 2}\n{"a": \n{"a": "x", "b": 3}\n'
PRETTY = json.dumps([{"a": 1, "s": {"t": "}"}}, {"a": 2}], indent=2)
ARCHIVED = {"1.parquet": {"id": [1]}, "archive/2.parquet": {"id": [2]}}
DAYS = {"day=1/a.csv": "1,x\n", "day=2/a.csv": "2,y\n", "day=2/b.txt": "3,z\n", "day=2/_hidden": "4,w\n"}
LATE = {"1.parquet": {"id": [1]}, "2.parquet": {"id": [2], "late": ["x"]}}
LINES = "\ufeffa,b\r\n\n c\r氷||\n\n"
WITHOUT_FOLDER = ".selectExpr(\"regexp_replace(path, '/.*/', '/') AS path\", 'length', 'content', 'day')"


def text(content, schema=None, **options):
    return Read("text", {"in.txt": content, "empty": ""}, options, schema)


AS_SPARK = {
    "thousands in a decimal": csv('"1,234.50"\n', "a decimal(10,2)"),
    "an empty string in one column": csv('1\n""\n3\n'),
    "a space in the header": csv("a, b\n1,2\n", header=True),
    "an empty end of the header": csv("a,b,\n1,2,\n", header=True),
    "an empty string beside a word for null": csv('"",NA,\n', nullValue="NA"),
    "a backslash before a quote": csv('"5\\" disk","a\\\\b",c\\d\n'),
    "a quote without its end": csv('1,"a,b\n2,"c"\n3,"d"e,f\n'),
    "short and long rows": csv(RAGGED, header=True, inferSchema=True),
    "corrupt records": csv(RAGGED, "a int, b int, _corrupt_record string", header=True),
    "dropped records": csv(RAGGED, "a int, b int", header=True, mode="DROPMALFORMED"),
    "dropped by one column": csv(RAGGED, "a int, b int", ".select('b')", header=True, mode="DROPMALFORMED"),
    "comments": csv("# made by tool, v1\na,b\n#1,2\n3,4\n", header=True, comment="#"),
    "a locale": csv("1.234,5;5,25\n", "a decimal(9,2), b decimal(9,2)", sep=";", locale="de-DE"),
    "spaces": csv('1, "a,b" , c \n', ignoreLeadingWhiteSpace=True, ignoreTrailingWhiteSpace=True),
    "patterns": csv(
        "31.01.2024,1/2/2024 9:00\n",
        inferSchema=True,
        dateFormat="dd.MM.yyyy",
        timestampFormat="d/M/yyyy H:mm",
    ),
    "full-width digits": csv("\uff11\uff12\n", inferSchema=True),
    "nanoseconds": csv("2024-01-31 09:00:00.123456789\n", inferSchema=True),
    "an encoding": csv("é,ü\r\n".encode("latin-1"), encoding="ISO-8859-1"),
    "lines that end in CR": csv("\ufeffa,b\r1,2\r", header=True),
    "another line end": csv("1,2|3,4|", lineSep="|"),
    "no quotes": csv('"a,b"\n', quote=""),
    "a header alone": csv("a,b\n", header=True, inferSchema=True),
    "an empty file": csv(""),
    "gzip": Read("csv", {"a.csv.gz": gzip.compress(b"1,2\n", mtime=0), "b.csv": ""}, {}),
    "a schema over other headers": Read("csv", {"1": "a\n1\n", "2": "b\n2\n"}, {"header": True}, "n int"),
    "a long nested number": json_file('{"o":{"id":123456789012345678901234567}}'),
    "nested fields that differ": Read(
        "json", {"day=1/a.json": '{"s": {"x": 1}}', "day=2/a.json": '{"s": {"x": 0.5, "y": "b"}}'}, {}
    ),
    "corrupt JSON": json_file(BROKEN),
    "JSON that does not fit": json_file(BROKEN, "a int, B int, b2 string, _corrupt_record string"),
    "dropped JSON": json_file(BROKEN, "a int, b int", mode="DROPMALFORMED"),
    "a line of comment": json_file('// note\n{"a": 1}', allowComments=True),
    "an empty array": json_file("[]"),
    "a number in quotes": json_file('{"a": "1"}', "a int"),
    "JSON of many lines": json_file(PRETTY, multiLine=True),
    "a plain subfolder": Read("parquet", ARCHIVED, {}),
    "a plain subfolder of CSV": Read("csv", {"a.csv": "1\n", "old/b.csv": "2\n"}, {}),
    "a plain subfolder of JSON": Read("json", {"a.json": '{"a": 1}', "old/b.json": '{"b": 2}'}, {}),
    "recursiveFileLookup": Read("parquet", ARCHIVED | {"x=1/3": {"id": [3]}}, {"recursiveFileLookup": True}),
    "a file beside key=value folders": Read("csv", DAYS | {"top.csv": "0,t\n"}, {}),
    "a plain folder in a key=value one": Read("csv", {"day=1/x/a.csv": "1\n", "day=2/a.csv": "2\n"}, {}),
    "a key=value folder as the path": Read("csv", DAYS, {}, paths=("day=2",)),
    "basePath": Read("csv", DAYS, {"basePath": "{}"}, paths=("day=2", "day=1/a.csv")),
    "paths that overlap": Read("csv", DAYS, {"recursiveFileLookup": True}, paths=("", "day=2")),
    "paths that overlap in a basePath": Read("csv", DAYS, {"basePath": "{}"}, paths=("day=*", "day=2")),
    "a file named twice": Read("csv", DAYS, {}, paths=("day=1", "day=1/a.csv")),
    "a repeated key under a schema": json_file('{"a": 1, "a": 2}', "a int"),
    "wildcards": Read("csv", DAYS, {}, paths=("day=*/{a,c}.cs?",)),
    "pathGlobFilter": Read("csv", DAYS, {"pathGlobFilter": "*.txt"}),
    "modifiedBefore": Read("csv", DAYS, {"modifiedBefore": "2001-01-01T00:00:00"}, "a int"),
    "a filter on a folder": Read("csv", DAYS, {}, "day string, a int", then=".where('day > 1 or a = 9')"),
    "a folder named as a column": Read("csv", {"a=7/f": "a,b\n1,2\n"}, {"header": True}),
    "a folder of nulls": Read("json", {"a=__HIVE_DEFAULT_PARTITION__/f": '{"b": 1}'}, {}),
    "paths whose columns differ": Read("parquet", LATE, {}, paths=("2.parquet", "1.parquet")),
    "mergeSchema": Read("parquet", LATE, {"mergeSchema": True}),
    "lines": text(LINES),
    "a whole text": text(LINES, wholetext=True),
    "lines that end in CRLF": text(LINES, "line string", lineSep="\r\n"),
    "lines that end otherwise": text("a||||b\n||", lineSep="||"),
    "lines in folders": Read("text", DAYS | {"day=3/a.gz": gzip.compress(b"x\n", mtime=0)}, {}),
    "no lines": Read("text", DAYS, {"pathGlobFilter": "*.none"}, paths=("day=1",)),
    "bytes": Read("binaryFile", DAYS | {"day=3/a b": b"\xff\0", "day=3/empty": ""}, {}, then=WITHOUT_FOLDER),
    "options of other formats": Read("parquet", LATE, {"header": "yes", "mode": "append", "lineSep": ""}),
    "misspelt options": csv(RAGGED, headers=True, inferschma=True, mode="DROP", wholetext=True),
    "quote handling that finds nothing to do": csv('"a",b\n', unescapedQuoteHandling="RAISE_ERROR"),
}

# Spark fails on these too.
REFUSED = {
    "FAILFAST": (csv(RAGGED, "a int, b int", header=True, mode="FAILFAST"), "in.csv (Line: 3)"),
    "FAILFAST in JSON": (json_file(BROKEN, mode="FAILFAST"), "in.json (Line: 2)"),
    "a repeated key": (json_file('{"o": {"a": 1}}\n{"o": {"a": 1, "a": 2}}'), "key a twice"),
    "an unknown escape": (csv("1\x012\n", sep="\\x01"), "unknown escape"),
    "enforceSchema": (csv("a\n1\n", "b int", header=True, enforceSchema=False), "enforceSchema"),
    "subfolders alone": (Read("parquet", {"a/1.parquet": {"id": [1]}}, {}), "recursiveFileLookup"),
    "two kinds of folders": (Read("csv", DAYS | {"old/a.csv": "0\n"}, {}), "basePath"),
    "a wrong basePath": (Read("csv", DAYS, {"basePath": "{}/day=1"}, paths=("day=2",)), "basePath"),
    "two columns of text": (text("a", "a string, b string"), "one column"),
    "a missing file": (Read("csv", DAYS, {}, paths=("day=1", "day=3")), "day=3"),
}

# Each is read as Spark reads the second, or its error names the cause.
MANGLED_BY_SPARK = {
    "doubled quotes": (csv('"a ""b"", c","C:\\",""""\n'), csv('"a ""b"", c","C:\\",""""\n', escape='"')),
    "a quoted line break": (csv('1,"a\n\nb"\n2,c\n'), csv('1,"a\n\nb"\n2,c\n', multiLine=True)),
    "JSON of many lines": (json_file(PRETTY), json_file(PRETTY, multiLine=True)),
    "objects on one line": (json_file('{"a": 1}{"a": 2}'), json_file('{"a": 1}\n{"a": 2}')),
    "a decimal comma": (csv('"5,25"\n', "a decimal(9,2)"), "option locale"),
    "a decimal point": (csv("5.25\n", "a decimal(9,2)", locale="de-DE"), "option locale"),
    "a decimal comma in JSON": (json_file('{"a": "0,125"}', "a decimal(9,3)"), "option locale"),
    "keys that differ in case": (json_file('{"id": 1}\n{"ID": 2}'), "letter case"),
    "another encoding": (csv("é\n".encode("latin-1")), "option encoding"),
    "headers that differ": (Read("csv", {"1": "a,b\n1,2\n", "2": "b,a\n2,1\n"}, {"header": True}), "headers"),
    "a delimiter by its code": (csv("1\x012\n", sep="\\u0001"), csv("1\x012\n", sep="\x01")),
    "bzip2": (Read("csv", {"a.csv.bz2": bz2.compress(b"1,2\n")}, {}), "bzip2"),
    "gzip cut short": (Read("csv", {"a.csv.gz": gzip.compress(b"1,2\n" * 99)[:-9]}, {}), "cut short"),
}


@pytest.fixture(scope="module")
def server(module_lake):
    with serve(module_lake) as running:
        yield running


@pytest.fixture(scope="module")
def read(module_lake, module_recorded_spark, server):
    """The outcomes of some reads in Sandur, and of some in Spark."""
    folders = (module_lake.path / f"Files/{number}" for number in range(10**6))

    def both(ours, theirs=None):
        ours = list(ours)
        theirs = list(map(tuple, ours if theirs is None else theirs))
        path = save(module_lake, "reads.json", json.dumps([one.save(next(folders)) for one in ours]))
        code = f"""
            import json, judges.file_reads as f
            print(json.dumps(f.outcomes(spark, json.load(open({str(path)!r})))))
        """
        in_spark = "import judges.file_reads as f; result = f.outcomes_of_own_files(spark, reads)"
        return json.loads(run_client(code, server.url)), module_recorded_spark.python(in_spark, reads=theirs)

    return both


def assert_none(differences):
    __tracebackhide__ = True
    assert not differences, "\n".join(f"{case}\n  Sandur: {a}\n  Spark:  {b}" for case, a, b in differences)


@pytest.mark.sanitized
def test_files_are_read_as_spark_reads_them(read):
    outcomes = zip(AS_SPARK, *read(AS_SPARK.values()), strict=True)
    assert_none([(case, a, b) for case, a, b in outcomes if a != b or isinstance(a, str)])


@pytest.mark.sanitized
def test_what_spark_refuses_is_refused_in_its_terms(read):
    outcomes = zip(REFUSED.items(), *read(one for one, _ in REFUSED.values()), strict=True)
    assert_none(
        [(case, a, b) for (case, (_, cause)), a, b in outcomes if cause not in a or not isinstance(b, str)]
    )


@pytest.mark.sanitized
def test_what_spark_mangles_is_read_rightly_or_refused(read):
    cases = MANGLED_BY_SPARK.values()
    ours, theirs = read([one for one, _ in cases], [right for _, right in cases if isinstance(right, Read)])
    for (case, (_, right)), outcome in zip(MANGLED_BY_SPARK.items(), ours, strict=True):
        if isinstance(right, Read):
            assert outcome == theirs.pop(0), case
        else:
            assert right in outcome, case
            assert "--" not in outcome, case


def test_generated_files_and_options(read, random_seed):
    random = Random(random_seed)
    reads = [generate(random) for generate in (random_csv, random_json) for _ in range(20)]
    outcomes = list(zip(reads, *read(reads), strict=True))
    assert_none([(one, a, b) for one, a, b in outcomes if a != b and {type(a), type(b)} != {str}])
    assert sum(isinstance(a, list) for _, a, _ in outcomes) >= 25


def test_a_frame_and_a_view_keep_their_files(module_lake, module_spark, server):
    code = """
        import pathlib, pyarrow as pa, pyarrow.parquet as pq
        for kind, write in {
            "csv": lambda path: path.write_text("1"),
            "json": lambda path: path.write_text('{"a": 1}'),
            "parquet": lambda path: pq.write_table(pa.table({"a": [1]}), path),
        }.items():
            folder = pathlib.Path(ROOT, kind)
            folder.mkdir(parents=True)
            write(folder / "first")
            frame = spark.read.load(str(folder), kind)
            frame.schema
            spark.sql(f"CREATE OR REPLACE TEMP VIEW v USING {kind} OPTIONS (path '{folder}')")
            write(folder / "late")
            counts = [frame.count(), frame.union(frame).count(), spark.table("v").count()]
            spark.sql("REFRESH TABLE v")
            counts += [spark.sql("SELECT * FROM v").count(), spark.read.load(str(folder), kind).count()]
            assert counts == [1, 2, 1, 2, 2], (kind, counts)
    """
    module_spark.python(code.replace("ROOT", repr(str(module_lake.path / "Files/theirs"))))
    run_client(code.replace("ROOT", repr(str(module_lake.path / "Files/ours"))), server.url)


def test_refreshing_a_frames_view_lists_its_files_again(module_lake, module_spark, server):
    code = """
        import pathlib
        folder = pathlib.Path(ROOT)
        folder.mkdir(parents=True)
        (folder / "1").write_text("1")
        frame, other = spark.read.csv(ROOT), spark.read.csv(ROOT, "id int")
        frame.createOrReplaceTempView("landed")
        def counts(): return [each.count() for each in (spark.table("landed"), frame, other)]
        assert counts() == [1, 1, 1]
        (folder / "2").write_text("2")
        assert counts() == [1, 1, 1]
        spark.sql("REFRESH TABLE landed")
        assert counts() == [2, 2, 1]
        spark.sql("CACHE TABLE landed")
        (folder / "3").write_text("3")
        spark.catalog.refreshTable("landed")
        assert counts() == [3, 3, 1]
        spark.catalog.dropTempView("landed")
    """
    module_spark.python(code.replace("ROOT", repr(str(module_lake.path / "Files/refreshed_there"))))
    run_client(code.replace("ROOT", repr(str(module_lake.path / "Files/refreshed_here"))), server.url)


def test_a_session_forgets_the_lists_of_files_that_it_used_longest_ago(module_lake, server):
    for number in range(300):
        save(module_lake, f"Files/many/{number}", "1")
    code = """
        from pytest import raises
        old, used = (spark.read.csv("Files/many", "id int") for _ in range(2))
        assert old.count() == 300
        for _ in range(17):
            assert spark.read.csv(["Files/many"] * 100, "id int").columns == ["id"]
            assert used.count() == 300
        with raises(Exception, match="call spark.read again"): old.count()
    """
    run_client(code, server.url)


def test_sql_reads_files_as_spark_does(lake, spark):
    folder = lake.path / "in"
    Read("parquet", ARCHIVED, {}).save(folder / "p")
    Read("json", {"a.json": BROKEN, "old/b.json": '{"c": 1}'}, {}).save(folder / "j")
    Read("csv", {"a.csv": "# note\n" + RAGGED, "old/b.csv": "a,b\n8,9\n"}, {}).save(folder / "c")
    options = f"path '{folder}/c', header true, comment '#'"
    queries = [
        "SELECT * FROM parquet.`in/p`",
        "SELECT * FROM json.`in/j`",
        f"SELECT * FROM text.`{folder}/j`",
        f"SELECT * FROM binaryFile.`{folder}/c`",
        f"CREATE TEMP VIEW v (a int, b decimal(4,1)) USING csv OPTIONS ({options}, mode 'DROPMALFORMED')",
        "SELECT *, typeof(b) FROM v",
        f"CREATE TEMP VIEW w USING csv OPTIONS ({options}, inferSchema true, recursiveFileLookup true)",
        "SELECT * FROM w",
    ]
    for query, ours, theirs in zip(queries, lake.queries(queries), spark.queries(queries), strict=True):
        assert_same_rows(ours, theirs, query)
    save(lake, "in/d/a.csv", "n\n1\n")
    save(lake, "in/d/old/b.csv", "n\n2\n")
    assert lake.sql("SELECT * FROM csv.`in/d`") == [(1,)]


@pytest.mark.sanitized
def test_a_view_infers_types_as_an_import_does(lake):
    save(lake, "in.csv", "zip;price;sold\n01234;1.234,50;31.01.2024\n")
    view = "CREATE TEMP VIEW v USING csv OPTIONS (path 'in.csv', header true, inferSchema true, sep ';'{})"
    assert lake.sql(view.format(""), "SELECT * FROM v") == [("01234", 1234.5, "2024-01-31")]
    assert lake.sql(view.format(", types 'zip int'"), "SELECT zip FROM v") == [(1234,)]
    message = lake.fails(view.format(", types 'sold int'"))
    assert "the option dateFormat" in message
    assert "--" not in message
    save(lake, "in.csv", "count\n1.234\n")
    assert lake.sql(view.format(", locale 'de-DE'"), "SELECT int(count) FROM v") == [(1234,)]


def test_large_files_keep_their_order_and_their_records_across_pieces(lake):
    count = 60_000
    save(lake, "in.csv", "".join(f'{n},"a\n""{"氷" * (n % 7)}"\r\n' for n in range(count)))
    records = [{"_c0": n, "_c1": 'a\n"' + "氷" * (n % 7)} for n in range(count)]
    save(lake, "in.json", json.dumps(records, indent=1))
    save(lake, "in.jsonl", "\n".join(map(json.dumps, records)))
    for kind, path in [("csv", "in.csv"), ("json", "in.json"), ("json", "in.jsonl")]:
        view = f"CREATE TEMP VIEW v USING {kind} OPTIONS (path '{path}')"
        assert lake.sql(view, "SELECT int(_c0), _c1 FROM v") == [tuple(row.values()) for row in records]


@pytest.mark.sanitized
def test_a_filter_on_a_folder_opens_no_other(lake):
    save(lake, "in/day=1/a.csv", "1\n")
    save(lake, "in/day=2/a.csv", b"\xff\n")
    view = "CREATE TEMP VIEW v (a int) USING csv OPTIONS (path 'in')"
    assert lake.sql(view, "SELECT * FROM v WHERE day < 2") == [(1, 1)]
    assert "day=2" in lake.fails(view, "SELECT * FROM v")
