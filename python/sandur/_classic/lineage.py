"""A column of a related DataFrame, as in `df.select(df.filter(...).name)`.

Classic Spark knows a column wherever it was passed on. Spark Connect knows it only above the very DataFrame that
it was taken from. So such a column is taken from the nearest step that both DataFrames share.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Iterator
from typing import Any

from pyspark.sql.connect import proto

from .steps import Step

_PASS_ALL_ON = {
    *("Filter", "Sort", "Limit", "Offset", "Deduplicate", "Sample", "StatSampleBy", "NADrop", "Drop"),
    *("SubqueryAlias", "SetOperation", "Hint", "Repartition", "RepartitionByExpression", "Observed"),
}

_sources: weakref.WeakValueDictionary[int, Step] = weakref.WeakValueDictionary()


def note_source(column: Any, step: Step) -> None:
    _sources[step.id] = column._expr._source = step


def rebind(step: Step, client: Any) -> bool:
    """False if the step has no such column."""
    inputs = [each.id for each in step.inputs]
    columns = [column for column in _columns_in(step.alone(client)) if column.plan_id not in inputs]
    below = {each.id for each in step.walk()} if columns else set()
    moves = {}
    for column in columns:
        source = _sources.get(column.plan_id)
        name = column.unparsed_identifier
        while source and source.id not in below:
            source = _giver(source, name.strip("`").lower(), client)
        if source and source.id in below and source.id != column.plan_id:
            moves[column.plan_id, name] = source.id
    if moves:
        step.amend(functools.partial(_move, moves))
    return bool(moves)


def _move(moves: dict[tuple[int, str], int], relation: Any) -> None:
    for column in _columns_in(relation):
        column.plan_id = moves.get((column.plan_id, column.unparsed_identifier), column.plan_id)


def _columns_in(message: Any) -> Iterator[Any]:
    if message.DESCRIPTOR.name == "UnresolvedAttribute" and message.HasField("plan_id"):
        yield message
    for field, value in message.ListFields():
        if field.message_type and not field.message_type.GetOptions().map_entry:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _columns_in(part)


def _giver(step: Step, name: str, client: Any) -> Step | None:
    """The input from which the step has its column of this name, unchanged."""
    if step.kind != "Join":
        return step.inputs[0] if _passes_on(step, name, client) else None
    join = step.alone(client).join
    left, right = step.inputs
    if name in map(str.lower, join.using_columns):
        return {join.JOIN_TYPE_FULL_OUTER: None, join.JOIN_TYPE_RIGHT_OUTER: right}.get(join.join_type, left)
    schema = client._analyze(method="schema", plan=proto.Plan(root=left.plan(client))).schema
    return left if name in map(str.lower, schema.names) else right


def _passes_on(step: Step, name: str, client: Any) -> bool:
    """Whether the step's column of this name is that of its first input."""
    if "." in name or not step.is_plain:
        return False
    if step.kind in _PASS_ALL_ON:
        return True
    relation = step.alone(client)
    renames = relation.with_columns_renamed
    made = [each.name[0] for each in relation.with_columns.aliases] + list(
        renames.rename_columns_map.values()
    )
    made += [each.new_col_name for each in getattr(renames, "renames", ())]
    if step.kind in ("WithColumns", "WithColumnsRenamed"):
        return name not in map(str.lower, made)
    items = [*relation.project.expressions, *relation.aggregate.grouping_expressions]
    kept = [each.unresolved_attribute.unparsed_identifier.strip("`").lower() for each in items]
    return name in kept
