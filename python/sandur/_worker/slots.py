"""A column's type, as Spark knows it and as Arrow holds it."""

from __future__ import annotations

import dataclasses
import functools
import json
from typing import Any

import pyarrow as pa
from pyarrow import types
from pyspark.sql import types as spark
from pyspark.sql.pandas.types import to_arrow_type


@dataclasses.dataclass(frozen=True)
class Slot:
    name: str
    type: Any = dataclasses.field(hash=False)  # PySpark's; a user's own has no hash
    nullable: bool = True

    @classmethod
    def of(cls, name: str, described: Any) -> Slot:
        """From Spark's JSON of a type."""
        return cls(name, spark._parse_datatype_json_string(json.dumps(described)))

    @functools.cached_property
    def kind(self) -> pa.DataType:
        return arrow_type(self.type)

    @functools.cached_property
    def fields(self) -> list[Slot]:
        """Of a struct."""
        return [Slot(field.name, field.dataType, field.nullable) for field in self.type.fields]

    @property
    def is_struct(self) -> bool:
        """Arrow also holds a variant, and many a user's type, as one."""
        return isinstance(self.type, spark.StructType)


def arrow_type(of: Any, zone: str = "UTC", large: bool = False) -> pa.DataType:
    """Every part of it may be null."""
    inner = functools.partial(arrow_type, zone=zone, large=large)
    match of:
        case spark.StructType():
            return pa.struct([(field.name, inner(field.dataType)) for field in of.fields])
        case spark.ArrayType():
            return pa.list_(pa.field("element", inner(of.elementType)))
        case spark.MapType():
            return pa.map_(inner(of.keyType), inner(of.valueType))
        case spark.UserDefinedType():
            return inner(of.sqlType())
        case spark.TimestampType():
            return pa.timestamp("us", zone)
        case spark.StringType():
            return pa.large_string() if large else pa.string()
        case spark.BinaryType():
            return pa.large_binary() if large else pa.binary()
        case spark.YearMonthIntervalType():
            return pa.int32()
    return pa.month_day_nano_interval() if of.typeName() == "interval" else to_arrow_type(of)


def restated(array: Any, kind: pa.DataType) -> pa.Array:
    """The same values in another form: with another zone, unit or size of offsets, or void as integers."""
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if array.type == kind:
        return array
    if types.is_null(kind) or types.is_null(array.type):
        return pa.nulls(len(array), kind)
    nulls = array.is_null() if array.null_count > 0 else None
    if types.is_struct(kind) and kind.num_fields > 0:
        children = [restated(child, field.type) for child, field in zip(array.flatten(), kind, strict=True)]
        return pa.StructArray.from_arrays(children, fields=list(kind), mask=nulls)
    if not types.is_map(kind) and not types.is_list(kind):
        return array.cast(kind)
    # Arrow makes no list with nulls from a slice of offsets.
    offsets = pa.concat_arrays([array.offsets.cast(pa.int32())])
    if types.is_list(kind):
        return pa.ListArray.from_arrays(offsets, restated(array.values, kind.value_type), kind, mask=nulls)
    keys, items = array.values.flatten()
    parts = (restated(keys, kind.key_type), restated(items, kind.item_type))
    return pa.MapArray.from_arrays(offsets, *parts, type=kind, mask=nulls)
