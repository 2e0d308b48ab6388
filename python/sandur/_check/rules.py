"""What needs Spark or Fabric, by the names that a notebook has for it."""

MODULES = {
    "pyspark.ml": "MLlib",
    "pyspark.mllib": "MLlib",
    "mlflow.spark": "MLlib",
    "xgboost.spark": "MLlib",
    "synapse.ml": "SynapseML",
    "mmlspark": "SynapseML",
    "pyspark.streaming": "DStreams",
    "graphframes": "a library in the JVM",
    "sparknlp": "a library in the JVM",
    "pydeequ": "a library in the JVM",
    "sedona": "a library in the JVM",
    "py4j.java_gateway": "the JVM",
    "com.microsoft": "a connector that only Fabric has",
    "sempy": "Semantic Link, which only Fabric has",
    "sempy_labs": "Semantic Link, which only Fabric has",
}

LANGUAGES = {"scala": "Scala", "r": "R", "csharp": "C#", "tsql": "T-SQL"}

# Attributes of any object.
_JVM = "_jvm _gateway _jdf _jc _jrdd _jsparkSession _jwrapped _jdt registerJavaFunction registerJavaUDAF"
ATTRIBUTES = {
    **dict.fromkeys(_JVM.split(), "the JVM"),
    "synapsesql": "a connector that only Fabric has",
}
# The calls on sc._jsc that have an answer without a JVM.
ON_JAVA_CONTEXT = {"hadoopConfiguration", "sc"}

# By the attribute that leads to a reader or a writer.
FORMATS = {
    "read": {"delta", "iceberg", "parquet", "csv", "json", "text", "binaryfile"},
    "write": {"delta", "iceberg", "parquet", "csv", "json", "text"},
    "readStream": {"delta", "iceberg", "parquet", "csv", "json", "text", "binaryfile", "rate"},
    "writeStream": {"delta", "iceberg", "parquet", "csv", "json", "text", "memory", "console", "noop"},
}
FORMAT_METHODS = {"parquet", "csv", "json", "text", "orc", "xml", "jdbc"}

STREAM_STEPS = {"applyInPandas", "distinct", "limit"}
STREAM_OPTIONS = {
    "cleansource",
    "maxfileage",
    "filenameonly",
    "schematrackinglocation",
    "excluderegex",
    "witheventtimeorder",
}

# Names in pyspark.sql.functions that are no functions of SQL, or that SQL spells otherwise.
_PYTHON_ONLY = """
    asc asc_nulls_first asc_nulls_last desc desc_nulls_first desc_nulls_last col column lit expr broadcast
    call_function call_udf udf udtf pandas_udf approxcountdistinct countdistinct count_distinct sumdistinct
    sum_distinct bitwisenot bitwise_not create_map negate product todegrees toradians timestamp_add timestamp_diff
    listagg_distinct string_agg_distinct years months days hours bucket pandasudftype userdefinedfunction
"""
PYTHON_ONLY = set(_PYTHON_ONLY.split())
TABLE_FUNCTIONS = {"range", "table_changes", "table_changes_by_path"}
