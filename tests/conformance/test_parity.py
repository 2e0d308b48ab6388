"""The parity tests of PySpark 4.1.1's Connect client. The lists in parity/ name each that is left out or fails."""

import fnmatch

import pytest

from .parity_list import listed_patterns
from .run_parity import run, share_of, tally

# The modules of the short form.
QUICK = (
    "catalog column conf creation dataframe errors functions repartition sql subquery tvf types unified_udf"
)


@pytest.fixture(scope="module")
def results(long):
    return list(run(["*"] if long else QUICK.split()))


def test_each_test_passes_or_is_listed(results):
    print(tally(results))
    changes = [str(each) for each in results if each.is_news]
    assert not changes, "\n".join(changes[:40])


def test_nine_in_ten_pass(results):
    assert share_of(results) >= 0.9


@pytest.mark.long
def test_the_lists_name_only_tests_that_exist(results):
    names = [each.name for each in results]
    assert [pattern for pattern in listed_patterns() if not fnmatch.filter(names, pattern)] == []
