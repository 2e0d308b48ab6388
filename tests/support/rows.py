"""Rows in one form, whichever engine gave them.

A row is a tuple of values as `sandur sql --format jsonl` writes them, which is how Spark's to_json does:
numbers, booleans, None, lists and dicts; dates, times, UUIDs and NaN as text; binary as base64.
"""

import base64
import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from ctypes import c_float
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

Row = tuple[Any, ...]


class Rows(list[Row]):
    """A list of tuples. Sandur's have column names unless there is no row; only Spark's have types."""

    def __init__(self, rows: Iterable[Row] = (), columns: Sequence[str] = (), types: Sequence[str] = ()):
        super().__init__(rows)
        self.columns = list(columns)
        self.types = list(types)

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self]

    def column(self, key: str | int = 0) -> list[Any]:
        return [row[self.columns.index(key) if isinstance(key, str) else key] for row in self]

    def scalar(self) -> Any:
        ((value,),) = self
        return value


@dataclass(frozen=True)
class Failure:
    """Stands for the rows of a statement that failed."""

    message: str


def number(text: str) -> float | Decimal:
    """A float, unless that would lose digits."""
    value = float(text)
    return value if Decimal(repr(value)) == Decimal(text) else Decimal(text)


def shortest_float32(value: float) -> float:
    """The double that is spelled as this 32-bit float is."""
    for digits in range(1, 10):
        short = float(f"{value:.{digits}g}")
        if c_float(short).value == value:
            return short
    return value


def plain(value: Any) -> Any:
    """A Python value that is not nested, in the form of this module."""
    match value:
        case float() if not math.isfinite(value):
            return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case Decimal():
            return int(value) if value.as_tuple().exponent == 0 else number(str(value))
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
        case datetime() if value.tzinfo:
            return plain(value.astimezone(UTC).replace(tzinfo=None)) + "Z"
        case datetime() | time():
            return value.isoformat(timespec="microseconds" if value.microsecond % 1000 else "milliseconds")
        case date() | UUID():
            return str(value)
    return value


def plain_map(items: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    return {str(key).lower() if isinstance(key, bool) else str(key): value for key, value in items}


def plain_struct(items: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in items if value is not None}


_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}(\d{3})?(Z|[+-]\d\d:\d\d)?")


def _comparable(value: Any) -> Hashable:
    value = plain(value)
    match value:
        case bool():
            return ("boolean", value)
        case float():
            return Decimal(repr(value))
        case str() if _MOMENT.fullmatch(value):
            return str(plain(datetime.fromisoformat(value)))
        case list() | tuple():
            return tuple(_comparable(item) for item in value)
        case dict():
            return frozenset((key, _comparable(item)) for key, item in plain_map(value.items()).items())
    result: Hashable = value
    return result


def same_rows(actual: Iterable[Row], expected: Iterable[Row], *, ordered: bool = False) -> bool:
    """Compares by position, as multisets unless `ordered`. Dates, decimals and bytes may be Python's."""
    left, right = [_comparable(row) for row in actual], [_comparable(row) for row in expected]
    return left == right if ordered else Counter(left) == Counter(right)


def assert_same_rows(
    actual: Sequence[Row], expected: Sequence[Row], context: object = "", *, ordered: bool = False
) -> None:
    """As same_rows, and says which rows differ."""
    __tracebackhide__ = True
    if same_rows(actual, expected, ordered=ordered):
        return
    raise AssertionError(
        f"{context}\n{len(actual)} rows, expected {len(expected)}{' in order' if ordered else ''}\n"
        f"unexpected: {_surplus(actual, expected)[:10]}\nmissing:    {_surplus(expected, actual)[:10]}"
    )


def _surplus(rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    by_key = {_comparable(row): row for row in rows}
    counts = Counter(map(_comparable, rows)) - Counter(map(_comparable, others))
    return [by_key[key] for key in counts.elements()]
