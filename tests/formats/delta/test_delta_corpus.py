"""Delta tables that other engines wrote give the answers recorded for them."""

import pytest

from support import fingerprint
from support.corpus import tables_of, wrong_answers


@pytest.mark.sanitized
def test_every_check_passes_and_reading_writes_nothing(corpus, lake):
    tables = tables_of(corpus, "delta")
    before = fingerprint(corpus / "delta")
    assert len(tables) >= 22
    assert wrong_answers(lake, corpus, tables) == []
    assert fingerprint(corpus / "delta") == before


def test_a_version_that_was_cleaned_out_of_the_log_is_refused(corpus, lake):
    message = lake.fails(f"SELECT * FROM delta.`{corpus}/delta/checkpoint_log_cleaned` VERSION AS OF 1")
    assert "oldest that can be read is 3" in message
