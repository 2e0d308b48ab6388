"""Spark 4.1.1's SQL tests. The lists in golden/ name each case that is left out or does not agree."""

import pytest

from .golden_files import file_names
from .listing import listed_cases
from .replay_golden import replay, tally
from .verdicts import Verdict


@pytest.fixture(scope="module")
def listed():
    return listed_cases()


@pytest.fixture(scope="module")
def replayed(listed):
    return [each for file in file_names() for each in replay(file, listed)]


def test_each_case_agrees_or_is_listed(replayed, listed):
    print(tally(replayed))
    changes = [
        f"Listed as: {listed.get(each.case.name, 'nothing')}\n{each}"
        for each in replayed
        if each.verdict != listed.get(each.case.name, Verdict.AGREES) or each.verdict == Verdict.BREAKS
    ]
    assert not changes, "\n".join(changes[:40])


def test_nearly_all_agree(replayed):
    assert sum(each.verdict == Verdict.AGREES for each in replayed) >= 0.97 * len(replayed)
