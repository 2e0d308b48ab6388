"""The values of a plain UDF. Spark pickles them for the JVM, which makes NULL of one that has the wrong type."""

from __future__ import annotations

import array
import decimal
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyspark
from pyarrow import types
from pyspark.errors import PySparkValueError
from pyspark.sql import types as spark

from .errors import failure

IS_PYSPARK_3 = pyspark.__version__.startswith("3.")
_EXACT = decimal.Context(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP)


def values_of(column: pa.Array, of: Any, as_bytes: bool) -> list[Any]:
    """PySpark converts a timestamp by the zone of the process, and not by that of the session."""
    inner = functools.partial(values_of, as_bytes=as_bytes)
    kind = column.type
    match of:
        case spark.StructType():
            fields = map(inner, column.flatten(), (field.dataType for field in of.fields))
            return _unless_null(column, itertools.starmap(spark.Row(*of.names), zip(*fields, strict=True)))
        case spark.MapType():
            parts = map(inner, column.values.flatten(), (of.keyType, of.valueType))
            return _unless_null(column, map(dict, _runs(column, list(zip(*parts, strict=True)))))
        case spark.ArrayType():
            return _unless_null(column, _runs(column, inner(column.values, of.elementType)))
        case spark.UserDefinedType():
            return [None if value is None else of.deserialize(value) for value in inner(column, of.sqlType())]
        case spark.StringType():
            return list(column.to_numpy(zero_copy_only=False))
        case spark.BinaryType() if not as_bytes:
            return [value if value is None else bytearray(value) for value in column.to_pylist()]
    if types.is_timestamp(kind):
        return list(map(of.fromInternal, inner(column.view(pa.int64()), spark.LongType())))
    if types.is_struct(kind):  # a variant or a shape
        return [None if value is None else of.fromInternal(value) for value in column.to_pylist()]
    if (types.is_integer(kind) or types.is_floating(kind)) and column.null_count == 0:
        return list(column.to_numpy().tolist())
    return list(column.to_pylist())


def _runs(column: pa.Array, items: list[Any]) -> Iterable[list[Any]]:
    return (items[start:end] for start, end in itertools.pairwise(column.offsets.to_pylist()))


def _unless_null(column: pa.Array, values: Iterable[Any]) -> list[Any]:
    valid = column.is_valid().to_numpy(zero_copy_only=False)
    return [value if is_valid else None for value, is_valid in zip(values, valid, strict=True)]


def array_of(values: Sequence[Any], of: Any, kind: pa.DataType) -> pa.Array:
    match of:
        case spark.StructType():
            rows = [fields_of(value, of.names) for value in values]
            children = [
                array_of([row[i] for row in rows], field.dataType, kind[i].type)
                for i, field in enumerate(of.fields)
            ]
            nulls = pa.array([value is None for value in values], pa.bool_())
            return pa.StructArray.from_arrays(children, fields=list(kind), mask=nulls)
        case spark.MapType():
            maps = [value if isinstance(value, dict) else None for value in values]
            keys = array_of([key for each in maps if each for key in each], of.keyType, kind.key_type)
            if keys.null_count > 0:
                raise ValueError(f"A map's key cannot be None, or of another type than {kind.key_type}")
            items = [item for each in maps if each for item in each.values()]
            parts = (keys, array_of(items, of.valueType, kind.item_type))
            return pa.MapArray.from_arrays(_offsets(maps), *parts, type=kind)
        case spark.ArrayType():
            lists = [_elements(value, of) for value in values]
            items = [item for each in lists if each for item in each]
            elements = array_of(items, of.elementType, kind.value_type)
            return pa.ListArray.from_arrays(_offsets(lists), elements, type=kind)
        case spark.UserDefinedType():
            stored = [None if value is None else of.serialize(value) for value in values]
            return array_of(stored, of.sqlType(), kind)
        case spark.NullType():
            return pa.nulls(len(values))
    if types.is_struct(kind):
        return pa.array([None if value is None else of.toInternal(value) for value in values], kind)
    if types.is_temporal(kind) and not types.is_interval(kind):
        numbers = pa.int32() if types.is_date(kind) else pa.int64()
        return pa.array([of.toInternal(value) for value in values], numbers).view(kind)
    return _primitives(values, kind)


