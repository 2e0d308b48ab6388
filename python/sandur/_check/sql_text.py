"""What Sandur's parser refuses in SQL, and the functions and settings that it lacks."""

from __future__ import annotations

import functools
import re
import tempfile
from collections.abc import Iterator

from .. import _core
from .._error import Error
from .rules import TABLE_FUNCTIONS

HOLE = "_unknown_"  # stands for a part that only a run would fill in

_CREATED_FUNCTION = re.compile(
    r"(?i)\bcreate\s+(?:or\s+replace\s+)?(?:temp\w*\s+)?function\s+(?:if\s+not\s+exists\s+)?(?:[\w`]+\.)*`?(\w+)"
)

Found = Iterator[tuple[int, str]]  # each with its line, from 1


def in_script(script: str, registered: set[str]) -> Found:
    """Adds to `registered` the functions that the script creates."""
    registered.update(name.lower() for name in _CREATED_FUNCTION.findall(script))
    script = re.sub(r"\$\{[^}\n]*\}", HOLE, script)
    try:
        statements = _core.split_statements(script)
    except Error as error:
        if HOLE not in script:
            yield 1, _finding(str(error))
        return
    end = 0
    for statement in statements:
        start = script.index(statement, end)
        end = start + len(statement)
        first = start + _core.token_spans(statement)[0][0]
        line = script.count("\n", 0, first) + 1
        calls, refusal, refused_line, is_syntax = _core.inspect_sql(script[first:end])
        if refusal and not (is_syntax and (HOLE in statement or _has_markers(statement))):
            yield line + max(refused_line - 1, 0), _finding(refusal)
        for *qualifier, name in calls:
            if not qualifier and name not in registered and name not in TABLE_FUNCTIONS and HOLE not in name:
                yield from ((line, text) for text in in_function(name))
        if setting := re.fullmatch(r"(?is)set\s+([\w.]+)\s*=(.*)", script[first:end]):
            yield from ((line, text) for text in in_setting(setting[1], setting[2].strip()))


def _finding(refusal: str) -> str:
    return "SQL: " + re.sub(r"^\[[\w.]+\] ", "", refusal)


def _has_markers(statement: str) -> bool:
    """Without its value, a parameter parses only where an expression may stand."""
    return any(
        statement[start:end] == "?" or (statement[start:end] == ":" and statement[start - 1] in " \n(,=")
        for start, end in _core.token_spans(statement)
    )


def in_function(name: str) -> Iterator[str]:
    if name.lower() not in _functions():
        yield f"the function {name}"


def in_setting(key: str, value: str) -> Iterator[str]:
    """Only those that say what a query means. A session opens nothing for them."""
    if key.startswith("spark.sql.") and "catalog" not in key.lower() and HOLE not in key + value:
        with tempfile.TemporaryDirectory() as empty:
            try:
                _core.Connection(empty, {key: value})
            except Error:
                yield f"the setting {key}={value}"


@functools.cache
def _functions() -> set[str]:
    return set(_core.function_names())
