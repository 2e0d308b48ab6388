"""The DataFrame of a session of sandur.spark(), where classic PySpark's differs from Spark Connect's."""

from __future__ import annotations

import contextlib
import functools
import pickle
from collections.abc import Sequence
from typing import Any

import pyspark.sql
from pyspark.errors import AnalysisException, PySparkTypeError, PySparkValueError
from pyspark.errors.exceptions.base import UnsupportedOperationException
from pyspark.sql.connect import dataframe, functions, group, plan
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.expressions import ColumnReference
from pyspark.sql.types import NumericType, StructType

from . import lineage, observation, outer, steps
from .rdd import RDD, FrameRDD

IS_PYSPARK_3 = pyspark.__version__.startswith("3.")
_Connect: Any = dataframe.DataFrame
_Classic: Any = pyspark.sql.dataframe.DataFrame
_Grouped: Any = group.GroupedData
_RESHUFFLE = ("Aggregate", "Join", "Deduplicate", "Limit")


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def frame_of(session: Any, own: Any) -> Any:
    return _Connect.withPlan(own, session) if IS_PYSPARK_3 else _Connect(own, session)


def adopt(frame: Any) -> None:
    """Makes a new DataFrame one of this kind, and analyzes it, as classic Spark does at the call."""
    frame.__class__ = DataFrame
    if isinstance(frame._plan, steps.Step):
        return
    step = frame._plan = steps.Step(frame._plan)
    if step.has_names:
        steps.release_with(frame._session, step, str(step.id))
    # These raise nothing here for such a column: drop() would keep it, and a pivot is analyzed later.
    if step.kind == "Drop" or (step.kind == "Aggregate" and not step.is_plain):
        lineage.rebind(step, frame._session.client)
    if not step.is_checked_at_once:
        return
    try:
        _ = frame._schema
    except UnsupportedOperationException:
        # A column's type may be one that only a later step has to cast. If not, an action says so.
        if step.kind == "DataSource":
            raise
    except AnalysisException:
        if outer.is_correlated(step):
            return
        if not lineage.rebind(step, frame._session.client):
            raise
        _ = frame._schema


class DataFrame(_Connect, _Classic):  # type: ignore[misc]
    __module__ = "pyspark.sql.dataframe"
    _known_schema: StructType | None = None

    @property
    def _schema(self) -> StructType:
        if self._known_schema is None:
            self._known_schema = steps.analyze(self._session, self._plan)
        return self._known_schema

    @property
    def schema(self) -> Any:
        return pickle.loads(pickle.dumps(self._schema))  # a quick copy, since programs change it

    @property
    def columns(self) -> list[str]:
        return [field.name for field in self._schema]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_plan", "_session") or name not in self.columns:
            if name.startswith("_j"):
                return super().__getattr__(name)  # which says that there is no JVM
            raise AttributeError(f"'DataFrame' object has no attribute '{name}'")
        return self[name]

    def __getitem__(self, item: Any) -> Any:
        if not isinstance(item, str):
            return super().__getitem__(item)
        if item == "*":  # PySpark 3 would not say whose columns it means
            return Column(ColumnReference("*", self._plan.id)) if IS_PYSPARK_3 else super().__getitem__(item)
        column = super().__getitem__(item)
        lineage.note_source(column, self._plan)
        if self._plan.is_short:
            with contextlib.suppress(UnsupportedOperationException):
                if self._schema.names.count(item) != 1:
                    self.select(item)
        return column

    def agg(self, *exprs: Any) -> Any:
        return self.groupBy().agg(*exprs)

    def isEmpty(self) -> bool:
        """PySpark 4 would remember its first answer."""
        return not self.select(functions.lit(1)).take(1)

    def isLocal(self) -> bool:
        return bool(self._plan.kind == "CachedRelation" and super().isLocal())

    def fillna(self, value: Any, subset: Any = None) -> Any:
        # The server tells the two forms apart by the number of values, and needs two columns for that.
        if isinstance(value, dict) and len(value) == 1:
            [(name, only)] = value.items()
            if isinstance(name, str) and isinstance(only, bool | int | float | str):
                return frame_of(self._session, plan.NAFill(self._plan, [name] * 2, [only] * 2))
        if isinstance(subset, str):
            subset = [subset]
        if isinstance(subset, list | tuple) and not isinstance(value, dict):
            if not subset:
                return self
            subset = [*subset, subset[0]]
        return super().fillna(float(value) if type(value) is int else value, subset)

    def observe(self, observation_: Any, /, *exprs: Any) -> Any:
        if not exprs or not all(isinstance(each, Column) for each in exprs):
            raise PySparkValueError("observe takes one or more Columns")
        if not isinstance(observation_, str):
            if type(observation_).__name__ != "Observation":
                raise PySparkTypeError("observe takes an Observation or a name first")
            observation_ = observation.attach(observation_, self, exprs)
        return frame_of(self._session, observation.Observed(self._plan, observation_, exprs))

    def checkpoint(self, eager: bool = True) -> Any:
        return frame_of(self._session, steps.checkpoint(self._session, self._plan, eager))

    def localCheckpoint(self, eager: bool = True, storageLevel: Any = None) -> Any:
        return self.checkpoint(eager)

    @property
    def rdd(self) -> RDD:
        return FrameRDD(self, _partitions_of(self._plan))

    def toJSON(self, use_unicode: bool = True) -> RDD:
        texts = self.select(functions.to_json(functions.struct(functions.expr("*"))))
        return FrameRDD(texts, _partitions_of(self._plan), bare=True)


