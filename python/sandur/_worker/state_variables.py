"""What a key of a stateful function stores, and the handle through which transformWithState reaches it."""

from __future__ import annotations

import decimal
import io
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from pyspark.sql.types import StructType

from .errors import failure
from .plain_values import array_of, values_of
from .slots import arrow_type

_VERSION = 1


class _PlainUnpickler(pickle.Unpickler):
    """Whoever can write a checkpoint must not be able to run code by it."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) != ("decimal", "Decimal"):
            raise pickle.UnpicklingError(f"The state of a stream cannot hold a {module}.{name}")
        return decimal.Decimal


def dumped(stored: dict[str, Any]) -> bytes:
    return bytes([_VERSION]) + pickle.dumps(stored, protocol=5)


def loaded(data: bytes) -> dict[str, Any]:
    if data[0] != _VERSION:
        raise ValueError(f"The state of the stream has the version {data[0]}, which needs a later Sandur")
    return dict(_PlainUnpickler(io.BytesIO(data[1:])).load())


def stored_value(value: Any, schema: Any) -> tuple[Any, ...]:
    """In Spark's internal form. As from a plain UDF, a value of the wrong type becomes null."""
    [typed] = values_of(array_of([_plain(value)], schema, arrow_type(schema)), schema, as_bytes=True)
    return tuple(schema.toInternal(typed))


def value_of(stored: tuple[Any, ...], schema: Any) -> tuple[Any, ...]:
    return tuple(schema.fromInternal(stored))


def require_same_type(what: str, before: str, now: str) -> None:
    if before != now:
        text = f"{what} was stored as {before}, and is now {now}. Start with a new checkpoint"
        raise failure("STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE", text)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list | np.ndarray):
        return [_plain(item) for item in value]
    return value.to_pytimedelta() if isinstance(value, pd.Timedelta) else value


class _Variable:
    """Its entries are those of the current key. Each is a stored value, and the time at which that ends or None."""

    def __init__(self, schema: Any, ends: int | None):
        self._schema = schema
        self._ends = ends
        self.type = f"{type(self).__name__} of {self._schema.simpleString()}"
        self.entries: dict[Any, tuple[Any, int | None]] = {}
        self.is_deleted = False

    def _require_kept(self, action: str) -> None:
        if self.is_deleted:
            raise failure(
                "STATE_VARIABLE_DELETED", f"Error {action}: deleteIfExists has removed the variable"
            )

    def exists(self) -> bool:
        self._require_kept("checking value state exists")
        return bool(self.entries)

    def clear(self) -> None:
        self.entries = {}

    def _put(self, key: Any, value: Any) -> None:
        self._require_kept("updating state")
        self.entries[key] = (stored_value(value, self._schema), self._ends)

    def _get(self, key: Any) -> Any:
        return value_of(self.entries[key][0], self._schema) if key in self.entries else None

    def _values(self) -> Iterator[Any]:
        return iter([self._get(key) for key in self.entries])


class ValueState(_Variable):
    def get(self) -> Any:
        return self._get(0)

    def update(self, newValue: Any) -> None:
        self._put(0, newValue)


class ListState(_Variable):
    def get(self) -> Iterator[Any]:
        return self._values()

    def put(self, newState: Iterable[Any]) -> None:
        values = list(newState)
        self.clear()
        self.appendList(values)

    def appendValue(self, newState: Any) -> None:
        self._put(next(reversed(self.entries), 0) + 1, newState)

    def appendList(self, newState: Iterable[Any]) -> None:
        for value in newState:
            self.appendValue(value)


class MapState(_Variable):
    """An entry's key is the text of the stored key, which may hold lists. Its value starts with that key."""

    def __init__(self, key_schema: Any, schema: Any, ends: int | None):
        self._key_schema = key_schema
        super().__init__(StructType().add("key", self._key_schema).add("value", schema), ends)

    def _text(self, key: Any) -> str:
        return repr(stored_value(tuple(key), self._key_schema))

    def getValue(self, key: Any) -> Any:
        entry = self._get(self._text(key))
        return entry and tuple(entry[1])

    def containsKey(self, key: Any) -> bool:
        return self._text(key) in self.entries

    def updateValue(self, key: Any, value: Any) -> None:
        self._put(self._text(key), (tuple(key), value))

    def removeKey(self, key: Any) -> None:
        self.entries.pop(self._text(key), None)

    def iterator(self) -> Iterator[Any]:
        return ((tuple(key), tuple(value)) for key, value in self._values())

    def keys(self) -> Iterator[Any]:
        return (key for key, _ in self.iterator())

    def values(self) -> Iterator[Any]:
        return (value for _, value in self.iterator())


