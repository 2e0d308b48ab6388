"""docs/sql.md says what the code does."""

import re
import runpy

from support import ROOT
from support.lake import BINARY

DOC = (ROOT / "docs/sql.md").read_text()


def test_the_list_of_functions_is_current():
    tool = runpy.run_path(str(ROOT / "tools/sql_doc.py"))
    assert tool["updated_doc"](BINARY) == DOC, "run tools/sql_doc.py"


def test_the_examples_give_what_the_doc_says(lake):
    examples = re.findall(r"^SELECT (.*); +-- (.*)$", DOC, re.MULTILINE)
    results = lake.queries([f"SELECT nvl(string({expression}), 'NULL')" for expression, _ in examples])
    assert examples
    assert [
        (expression, rows.scalar()) for (expression, _), rows in zip(examples, results, strict=True)
    ] == examples
