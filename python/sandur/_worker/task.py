"""One call in a query: its functions, and the layout of its rows (BatchCall in src/dialect/batch_function.h)."""

from __future__ import annotations

import contextlib
import functools
import json
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from .slots import Slot, restated

Tables = Iterator[pa.Table]


@dataclass
class Function:
    name: str
    code: Any
    role: str  # as kEvalTypes in src/serve/connect/python/function.cc has these three
    values: str
    iterates: bool
    names: list[str]  # of its arguments; empty for one that is given by position
    tables: list[int]  # the positions of its TABLE arguments
    result: Slot
    details: dict[str, Any]  # what only its role needs

    def by_position(self, code: Callable[..., Any]) -> Callable[..., Any]:
        """`code`, for all arguments in their order."""
        if not any(self.names):
            return code
        return lambda *values: code(
            *(value for name, value in zip(self.names, values, strict=True) if not name),
            **{name: value for name, value in zip(self.names, values, strict=True) if name},
        )


class Settings(dict[str, str]):
    """Those that the session has set."""

    def flag(self, key: str, default: bool = False) -> bool:
        return self.get(f"spark.sql.{key}", str(default)).strip().lower() == "true"


@dataclass
class Task:
    functions: list[Function]
    output: pa.Schema
    form: str
    streams: bool  # whether the function sees all rows of a partition in one call
    input_types: list[Any]
    keys: int
    kept: int
    outer: bool
    zone: str
    batch_rows: int
    settings: Settings
    state: dict[str, Any] | None
    parse_type: Callable[[str], Any]  # asks the server
    # A role may keep something here from one job to the next, and have it closed when the task ends.
    shared: Any = None
    ending: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    @classmethod
    def load(cls, header: dict[str, Any], rest: bytes, parse_type: Callable[[str], Any]) -> Task:
        """`rest` is the output's schema, and each function's pickle."""
        start = header.pop("schema_bytes")
        output = pa.ipc.read_schema(pa.py_buffer(rest[:start]))
        functions = []
        for member in header.pop("members"):
            end = start + member.pop("bytes")
            code = unpickled(memoryview(rest)[start:end], member.pop("python"))
            functions.append(Function(code=code, result=Slot.of("", member.pop("result")), **member))
            start = end
        settings = Settings(header.pop("settings"))
        return cls(functions, output, settings=settings, parse_type=parse_type, **header)

    @functools.cached_property
    def key_slots(self) -> list[Slot]:
        return [Slot.of("", described) for described in self.input_types[: self.keys]]

    @functools.cached_property
    def argument_slots(self) -> list[Slot]:
        """Those of all functions, one after another."""
        names = [name for function in self.functions for name in function.names]
        described = self.input_types[self.keys + self.kept :]
        return [Slot.of(name or f"_{i}", described[i]) for i, name in enumerate(names)]

    def key_columns(self, rows: pa.Table) -> list[tuple[pa.Array, Slot]]:
        """Of the first row."""
        return _columns(rows.slice(0, 1), 0, self.key_slots)

    def kept_columns(self, rows: pa.Table) -> list[Any]:
        return list(rows.columns[self.keys : self.keys + self.kept])

    def arguments(self, rows: pa.Table) -> list[tuple[pa.Array, Slot]]:
        return _columns(rows, self.keys + self.kept, self.argument_slots)

    def batches(self, rows: pa.Table) -> Tables:
        return (rows.slice(first, self.batch_rows) for first in range(0, rows.num_rows, self.batch_rows))

    def table(self, columns: Sequence[Any]) -> pa.Table:
        held = [restated(column, kind) for column, kind in zip(columns, self.output.types, strict=True)]
        return pa.Table.from_arrays(held, schema=self.output)

    def rows(self, kept: Sequence[Any], columns: Sequence[Any], count: int) -> pa.Table:
        """Of a function that gives rows. The engine has a void column for those that have none."""
        for column, slot in zip(columns, self.functions[0].result.fields, strict=True):
            if not slot.nullable and column.null_count > 0:
                raise ValueError(
                    f"A value of {slot.name} is null, but the schema has that column as not null"
                )
        return self.table([*kept, *(columns or [pa.nulls(count)])])


def _columns(rows: pa.Table, first: int, slots: list[Slot]) -> list[tuple[pa.Array, Slot]]:
    return [(restated(rows.column(first + i), slot.kind), slot) for i, slot in enumerate(slots)]


def parted(body: bytes) -> tuple[dict[str, Any], bytes]:
    """A line of JSON, and the bytes after it."""
    line, _, rest = body.partition(b"\n")
    return json.loads(line), rest


def unpickled(command: Any, version: str) -> Any:
    if len(command) == 0:  # a data source has its own among its details
        return None
    own = f"{sys.version_info.major}.{sys.version_info.minor}"
    if version != own:
        raise RuntimeError(
            f"the client has Python {version}, but the server's workers have {own} ({sys.executable}). "
            "Start the server with PYSPARK_PYTHON set to one of the client's version"
        )
    loaded = pickle.loads(command)
    return loaded[0] if isinstance(loaded, tuple) else loaded  # a UDF comes with its type, a UDTF alone
