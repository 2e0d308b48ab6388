"""df.observe, for both clients. PySpark 3 drops the metrics that a server sends."""

from __future__ import annotations

import re
import secrets
import weakref
from collections.abc import Iterator
from typing import Any

from pyspark.errors.exceptions.base import UnsupportedOperationException
from pyspark.sql.connect.expressions import LiteralExpression
from pyspark.sql.connect.plan import LogicalPlan

_CHANGES_ROWS = re.compile(r"\b(insert|merge|update|delete|or\s+replace\s+table)\b", re.IGNORECASE)

_waiting: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


class Observed(LogicalPlan):
    def __init__(self, child: Any, name: str, metrics: tuple[Any, ...]):
        super().__init__(child)
        self._name = name
        self._metrics = metrics

    def plan(self, session: Any) -> Any:
        assert self._child
        relation = self._create_proto_relation()
        relation.collect_metrics.input.CopyFrom(self._child.plan(session))
        relation.collect_metrics.name = self._name
        relation.collect_metrics.metrics.extend(metric.to_plan(session) for metric in self._metrics)
        return relation


def _get(observation: Any) -> dict[str, Any]:
    """The metrics of the first action."""
    if observation._values is None:  # it read cached rows
        if observation._is_outdated:
            raise UnsupportedOperationException(
                "The metrics of observe are not supported after MERGE, or a write in SQL; "
                "run an action such as count() on the observed DataFrame first"
            )
        observation._values = list(observation._totals.first())
    return dict(zip(observation._totals.columns, observation._values, strict=True))


def attach(observation: Any, frame: Any, metrics: tuple[Any, ...]) -> str:
    """The name under which the server is to send the metrics."""
    if hasattr(observation, "_totals"):
        raise AssertionError("an Observation can be used with a DataFrame only once")
    observation._totals = frame.agg(*metrics)
    observation._is_outdated = False
    own = type(observation)
    observation.__class__ = type(own.__name__, (own,), {"get": property(_get), "_values": None})
    name = secrets.token_hex(16)
    _waiting[name] = observation
    return name


def _writes_without_metrics(command: Any) -> bool:
    """Computed afterwards, they would be those of the changed table."""
    sql = command.sql_command
    text = sql.sql
    if hasattr(sql, "input"):  # PySpark 4
        text += sql.input.sql.query or sql.input.with_relations.root.sql.query
    kind = command.WhichOneof("command_type")
    return bool(kind in ("extension", "merge_into_table_command") or _CHANGES_ROWS.search(text))


def listen(client: Any) -> None:
    own_fetch = client._execute_and_fetch_as_iterator

    def fetch(request: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        if _waiting and _writes_without_metrics(request.plan.command):
            for waiting in list(_waiting.values()):
                waiting._is_outdated = True
        for response in own_fetch(request, *args, **kwargs):
            if type(response).__name__ != "PlanObservedMetrics":
                yield response
            elif observation := _waiting.pop(response.name, None):
                observation._values = [LiteralExpression._to_value(value) for value in response.metrics]

    client._execute_and_fetch_as_iterator = fetch
