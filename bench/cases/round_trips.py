"""A query for one row of a table on MinIO, whose filter has to look into each of 200 manifests."""

import time
from collections.abc import Iterable

from ..case import Case, Run
from ..folders import scratch
from ..measure import Sample, sandur
from ..targets import AtMost

DELAY_SECONDS = 0.03
MANIFESTS = 200


def longest_chain(spans: Iterable[tuple[float, float]]) -> int:
    """The most requests of which each began after the one before it had ended."""
    length, reached = 0, float("-inf")
    for start, end in sorted(spans, key=lambda span: span[1]):
        if start >= reached:
            length, reached = length + 1, end
    return length


def run(bench: Run) -> None:
    from support.relay import Forward, Request, Response
    from support.stores import StoredLake

    lake = StoredLake("s3", scratch("round_trips"))
    lake.sql(
        "CREATE TABLE t (id bigint, name string) USING iceberg TBLPROPERTIES ('commit.manifest-merge.enabled' = 'false')",
        *(f"INSERT INTO t VALUES ({i}, 'row {i}')" for i in range(MANIFESTS)),
    )
    spans: list[tuple[float, float]] = []
    depths: list[int] = []

    def delay(_: Request, forward: Forward) -> Response:
        start = time.perf_counter()
        time.sleep(DELAY_SECONDS)
        response = forward()
        spans.append((start, time.perf_counter()))
        return response

    def query() -> Sample:
        spans.clear()
        text = "SELECT name FROM t WHERE id = 123"
        sample = sandur(lake.location, "sql", "--format=jsonl", "-e", text, env=lake.env)
        depths.append(longest_chain(spans))
        return sample

    with lake.relayed() as relay:
        relay.reset(delay)
        bench.agree("the row", "the script", '{"name":"row 123"}\n')
        bench.agree("the row", "sandur", bench.time("whole process", "sandur", query))
    bench.count("requests", "sandur", len(spans), "requests")
    bench.count("longest chain", "sandur", max(depths), "round trips")


CASE = Case(
    "A selective query on 200 manifests, with 30 ms added to each request", run, [AtMost("longest chain", 15)]
)
