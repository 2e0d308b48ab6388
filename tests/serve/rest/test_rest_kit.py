"""Iceberg's own REST compatibility kit."""

from judges.rest import run_compatibility_kit
from support.connect import serve

# The refusals that docs/rest-catalog.md gives reasons for. A test of the kit may fail only on one of these.
REFUSALS = {
    "rename": "does not support endpoint: POST /v1/{prefix}/tables/rename",
    "register": "does not support endpoint: POST /v1/{prefix}/namespaces/{namespace}/register",
    "changed namespace properties": "endpoint: POST /v1/{prefix}/namespaces/{namespace}/properties",
    "new namespace properties": "is only a folder, and cannot keep",
    "location": "In a directory catalog, ",
    "slash": "cannot name a namespace or a table",
    "overtaken replace": "sequence number 2 is taken",
}


def test_the_kit_fails_only_on_documented_refusals(lake, spark, tmp_path):
    with serve(lake) as server:
        failures = run_compatibility_kit(spark, server.rest, tmp_path / "reports")
    unexplained = {
        test: failure.partition("\n\tat ")[0]
        for test, failure in failures.items()
        if failure and not any(refusal in failure for refusal in REFUSALS.values())
    }
    assert unexplained == {}
    assert sum(failure is None for failure in failures.values()) >= 65
