"""src/base/error_classes.cc, held to the source that uses it and to the lists in Spark's and Delta's jars."""

import json
import re
import zipfile

import pytest

from support.lake import ROOT


def read_json(folder, jar, name):
    with zipfile.ZipFile(next((ROOT / ".deps" / folder).glob(jar))) as archive:
        return json.loads(archive.read(name))


@pytest.fixture(scope="module")
def theirs():
    delta = read_json("spark4-jars", "delta-spark*.jar", "error/delta-error-classes.json")
    return delta | read_json(
        "spark4/pyspark/jars", "spark-common-utils_2*.jar", "error/error-conditions.json"
    )


@pytest.fixture(scope="module")
def used():
    texts = (path.read_text() for path in (ROOT / "src").rglob("*.cc"))
    return {name for text in texts for name in re.findall(r'"([\w.]+)"_class', text)}


def test_the_table_has_the_classes_in_use_with_sparks_states(theirs, used):
    table = dict(re.findall(r'\{"(\w+)",\s+"(\w*)"', (ROOT / "src/base/error_classes.cc").read_text()))
    assert {name.partition(".")[0] for name in used} <= table.keys()
    del table["PYTHON_EXCEPTION"]  # which Spark has only after 4.1
    assert table == {name: theirs[name].get("sqlState", "") for name in table}


def test_each_subclass_is_sparks(theirs, used):
    pairs = [name.split(".") for name in used if "." in name]
    assert [pair for pair in pairs if pair[1] not in theirs[pair[0]].get("subClass", ())] == []
