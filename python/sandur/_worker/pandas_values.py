"""The series and frames of a pandas function, which PySpark's own converters make."""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql.pandas import serializers
from pyspark.sql.pandas import types as spark_types
from pyspark.sql.types import StructType

from .errors import require_columns, require_width, wrong_result
from .slots import Slot
from .task import Task

Columns = Sequence[tuple[pa.Array, Slot]]


@functools.lru_cache(maxsize=1024)
def _reader(slot: Slot, zone: str, as_plain: bool) -> Any:
    return spark_types._create_converter_to_pandas(
        slot.type, timezone=zone, struct_in_pandas="row" if as_plain else "dict", ndarray_as_list=as_plain
    )


@functools.cache
def _writer(zone: str, safe: bool, int_to_decimal: bool, of_udtf: bool) -> Callable[[pd.Series, Slot], Any]:
    """Up to PySpark 4.1 its serializers make the arrays, and later on its conversions do."""
    options = {"timezone": zone, "safecheck": safe, "int_to_decimal_coercion_enabled": int_to_decimal}
    kind: Any = getattr(serializers, f"ArrowStreamPandas{'UDTF' if of_udtf else ''}Serializer", None)
    if hasattr(kind, "_create_array"):
        serializer = kind(**{name: options.get(name) for name in inspect.signature(kind).parameters})
        return lambda series, slot: serializer._create_array(series, slot.kind, slot.type, arrow_cast=True)
    convert = functools.partial(
        importlib.import_module("pyspark.sql.conversion").PandasToArrowConversion.convert,
        arrow_cast=True,
        ignore_unexpected_complex_type_values=of_udtf,
        is_legacy=of_udtf,
        **options,
    )

    def write(series: pd.Series, slot: Slot) -> Any:
        array = convert([series], StructType().add(slot.name, slot.type)).column(0)
        # Its timestamps are labelled with the session's zone.
        return array if array.type == slot.kind else array.cast(slot.kind)

    return write


class PandasValues:
    """ArrowValues has the same methods, but for `array`."""

    SERIES, BATCH = "pandas.Series", "pandas.DataFrame"

    def __init__(self, task: Task):
        flag = task.settings.flag
        self._zone = task.zone
        self._by_name = flag("legacy.execution.pandas.groupedMap.assignColumnsByName", True)
        self._write = _writer(
            task.zone,
            flag("execution.pandas.convertToArrowArraySafely", True),
            flag("execution.pythonUDF.pandas.intToDecimalCoercionEnabled"),
            task.functions[0].role == "udtf",
        )

    def series(self, column: pa.Array, slot: Slot, as_plain: bool = False) -> pd.Series:
        read = _reader(slot, self._zone, as_plain)
        series = read(column.to_pandas(date_as_object=True, coerce_temporal_nanoseconds=True))
        series.name = slot.name
        return series

    def key(self, column: pa.Array, slot: Slot) -> Any:
        return self.series(column, slot)[0]

    def frame(self, columns: Columns) -> pd.DataFrame:
        frame = pd.DataFrame({i: self.series(*column) for i, column in enumerate(columns)})
        frame.columns = [slot.name for _, slot in columns]
        return frame

    batch = frame

    def argument(self, column: pa.Array, slot: Slot) -> Any:
        if slot.is_struct:
            return self.frame(list(zip(column.flatten(), slot.fields, strict=True)))
        return self.series(column, slot)

    def result(self, result: Any, slot: Slot, within: str = "") -> pa.Array:
        if not hasattr(result, "__len__") or isinstance(result, str):
            raise wrong_result(self.BATCH if slot.is_struct else self.SERIES, result, within)
        if isinstance(result, pd.DataFrame) != slot.is_struct:
            wanted = self.BATCH if slot.is_struct else self.SERIES
            raise TypeError(f"Invalid return type: {slot.type.simpleString()} needs a {wanted}")
        if not slot.is_struct:
            return self.array(result if isinstance(result, pd.Series) else pd.Series(result), slot)
        if self._names_columns(result):
            result = result[[field.name for field in slot.fields]]
        return pa.StructArray.from_arrays(self.columns(result, slot.fields), fields=list(slot.kind))

    def summaries(self, values: list[Any], slot: Slot) -> pa.Array:
        return self.array(pd.Series(values), slot)

    def columns(self, frame: Any, slots: list[Slot], within: str = "") -> list[pa.Array]:
        """Of mapInPandas, which may give more of them than the schema has."""
        if not isinstance(frame, pd.DataFrame):
            raise wrong_result(self.BATCH, frame, within)
        return self.group_columns(
            frame.iloc[:, : len(slots)] if frame.shape[1] > len(slots) else frame, slots
        )

    def group_columns(self, frame: Any, slots: list[Slot]) -> list[pa.Array]:
        if not isinstance(frame, pd.DataFrame):
            raise wrong_result(self.BATCH, frame)
        if len(frame.columns) == 0:
            return [pa.nulls(len(frame), slot.kind) for slot in slots]
        by_name = self._names_columns(frame)
        if by_name:
            names = [slot.name for slot in slots]
            require_columns(list(frame.columns), names, "RESULT_COLUMNS_MISMATCH_FOR_PANDAS_UDF")
        require_width(len(frame.columns), len(slots), "RESULT_LENGTH_MISMATCH_FOR_PANDAS_UDF")
        return [
            self.array(frame[slot.name] if by_name else frame.iloc[:, i].rename(slot.name), slot)
            for i, slot in enumerate(slots)
        ]

    def array(self, series: pd.Series, slot: Slot) -> Any:
        if len(series) == 0:
            return pa.nulls(0, slot.kind)
        array = self._write(series, slot)
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array

    def _names_columns(self, frame: pd.DataFrame) -> bool:
        return self._by_name and any(isinstance(label, str) for label in frame.columns)
