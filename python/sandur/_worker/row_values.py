"""The values of a function that sees one row at a time, in each of Spark's three ways to convert them."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql.types import BinaryType, StringType

from .pandas_values import PandasValues
from .plain_values import IS_PYSPARK_3, array_of, values_of
from .slots import Slot
from .task import Task


class PickledValues:
    """Without useArrow."""

    def __init__(self, task: Task):
        self._task = task
        self._as_bytes = not IS_PYSPARK_3 and task.settings.flag("execution.pyspark.binaryAsBytes", True)

    def values(self, column: pa.Array, slot: Slot) -> list[Any]:
        return values_of(column, slot.type, self._as_bytes)

    def array(self, values: list[Any], slot: Slot) -> pa.Array:
        return array_of(values, slot.type, slot.kind)

    def arguments(self, table: pa.Table) -> Iterable[tuple[Any, ...]]:
        columns = list(itertools.starmap(self.values, self._task.arguments(table)))
        return zip(*columns, strict=True) if columns else itertools.repeat((), table.num_rows)


class CoercedValues(PickledValues):
    """With useArrow."""

    def array(self, values: list[Any], slot: Slot) -> pa.Array:
        flag = self._task.settings.flag
        is_udf = self._task.functions[0].role == "udf"
        options = {}
        if is_udf and flag("execution.pythonUDF.pandas.intToDecimalCoercionEnabled"):
            options["int_to_decimal_coercion_enabled"] = True
        conversion = importlib.import_module("pyspark.sql.conversion").LocalDataToArrowConversion
        values = list(map(conversion._create_converter(slot.type, **options), values))
        try:
            return pa.array(values, slot.kind)
        except pa.ArrowInvalid:
            if not is_udf:
                raise
        return pa.array(values).cast(slot.kind, safe=flag("execution.pandas.convertToArrowArraySafely", True))


class LegacyValues(PickledValues):
    """With useArrow in PySpark 3, which passes them through pandas, as a setting makes 4 do."""

    def values(self, column: pa.Array, slot: Slot) -> list[Any]:
        return list(PandasValues(self._task).series(column, slot, as_plain=True))

    def array(self, values: list[Any], slot: Slot) -> pa.Array:
        if self._task.functions[0].role == "udf" and isinstance(slot.type, StringType | BinaryType):
            make: Callable[[Any], Any] = str if isinstance(slot.type, StringType) else bytes
            values = [None if value is None else make(value) for value in values]
        return PandasValues(self._task).array(pd.Series(values, name=slot.name), slot)


def row_values_of(task: Task) -> PickledValues:
    function = task.functions[0]
    if function.values == "pickled":
        return PickledValues(task)
    legacy = task.settings.flag(f"legacy.execution.python{function.role.upper()}.pandas.conversion.enabled")
    return LegacyValues(task) if IS_PYSPARK_3 or legacy else CoercedValues(task)