def fields_of(value: Any, names: list[str]) -> Sequence[Any]:
    if isinstance(value, tuple | list):
        if len(value) != len(names):
            raise ValueError(f"The type has {len(names)} fields, but the function gave {len(value)} values")
        return value
    if value is None:
        return (None,) * len(names)
    if not isinstance(value, dict) and not hasattr(value, "__dict__"):
        text = f"A struct must be a tuple, a list or a dict, not {type(value).__name__}"
        raise failure("UNEXPECTED_TUPLE_WITH_STRUCT", text, PySparkValueError, tuple=value)
    fields = value if isinstance(value, dict) else vars(value)
    return [fields.get(name) for name in names]


def _elements(value: Any, of: Any) -> list[Any] | None:
    # PySpark iterates over anything whose elements it must convert.
    if isinstance(value, Iterable if of.needConversion() else list | tuple | array.array | np.ndarray):
        return list(value)
    return None


def _offsets(runs: Sequence[Any]) -> pa.Array:
    """A null one marks a null run."""
    starts = list(itertools.accumulate((len(run or ()) for run in runs), initial=0))
    marked = [None if run is None else start for run, start in zip(runs, starts, strict=False)]
    return pa.array([*marked, starts[-1]], pa.int32())


def _primitives(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    exact, convert = _rule_for(kind)
    if set(map(type, values)) <= {exact, type(None)}:
        try:
            return pa.array(values, kind)
        except (OverflowError, pa.ArrowInvalid):
            pass  # an integer that is too large
    # Spark cannot unpickle NumPy's numbers, and fails.
    plain = (value.item() if isinstance(value, np.generic) else value for value in values)
    return pa.array([None if value is None else convert(value) for value in plain], kind)


def _rule_for(kind: pa.DataType) -> tuple[type | None, Callable[[Any], Any]]:
    """The class whose values need no conversion, and the conversion of any value."""
    if types.is_string(kind):
        return str, _java_text
    if types.is_integer(kind):
        return int, lambda value: _wrapped(value, kind.bit_width)
    if types.is_decimal(kind):
        return None, lambda value: _rounded(value, kind)
    if types.is_binary(kind):
        return bytes, lambda value: value if isinstance(value, str | bytes | bytearray) else None
    exact = float if types.is_floating(kind) else bool if types.is_boolean(kind) else None
    if exact is None:
        raise TypeError(f"A Python function that gives {kind} is not supported")
    return exact, lambda value: value if isinstance(value, exact) else None


def _wrapped(value: Any, bits: int) -> int | None:
    if not isinstance(value, int) or isinstance(value, bool) or not -(1 << 63) <= value < 1 << 63:
        return None
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def _rounded(value: Any, kind: pa.DataType) -> decimal.Decimal | None:
    if not isinstance(value, decimal.Decimal) or not value.is_finite():
        return None
    if value.is_zero() or value.adjusted() < kind.precision - kind.scale:
        rounded = value.quantize(decimal.Decimal(f"1E{-kind.scale}"), context=_EXACT)
        if len(rounded.as_tuple().digits) <= kind.precision:
            return rounded
    raise ValueError(f"{value} does not fit decimal({kind.precision},{kind.scale})")


def _java_text(value: Any) -> str:
    """Java's toString(), where that is of any use. For a date or a tuple it is the dump of an object."""
    if isinstance(value, str):
        return str.__str__(value)
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float):
        return _java_double(float(value))
    if isinstance(value, list | set):
        return f"[{', '.join(map(_java_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_java_text(key)}={_java_text(item)}" for key, item in value.items()) + "}"
    return str(value)


def _java_double(value: float) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    digits, _, exponent = np.format_float_scientific(value, trim="0").partition("e")
    return f"{digits}E{int(exponent)}"