class Handle:
    """Has the methods of PySpark's StatefulProcessorHandle."""

    def __init__(self, clock: str, now: int, parse_type: Callable[[str], Any]):
        self._parse_type = parse_type
        self._clock = clock
        self._now = now
        self._variables: dict[str, _Variable] = {}
        self._timers: set[int] = set()

    def enter(self, stored: dict[str, Any]) -> None:
        """Goes to the key that has stored this."""
        self._timers = set(stored.get("timers", ()))
        for name, variable in self._variables.items():
            kind, entries = stored.get("variables", {}).get(name, (variable.type, {}))
            variable.entries = {key: e for key, e in entries.items() if e[1] is None or e[1] > self._now}
            require_same_type(f"The variable {name}", kind, variable.type)

    def leave(self) -> tuple[dict[str, Any], int | None]:
        """What the key stores now, and the time of its first timer or of the first end of a value."""
        variables = {
            name: (each.type, each.entries) for name, each in self._variables.items() if each.entries
        }
        ends = (end for _, entries in variables.values() for _, end in entries.values() if end is not None)
        stored = {"variables": variables, "timers": sorted(self._timers)} if variables or self._timers else {}
        return stored, min([*self._timers, *ends], default=None)

    def getValueState(self, stateName: str, schema: Any, ttlDurationMs: int | None = None) -> Any:
        return self._add(stateName, ValueState(self._schema_of(schema), self._end_of(ttlDurationMs)))

    def getListState(self, stateName: str, schema: Any, ttlDurationMs: int | None = None) -> Any:
        return self._add(stateName, ListState(self._schema_of(schema), self._end_of(ttlDurationMs)))

    def getMapState(
        self, stateName: str, userKeySchema: Any, valueSchema: Any, ttlDurationMs: int | None = None
    ) -> Any:
        schemas = (self._schema_of(userKeySchema), self._schema_of(valueSchema))
        return self._add(stateName, MapState(*schemas, self._end_of(ttlDurationMs)))

    def deleteIfExists(self, stateName: str) -> None:
        if stateName in self._variables:
            self._variables.pop(stateName).is_deleted = True

    def registerTimer(self, expiryTimestampMs: int) -> None:
        self._require_clock()
        self._timers.add(int(expiryTimestampMs))

    def deleteTimer(self, expiryTimestampMs: int) -> None:
        self._require_clock()
        self._timers.discard(expiryTimestampMs)

    def listTimers(self) -> Iterator[int]:
        self._require_clock()
        return iter(sorted(self._timers))

    def _schema_of(self, schema: Any) -> Any:
        return self._parse_type(schema) if isinstance(schema, str) else schema

    def _add(self, name: str, variable: _Variable) -> _Variable:
        if self._variables.setdefault(name, variable) is not variable:
            text = f"The state variable {name} is there already"
            raise failure("STATEFUL_PROCESSOR_DUPLICATE_STATE_VARIABLE_DEFINED", text)
        return variable

    def _end_of(self, millis: int | None) -> int | None:
        if millis and self._clock != "processing":
            text = "A time to live needs the timeMode ProcessingTime"
            raise failure("STATEFUL_PROCESSOR_INCORRECT_TIME_MODE_TO_ASSIGN_TTL", text)
        return self._now + millis if millis else None

    def _require_clock(self) -> None:
        if self._clock == "none":
            text = "Timers need the timeMode ProcessingTime or EventTime"
            raise failure("STATEFUL_PROCESSOR_CANNOT_PERFORM_OPERATION_WITH_INVALID_TIME_MODE", text)