def _partitions_of(step: steps.Step) -> int:
    """As many as the program has asked for last, or else one."""
    limits: list[int] = []
    while step.inputs and step.kind not in _RESHUFFLE:
        if step.kind == "RepartitionByExpression":
            return int(min([step.own.num_partitions or 1, *limits]))
        if step.kind == "Repartition":
            limits.append(step.own._num_partitions)
            if step.own._shuffle:
                return int(min(limits))
        step = step.inputs[0]
    return int(min([(step.kind == "Range" and step.own._num_partitions) or 1, *limits]))


_own_numeric_agg = _Grouped._numeric_agg
_own_agg = _Grouped.agg


def _numeric_agg(grouped: Any, function: str, cols: Sequence[str]) -> Any:
    """sum("t.Amount") and the like. Spark Connect takes only a column's exact name."""
    frame = grouped._df
    if not isinstance(frame, DataFrame):
        return _own_numeric_agg(grouped, function, cols)
    for name, field in zip(cols, frame.select(*cols)._schema if cols else (), strict=False):
        if not isinstance(field.dataType, NumericType):
            raise AnalysisException(f'"{name}" is not a numeric column, and {function} takes only those')
    names = cols or [quoted(field.name) for field in frame._schema if isinstance(field.dataType, NumericType)]
    values = [getattr(functions, function)(frame[name] if cols else name) for name in names]
    if values:
        return grouped.agg(*values)
    return _own_numeric_agg(grouped, function, cols)


@functools.wraps(_own_agg)
def _agg(grouped: Any, *exprs: Any) -> Any:
    """A dict of functions has names of its own for some."""
    if isinstance(grouped._df, DataFrame) and len(exprs) == 1 and isinstance(exprs[0], dict):
        own = {"std": "stddev", "size": "count", "mean": "avg", "average": "avg"}
        calls = {column: own.get(name.lower()) or name for column, name in exprs[0].items()}
        exprs = (calls,)
        if any("." in column for column in calls):
            exprs = tuple(
                functions.call_function(name, functions.lit(1) if column == "*" else grouped._df[column])
                for column, name in calls.items()
            )
    return _own_agg(grouped, *exprs)


_Grouped._numeric_agg = _numeric_agg
_Grouped.agg = _agg
