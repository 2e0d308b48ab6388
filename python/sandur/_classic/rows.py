"""createDataFrame's rows: inferred and verified by PySpark's own rules, and converted as its JVM does."""

from __future__ import annotations

import array
import decimal
import functools
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow
from pyspark.errors import PySparkValueError
from pyspark.sql import types
from pyspark.sql.connect.plan import LocalRelation, LogicalPlan

Convert = Callable[[Any], Any]
_private: Any = types

_MOST_INLINE_BYTES = 1 << 20
_ROWS_TO_INFER_FROM = 100  # of an RDD
_WHOLE = {
    types.ByteType: pyarrow.int8(),
    types.ShortType: pyarrow.int16(),
    types.IntegerType: pyarrow.int32(),
    types.LongType: pyarrow.int64(),
    # toInternal() has made numbers of these.
    types.DateType: pyarrow.date32(),
    types.TimestampType: pyarrow.timestamp("us", "UTC"),
    types.TimestampNTZType: pyarrow.timestamp("us"),
    types.DayTimeIntervalType: pyarrow.duration("us"),
}
_EXACT = {
    types.BooleanType: (pyarrow.bool_(), bool),
    types.FloatType: (pyarrow.float32(), float),
    types.DoubleType: (pyarrow.float64(), float),
    types.NullType: (pyarrow.null(), type(None)),
}


class LocalData(LogicalPlan):
    def __init__(self, client: Any, table: Any, schema: types.StructType):
        super().__init__(None)
        self._schema = schema.json()
        self._rows = (
            LocalRelation(table if table.num_rows else None, self._schema).plan(client).local_relation
        )
        self._hash = ""
        if table.nbytes > _MOST_INLINE_BYTES:
            self._hash = client.cache_artifact(self._rows.SerializeToString())
            del self._rows

    def plan(self, session: Any) -> Any:
        relation = self._create_proto_relation()
        if self._hash:
            relation.cached_local_relation.hash = self._hash
        else:
            relation.local_relation.CopyFrom(self._rows)
        return relation

    def without_rows(self) -> Any:
        relation = self._create_proto_relation()
        relation.local_relation.schema = self._schema
        return relation


def infer(rows: Sequence[Any], names: list[str] | None, options: dict[str, bool], lazily: bool) -> Any:
    """`lazily`, as for an RDD, it stops at the first row after which every type is known."""
    if not rows:
        raise PySparkValueError("[CANNOT_INFER_EMPTY_SCHEMA] Can not infer schema from empty dataset.")
    schema = None
    for row in rows[:_ROWS_TO_INFER_FROM] if lazily else rows:
        own = _private._infer_schema(row, names, **options)
        schema = own if schema is None or own == schema else _private._merge_type(schema, own)
        if lazily and not _private._has_nulltype(schema):
            break
    if _private._has_nulltype(schema):
        raise PySparkValueError("[CANNOT_DETERMINE_TYPE] Some of types cannot be determined after inferring.")
    return schema


def table_of(rows: Sequence[Any], schema: types.StructType) -> Any:
    width = len(schema)
    tuples = [_with_width(schema.toInternal(row) or (None,) * width, width) for row in rows]
    arrays = []
    for field, values in zip(schema, zip(*tuples, strict=True) if tuples else [()] * width, strict=True):
        kind, convert = _conversion(field.dataType)
        arrays.append(pyarrow.array([convert(value) for value in values], kind))
    return pyarrow.table(arrays, names=[f"c{i}" for i in range(width)])


def _with_width(row: Sequence[Any], width: int) -> Sequence[Any]:
    if len(row) != width:
        raise PySparkValueError(
            f"The schema has {width} fields, and a row has {len(row)} values: {row!r:.200}"
        )
    return row


def _conversion(kind: Any) -> tuple[Any, Convert]:
    """Arrow's type, and what makes a value fit it. As on the JVM, a value of another type becomes NULL."""
    if type(kind) in _WHOLE:
        return _WHOLE[type(kind)], functools.partial(_whole, 1 << _WHOLE[type(kind)].bit_width - 1)
    if type(kind) in _EXACT:
        arrow, python = _EXACT[type(kind)]
        return arrow, _only(python, lambda value: value)
    if isinstance(kind, types.StringType | types.CharType | types.VarcharType):
        return pyarrow.string(), _text
    if isinstance(kind, types.BinaryType):
        as_bytes: Convert = lambda value: value.encode() if isinstance(value, str) else bytes(value)  # noqa: E731
        return pyarrow.binary(), _only(str | bytes | bytearray, as_bytes)
    if isinstance(kind, types.DecimalType):
        arrow = pyarrow.decimal128(kind.precision, kind.scale)
        return arrow, _only(decimal.Decimal, functools.partial(_rounded, kind))
    if isinstance(kind, types.ArrayType):
        arrow, item = _conversion(kind.elementType)
        return pyarrow.list_(arrow), _only(list | tuple | array.array, lambda items: [*map(item, items)])
    if isinstance(kind, types.MapType):
        (keys, key), (values, value) = _conversion(kind.keyType), _conversion(kind.valueType)
        return pyarrow.map_(keys, values), _only(
            dict, lambda map: [(key(k), value(v)) for k, v in map.items()]
        )
    if isinstance(kind, types.StructType):
        parts = [_conversion(field.dataType) for field in kind]

        def fields(row: Any) -> Any:
            return tuple(
                part[1](cell) for part, cell in zip(parts, _with_width(row, len(parts)), strict=True)
            )

        return pyarrow.struct([(f"c{i}", part[0]) for i, part in enumerate(parts)]), _only(tuple, fields)
    raise NotImplementedError(kind)


def _only(python: Any, convert: Convert) -> Convert:
    return lambda value: convert(value) if isinstance(value, python) else None


def _whole(half: int, value: Any) -> int | None:
    """It wraps, as Java's casts do."""
    if not isinstance(value, int) or isinstance(value, bool) or not -(2**63) <= value < 2**63:
        return None
    return (value + half) % (2 * half) - half


def _rounded(kind: types.DecimalType, value: decimal.Decimal) -> decimal.Decimal | None:
    if value.is_nan():
        return None
    context = decimal.Context(kind.precision, decimal.ROUND_HALF_UP, traps=[])
    rounded = value.quantize(decimal.Decimal(f"1e-{kind.scale}"), context=context)
    if not rounded.is_finite():
        raise PySparkValueError(f"[NUMERIC_VALUE_OUT_OF_RANGE] {value} does not fit {kind.simpleString()}")
    return rounded


def _text(value: Any) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else str(value)


def rows_of_pandas(data: Any, zone: str) -> list[tuple[Any, ...]]:
    """Without Arrow, NaN stays a number. Times without a zone are in `zone`."""
    import pandas

    columns = []
    for _, column in data.items():
        if pandas.api.types.is_datetime64_dtype(column):
            column = column.dt.tz_localize(zone, ambiguous=False)
        columns.append([_from_pandas(pandas, value) for value in column.tolist()])
    return list(zip(*columns, strict=True))


def _from_pandas(pandas: Any, value: Any) -> Any:
    if value is pandas.NaT or value is pandas.NA:
        return None
    if isinstance(value, pandas.Timestamp):
        return value.to_pydatetime(warn=False)
    return value.to_pytimedelta() if isinstance(value, pandas.Timedelta) else value
