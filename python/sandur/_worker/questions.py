"""What the server asks of a client's code while it plans or commits (src/serve/connect/python/questions.h)."""

from __future__ import annotations

import base64
import decimal
import pickle
from typing import Any

from pyspark.serializers import CloudPickleSerializer
from pyspark.sql import types as spark

from .task import Settings, unpickled


class Question(dict[str, Any]):
    def __init__(self, fields: dict[str, Any], command: bytes):
        super().__init__(fields)
        self.settings = Settings(self["settings"])
        self._command = command

    @property
    def code(self) -> Any:
        return unpickled(self._command, self["python"])


def sealed(value: Any) -> str:
    """For the server to keep, and to give to any worker."""
    return base64.b64encode(CloudPickleSerializer().dumps(value)).decode()


def opened(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


def constant_of(described: Any, of: Any) -> Any:
    """From what jsonOfValue writes."""
    return None if described is None else of.fromInternal(_internal(described, of))


def _internal(described: Any, of: Any) -> Any:
    if described is None:
        return None
    match of:
        case spark.StructType():
            return tuple(map(_internal, described, (field.dataType for field in of.fields)))
        case spark.ArrayType():
            return [_internal(item, of.elementType) for item in described]
        case spark.MapType():
            entries = zip(described[::2], described[1::2], strict=True)
            return {_internal(key, of.keyType): _internal(item, of.valueType) for key, item in entries}
        case spark.UserDefinedType():
            return _internal(described, of.sqlType())
        case spark.DecimalType():
            return decimal.Decimal(f"{described}E{-of.scale}")
        case spark.FloatType() | spark.DoubleType():
            return float(described)
        case spark.StringType():
            return base64.b64decode(described).decode(errors="replace")
        case spark.BinaryType():
            return base64.b64decode(described)
    if of.typeName() == "variant":
        return dict(zip(("value", "metadata"), map(base64.b64decode, described), strict=True))
    return described * 1000 if of.typeName() == "time" else described
