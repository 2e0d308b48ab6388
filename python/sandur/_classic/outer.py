"""Column.outer(). A DataFrame that names an outer column can only be analyzed as a part of another."""

from __future__ import annotations

import copy
from typing import Any

from pyspark.sql.connect.column import Column

from .steps import Step


def _outer(column: Any) -> Any:
    expression = copy.copy(column._expr)
    expression._is_outer = True
    return Column(expression)


def _holds_outer(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_outer, value))
    if isinstance(value, Column):
        value = vars(value)["_expr"]
    return hasattr(value, "_is_outer") or any(map(_holds_outer, getattr(value, "children", ())))


def is_correlated(step: Step) -> bool:
    unanalyzed = step.walk(lambda each: not each.is_analyzed)
    return any(_holds_outer(list(vars(each.own).values())) for each in unanalyzed)


if hasattr(Column, "outer"):  # PySpark 4
    Column.outer = _outer
