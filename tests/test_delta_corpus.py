"""Delta tables that other engines wrote give the answers recorded for them."""

import json

from support import Failure, fingerprint


def test_every_check_passes_and_reading_writes_nothing(corpus, lake):
    tables = [t for t in json.loads((corpus / "expected.json").read_text()) if t["format"] == "delta"]
    expected = {}
    for table in tables:
        for check in table["checks"]:
            version = "" if check["version"] is None else f" VERSION AS OF {check['version']}"
            expected[f"SELECT {check['select']} FROM delta.`{corpus / table['path']}`{version}"] = check[
                "value"
            ]
    before = fingerprint(corpus / "delta")

    outcomes = lake.attempt(list(expected))

    answers = [outcome if isinstance(outcome, Failure) else outcome.scalar() for outcome in outcomes]
    assert len(tables) >= 22
    assert [
        (*check, got) for check, got in zip(expected.items(), answers, strict=True) if got != check[1]
    ] == []
    assert fingerprint(corpus / "delta") == before


def test_a_version_that_was_cleaned_out_of_the_log_is_refused(corpus, lake):
    message = lake.fails(f"SELECT * FROM delta.`{corpus}/delta/checkpoint_log_cleaned` VERSION AS OF 1")
    assert "oldest that can be read is 3" in message
