"""Iceberg's own REST compatibility kit."""

from pathlib import Path

from judges.rest import run_compatibility_kit
from support.connect import serve
from support.known import assert_only_known_failures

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
    failed = {test: failure.partition("\n")[0] for test, failure in failures.items() if failure}
    assert_only_known_failures(failed, Path(__file__).with_name("failing_kit_tests.txt"))
    assert (len(failures), len(failures) - len(failed)) == (96, 65)  # as docs/rest-catalog.md says
