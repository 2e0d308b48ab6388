"""Whether an outcome agrees with the one that Spark recorded."""

import re
from collections import Counter
from enum import StrEnum

from support.replay import Outcome

from .golden_files import Case


class Verdict(StrEnum):
    AGREES = "agrees"  # the same rows and types, or an error for an error
    REFUSES = "refuses"  # an error for Spark's rows
    ANSWERS = "answers"  # rows for Spark's error
    DIFFERS = "differs"  # other rows or types
    BREAKS = "breaks"  # a crash or an internal error, which no list excuses


_DESCRIBE = re.compile(r"DESC(RIBE)?\s", re.IGNORECASE)
_NAMES_ONLY = re.compile(r"SHOW\s+(TABLES|VIEWS)\b", re.IGNORECASE)
_QUOTED = re.compile(r"""'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|--.*""")
_ORDER = re.compile(
    r"\bORDER\s+BY\b(?P<keys>((?!\bORDER\s+BY\b|\|>).)*?)(\b(LIMIT|OFFSET)\b[^|]*)?$", re.I | re.S
)
_DIRECTION = re.compile(r"(\s+(ASC|DESC))?(\s+NULLS\s+(FIRST|LAST))?\s*$", re.IGNORECASE)


def verdict_on(case: Case, outcome: Outcome) -> Verdict:
    if outcome.internal:
        return Verdict.BREAKS
    if case.fails:
        return Verdict.AGREES if outcome.error else Verdict.ANSWERS
    if outcome.error:
        return Verdict.REFUSES
    return Verdict.AGREES if _same_types(case, outcome) and _same_rows(case, outcome) else Verdict.DIFFERS


def lines_of(case: Case, outcome: Outcome) -> list[str]:
    """As Spark's runner has them."""
    if _NAMES_ONLY.match(case.sql) and len(outcome.columns) > 1:
        return [row[1] for row in outcome.rows]
    if _DESCRIBE.match(case.sql) and len(outcome.columns) == 3:
        return [
            "\t".join(f"{cell:20}" for cell in (*row[:2], "" if row[2] == "NULL" else row[2]))
            for row in outcome.rows
        ]
    return outcome.lines


def _same_types(case: Case, outcome: Outcome) -> bool:
    """A recorded name may hold any character, so each is a wildcard. Spark cuts a long schema short."""
    if outcome.schema == case.schema:
        return True
    kinds = [re.escape(kind) for _, kind in outcome.columns]
    pattern = ",".join(f"(?>.*?:{kind}(?=,|>$))" for kind in kinds)
    return bool(re.fullmatch(f"struct<{pattern}>", case.schema, re.DOTALL))


def _same_rows(case: Case, outcome: Outcome) -> bool:
    lines = lines_of(case, outcome)
    if _text(lines) == case.output:
        return True
    keys = _sort_keys(case.sql)
    if keys is None and _text(sorted(lines, key=lambda line: line.encode("utf-16-be"))) == case.output:
        return True
    ours, theirs = ([line.rstrip() for line in text.split("\n")] for text in (_text(lines), case.output))
    if Counter(ours) != Counter(theirs):
        return False
    return keys is None or _only_ties_moved(keys, outcome, theirs)


def _text(lines: list[str]) -> str:
    return "\n".join(lines).rstrip(" \t\r\n")


def _sort_keys(sql: str) -> list[str] | None:
    """Those of the ORDER BY that ends the statement, with whatever is in parentheses left out."""
    sql, count = _QUOTED.sub("''", sql), 1
    while count:
        sql, count = re.subn(r"\([^()]*\)", "[]", sql)
    order = _ORDER.search(sql)
    return [_DIRECTION.sub("", key).strip().lower() for key in order["keys"].split(",")] if order else None


def _only_ties_moved(keys: list[str], outcome: Outcome, expected: list[str]) -> bool:
    names = [name.lower() for name, _ in outcome.columns]
    places = []
    for key in keys:
        name = key.rpartition(".")[2].strip("`")
        if not key.isdigit() and names.count(name) != 1:
            return False
        places.append(int(key) - 1 if key.isdigit() else names.index(name))
    theirs = ([*line.split("\t"), *[""] * len(names)] for line in expected)
    return [[row[i].rstrip() for i in places] for row in outcome.rows] == [
        [row[i].rstrip() for i in places] for row in theirs
    ]
