"""The arrays, batches and tables of a function that takes Arrow's own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyarrow import types

from .errors import failure, require_columns, require_width, wrong_result
from .slots import Slot, arrow_type, restated
from .task import Task

Columns = Sequence[tuple[pa.Array, Slot]]


class ArrowValues:
    SERIES, BATCH = "pyarrow.Array", "pyarrow.RecordBatch"

    def __init__(self, task: Task):
        self._zone = task.zone
        self._large = task.settings.flag("execution.arrow.useLargeVarTypes")
        self._by_name = task.settings.flag("legacy.execution.pandas.groupedMap.assignColumnsByName", True)
        self._validates = task.settings.flag("execution.arrow.pyspark.validateSchema.enabled")
        self._group_type = pa.RecordBatch if task.functions[0].iterates else pa.Table

    def series(self, column: pa.Array, slot: Slot) -> pa.Array:
        return restated(column, arrow_type(slot.type, self._zone, self._large))

    argument = series

    def key(self, column: pa.Array, slot: Slot) -> Any:
        return self.series(column, slot)[0]

    def batch(self, columns: Columns) -> pa.RecordBatch:
        names = [slot.name for _, slot in columns]
        return pa.RecordBatch.from_arrays([self.series(*column) for column in columns], names)

    def frame(self, columns: Columns) -> pa.Table:
        return pa.Table.from_batches([self.batch(columns)])

    def result(self, result: Any, slot: Slot, within: str = "") -> Any:
        if not isinstance(result, pa.Array | pa.ChunkedArray):
            raise wrong_result(self.SERIES, result, within)
        if result.null_count == len(result):
            return pa.nulls(len(result), slot.kind)
        if _field_names(result.type) != _field_names(slot.kind):
            # A cast would pair them by name, and fill the others with nulls.
            raise TypeError(f"The result is {result.type}, but the schema has {slot.kind}")
        return result.cast(slot.kind)

    def summaries(self, values: list[Any], slot: Slot) -> Any:
        if not types.is_nested(slot.kind) or all(isinstance(value, pa.Scalar) for value in values):
            try:
                inferred = pa.array(values)
            except pa.ArrowException:
                pass  # those of a window may be of several types
            else:
                return self.result(inferred, slot)
        return pa.array(
            [value.as_py() if isinstance(value, pa.Scalar) else value for value in values], slot.kind
        )

    def columns(self, batch: Any, slots: list[Slot], within: str = "") -> list[Any]:
        """Of mapInArrow, where they count by position."""
        if not isinstance(batch, pa.RecordBatch | pa.Table):
            raise wrong_result(self.BATCH, batch, within)
        if self._validates and not _is_declared(list(batch.schema), slots):
            declared = ", ".join(f"{slot.name}: {slot.type.simpleString()}" for slot in slots)
            text = f"A function of the type SQL_MAP_ARROW_ITER_UDF gave {list(batch.schema)}, not {declared}"
            raise failure("ARROW_TYPE_MISMATCH", text)
        if batch.num_columns == 0:
            return [pa.nulls(0, slot.kind) for slot in slots]
        require_width(batch.num_columns, len(slots), "RESULT_COLUMN_SCHEMA_MISMATCH")
        return [self.result(column, slot) for column, slot in zip(batch.columns, slots, strict=True)]

    def group_columns(self, table: Any, slots: list[Slot]) -> list[Any]:
        """They must have the very types of the schema."""
        if not isinstance(table, pa.RecordBatch | pa.Table):
            raise wrong_result(f"pyarrow.{self._group_type.__name__}", table)
        if table.num_columns == 0:
            return [pa.nulls(0, slot.kind) for slot in slots]
        if self._by_name:
            names = [slot.name for slot in slots]
            require_columns(table.schema.names, names, "RESULT_COLUMNS_MISMATCH_FOR_ARROW_UDF")
            table = table.select(names)
        require_width(table.num_columns, len(slots), "RESULT_COLUMN_SCHEMA_MISMATCH")
        wrong = ", ".join(
            f"column '{slot.name}' (expected {slot.kind}, actual {kind})"
            for slot, kind in zip(slots, table.schema.types, strict=True)
            if _essence(kind) != _essence(slot.kind)
        )
        if wrong:
            text = f"The result has other types than the schema: {wrong}"
            raise failure("RESULT_TYPE_MISMATCH_FOR_ARROW_UDF", text, mismatch=wrong)
        return list(table.columns)


def _is_declared(fields: list[pa.Field], slots: list[Slot]) -> bool:
    return len(fields) == len(slots) and all(
        field.name == slot.name
        and _essence(field.type) == _essence(slot.kind)
        and (slot.nullable or not field.nullable)
        for field, slot in zip(fields, slots, strict=True)
    )


def _essence(kind: pa.DataType) -> Any:
    """All of it but what may be null, the zone of an instant, and the size of offsets."""
    if types.is_struct(kind):
        return [(field.name, _essence(field.type)) for field in kind]
    if types.is_map(kind):
        return "map", _essence(kind.key_type), _essence(kind.item_type)
    if types.is_list(kind):
        return "list", _essence(kind.value_type)
    return (
        ("instant", kind.unit) if types.is_timestamp(kind) and kind.tz else str(kind).removeprefix("large_")
    )


def _field_names(kind: pa.DataType) -> list[Any]:
    """Those of the structs in it."""
    if types.is_struct(kind):
        return [(field.name, _field_names(field.type)) for field in kind]
    if types.is_map(kind):
        return _field_names(kind.key_type) + _field_names(kind.item_type)
    return _field_names(kind.value_type) if hasattr(kind, "value_type") else []
