"""The examples that Spark prints for its own functions, run on both engines.

To run some functions only, and see what is refused:

    SANDUR_FUNCTIONS="hash from_json" pytest --long tests/dialect/test_function_examples.py -s
"""

import os
import re
from pathlib import Path

import pytest

from support import Failure, same_rows
from support.known import assert_only_known_failures

pytestmark = pytest.mark.sanitized

UNSUPPORTED = Path(__file__).with_name("unsupported_functions.txt")

# Two runs of Spark itself differ on these, so only the types and the number of rows are compared.
VARYING = re.compile(
    r"\b(rand|randn|random|uuid|now|curdate|unix_timestamp)\(\)|shuffle|current_(date|timestamp|catalog)"
    r"|randstr\(\d+\)|current_time|mode\(col, false\)|localtimestamp|aes_encrypt\([^,]*,[^,]*(, 'GCM'|, 'CBC', 'DEFAULT')?\)"
)
UNORDERED = re.compile(r"collect_set")
# Which of the items with one count are kept, and their order, depend on a hash table of Spark's.
TIED = re.compile(r"approx_top_k")

FETCH = """
    names = wanted or rows(spark.sql("SHOW SYSTEM FUNCTIONS")).column()
    run = spark._jsparkSession.sql
    result = {name: run(f"DESCRIBE FUNCTION EXTENDED '{name}'").collect()[-1].getString(0) for name in names}
"""

# For each query: the text that was run, its rows, and the query's types; or None if Spark fails on it.
# PySpark cannot collect every interval, so both engines cast those to string. Variants are compared as JSON.
ANSWER = """
    def answer(query):
        frame = spark.sql(query)
        types = [field.dataType().catalogString() for field in frame._jdf.schema().fields()]
        if any("interval" in kind or kind == "variant" for kind in types):
            names = [f"c{i}" for i in range(len(types))]
            shown = [
                f"string({name})" if "interval" in kind else f"to_json({name})" if kind == "variant" else name
                for name, kind in zip(names, types)
            ]
            query = f"SELECT {', '.join(shown)} FROM ({query}) AS example({', '.join(names)})"
            frame = spark.sql(query)
        return query, list(rows(frame)), types

    result = {}
    for query in queries:
        try:
            result[query] = answer(query)
        except Exception:
            result[query] = None
"""


def example_queries(description):
    """Those that change a setting are left out, so that both engines run the rest with their defaults."""
    examples = re.findall(r"^\s*> (.*?);[ ]*$", description, re.MULTILINE | re.DOTALL)
    return [query for query in examples if not query.upper().startswith("SET ")]


def agrees(query, ours, types, answer):
    _, expected, expected_types = answer
    if types != expected_types:
        return False
    if VARYING.search(query):
        return len(ours) == len(expected)
    if UNORDERED.search(query):
        return sorted(ours.scalar()) == sorted(expected[0][0])
    if TIED.search(query):
        return [count for _, count in ours.scalar()] == [count for _, count in expected[0][0]]
    return same_rows(ours, expected)


@pytest.mark.long
def test_no_example_gives_another_answer(lake, recorded_spark):
    wanted = os.environ.get("SANDUR_FUNCTIONS", "").split()
    recorded_spark.configure({"spark.sql.geospatial.enabled": "true"})
    examples = {
        name: example_queries(text) for name, text in recorded_spark.python(FETCH, wanted=wanted).items()
    }
    queries = list(dict.fromkeys(query for listed in examples.values() for query in listed))
    theirs = recorded_spark.python(ANSWER, queries=queries)
    texts = [theirs[query][0] if theirs[query] else query for query in queries]
    ours = dict(zip(queries, lake.attempt(texts), strict=True))
    answered = [query for query in queries if not isinstance(ours[query], Failure)]
    described = lake.queries([f"DESCRIBE QUERY {query}" for query in answered]) if answered else []
    types = {query: columns.column(1) for query, columns in zip(answered, described, strict=True)}

    refused, wrong = set(), set()
    for query in queries:
        if query in types:
            if theirs[query] is None or not agrees(query, ours[query], types[query], theirs[query]):
                wrong.add(query)
        elif "not supported" in ours[query].message:
            refused.add(query)
        elif theirs[query] is not None:
            wrong.add(query)

    unsupported = [name for name, listed in examples.items() if (refused | wrong) & set(listed)]
    untried = [name for name, listed in examples.items() if not listed]
    supported = len(examples) - len(unsupported) - len(untried)
    print(f"\n{supported} of {len(examples)} functions give Spark's answer to every example")
    print("Without examples:", *untried)
    print("The others:", *unsupported)
    if wanted:
        print(*(f"{query}\n  {ours[query].message}" for query in sorted(refused)), sep="")
    assert not wrong, "\n\n".join(
        f"{query}\nSandur: {ours[query]} {types.get(query, '')}\nSpark:  {theirs[query]}"
        for query in sorted(wrong)
    )
    if not wanted:
        assert supported
        reasons = {
            name: ours[query].message for name in examples for query in examples[name] if query in refused
        }
        assert_only_known_failures(reasons, UNSUPPORTED)
