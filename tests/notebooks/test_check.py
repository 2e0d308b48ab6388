"""`sandur check` names what needs Spark, and nothing else."""

import re
from pathlib import Path

from support import ROOT
from support.connect import client_environment
from support.runs import write_notebook

# Each cell, with the line and the start of each finding.
CELLS = [
    ("open('ran', 'w')\nfrom pyspark.sql import functions as F\n!ls\n%pip install x", []),
    (("markdown", "import pyspark.ml"), []),
    ("\nfrom pyspark.ml.feature import Binarizer as B", [(2, "MLlib: pyspark.ml.feature.Binarizer")]),
    ("# import pyspark.ml\nprint('sc._jvm')\nB().transform(df)", [(3, "MLlib")]),
    ("import synapse.ml.core\nimport sempy.fabric as fabric", [(1, "SynapseML"), (2, "Semantic Link")]),
    ("%%spark\nval x = 1", [(1, "a cell in Scala")]),
    ("%%sparkr\nx <- 1", [(1, "a cell in R")]),
    (
        "%%pyspark\nsc._jsc.hadoopConfiguration().get('a')\nspark._jvm.java.lang.System",
        [(3, "the JVM: _jvm")],
    ),
    ("pairs = sc.parallelize([1]).map(str)\npairs.toDF().rdd.isEmpty()\npairs.collect().sort()", []),
    (
        "(pairs.filter(bool)\n  .pipe('cat'))\nsc.sequenceFile('x')",
        [(2, "general RDDs: rdd.pipe"), (3, "general RDDs")],
    ),
    (
        "spark.udf.register('mine', len)\nspark.sql('SELECT mine(a), upper(b) FROM range(3) t(a) WHERE a IN (1)')",
        [],
    ),
    (
        "%%sql\nSELECT 1;\n-- two\nSELECT java_method('a', 'b');\nADD JAR x;\nSELECT\nTOP 3 a FROM t",
        [(4, "the function java_method"), (5, "SQL: ADD JAR is not supported"), (7, "SQL: Syntax error")],
    ),
    ("spark.sql(f'SELECT {a} FROM {t} {clause} {more} {most}')\nspark.sql('SELECT {} FROM t'.format(1))", []),
    ("query = f'SELECT reflect({a}) FROM {t}'\nspark.sql(query)", [(2, "the function reflect")]),
    ("F.col('a').desc(), F.countDistinct('a')\nF.java_method('a')", [(2, "the function java_method")]),
    (
        "from pyspark.sql.functions import *\nprint(sum('a'), own(1))\nreflect('a')",
        [(3, "the function reflect")],
    ),
    ("df.where('a > 1').selectExpr('a AS b', 'reflect(b)')", [(1, "the function reflect")]),
    (
        "spark.read.option('a', '{}'.format('b')).format('csv').load('x').write.format('jdbc')",
        [(1, "the format jdbc")],
    ),
    (
        "s = spark.readStream.table('t')\ns.join(df).groupBy('a').count().writeStream.format('delta').start()",
        [],
    ),
    (
        "s.join(s.alias('b'))\ns.writeStream.foreach(print)",
        [(1, "a join of two streams")],
    ),
    ("class Own(DataSource):\n  def name(cls): return 'ice'\nspark.read.format('ice').load()", []),
    (
        "spark.conf.set('spark.sql.shuffle.partitions', 8)\nspark.conf.set('spark.sql.charAsVarchar', True)",
        [(2, "the setting")],
    ),
    ('%%configure\n{"conf": {"spark.jars.packages": "a:b:1"}}', [(1, "a library in the JVM")]),
    ("%run other", [(1, "MLlib: pyspark.mllib (in other, cell 2)")]),
    ("%run absent", [(1, "not checked: no notebook absent")]),
    ("x = 1\ndef (", [(2, "not checked as Python")]),
]


def test_findings_are_listed_by_cell_and_line(delta_lake):
    lake = delta_lake
    lake.conf.clear()
    write_notebook(lake.path / "main.ipynb", *(cell for cell, _ in CELLS))
    write_notebook(lake.path / "other.ipynb", "%run main", "import pyspark.mllib")
    before = lake.fingerprint()
    lake.env.update(client_environment())

    done = lake.run("check", "main.ipynb", status=1)

    found = re.findall(r"main.ipynb: cell (\d+), line (\d+): (.*)", done.stdout)
    expected = [
        (str(cell), str(line), text) for cell, (_, texts) in enumerate(CELLS, 1) for line, text in texts
    ]
    assert [place[:2] for place in found] == [place[:2] for place in expected], done.stdout
    assert [
        (*ours[:2], ours[2][: len(wanted[2])]) for ours, wanted in zip(found, expected, strict=True)
    ] == expected
    assert lake.fingerprint() == before


def test_notebooks_that_run_have_no_findings(delta_lake):
    delta_lake.conf.clear()
    folders = [Path(__file__).with_name("workspace"), ROOT / "examples"]
    done = delta_lake.run("check", *folders, ROOT / "examples/delta.sql", "absent.py", status=2)
    assert done.stdout == ""
    assert "cannot read absent.py" in done.stderr
    assert re.search(r"found in (\d+) of \1 notebooks", done.stderr)
