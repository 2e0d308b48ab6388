"""Spark 4.1.1's SQL tests. The lists in golden/ name each case that is left out or does not agree."""

import pytest

from support import ROOT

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


def test_the_manual_has_the_figures(replayed):
    """So errors' classes and columns' names, which are not listed by case, cannot get worse unseen."""
    agreed = [each for each in replayed if each.verdict == Verdict.AGREES]
    errors = [each for each in agreed if each.case.error_class]
    answers = [each for each in agreed if not each.case.fails]
    manual = (ROOT / "docs/conformance.md").read_text()
    for count, total in (
        (len(agreed), len(replayed)),
        (sum(not each.has_other_class for each in errors), len(errors)),
        (sum(not each.has_other_names for each in answers), len(answers)),
    ):
        assert f"| {count:,} | {total:,} | {count / total:.1%} |" in manual
