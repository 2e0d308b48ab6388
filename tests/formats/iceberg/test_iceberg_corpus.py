"""Iceberg tables and metadata that other engines wrote give the answers recorded for them."""

import pytest

from support import Failure, fingerprint
from support.corpus import tables_of, wrong_answers


@pytest.mark.sanitized
def test_every_check_passes_and_reading_writes_nothing(corpus, lake):
    tables = tables_of(corpus, "iceberg")
    before = fingerprint(corpus / "iceberg")
    assert len(tables) >= 28
    assert wrong_answers(lake, corpus, tables) == []
    assert fingerprint(corpus / "iceberg") == before
    assert lake.fingerprint() == {}


def test_a_snapshot_whose_files_are_gone_is_refused(corpus, lake):
    table = f"iceberg.`{corpus}/iceberg/spark_equality_deletes`"
    snapshots = lake.sql(f"SELECT snapshot_id FROM {table}.snapshots").column()
    outcomes = lake.attempt([f"SELECT * FROM {table} VERSION AS OF {snapshot}" for snapshot in snapshots])
    failures = [outcome.message for outcome in outcomes if isinstance(outcome, Failure)]
    assert failures
    assert all("spark_equality_deletes/" in message and "missing" in message for message in failures), (
        failures
    )


def test_valid_metadata_is_accepted(corpus, lake):
    files = sorted((corpus / "iceberg-metadata/valid").glob("*.json"))
    counts = lake.queries([f"SELECT count(*) FROM iceberg.`{file}`.snapshots" for file in files])
    assert len(files) >= 6
    assert [rows.scalar() for rows in counts] == [file.read_text().count('"manifest-list"') for file in files]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("UnsupportedVersion", "format version"),
        ("V1MissingSchemaType", "'type' is missing"),
        ("V2CurrentSchemaNotFound", "no schema with id"),
        ("V2MissingLastPartitionId", "'last-partition-id' is missing"),
        ("V2MissingPartitionSpecs", "'partition-specs' is missing"),
        ("V2MissingSchemas", "'schemas' is missing"),
        ("V2MissingSortOrder", "'sort-orders' is missing"),
    ],
)
def test_invalid_metadata_is_refused(corpus, lake, name, cause):
    file = corpus / f"iceberg-metadata/invalid/TableMetadata{name}.json"
    message = lake.fails(f"SELECT count(*) FROM iceberg.`{file}`.snapshots")
    assert file.name in message
    assert cause in message
