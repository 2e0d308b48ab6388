"""Random statements for one Iceberg table, in SQL that both Spark and Sandur accept."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

# Few values, so that conditions match; and awkward ones for bounds, transforms and paths.
VALUES = {
    "boolean": ["true", "false"],
    "int": ["0", "1", "-1", "17", "2147483647", "-2147483000"],
    "bigint": ["0", "1", "-17", "9007199254740993", "-9007199254740993"],
    "float": ["0.1", "-2.5", "16777216", "'NaN'", "'Infinity'"],
    "double": ["0.1", "-2.5", "1E300", "'NaN'", "'-Infinity'"],
    "decimal(9,2)": ["0", "-5.00", "0.80", "9999999.99"],
    "decimal(30,2)": ["0.01", "-5.00", "1234567890123456789012345678.91"],
    "string": ["''", "'a'", "'a b'", "'100%'", "'@x/y=z'", "'氷河'", f"'{'z' * 17}🧊'", f"'{'z' * 40}'"],
    "binary": ["X'00'", "X'FF01'", "X'616263'"],
    "date": ["'1969-12-31'", "'1970-01-01'", "'2024-02-29'", "'2024-03-01'"],
    "timestamp": ["'1969-12-31 23:59:59.999999'", "'2024-02-29 23:00:00'", "'2024-03-01 00:00:00.000501'"],
    "timestamp_ntz": ["'1969-12-31 23:30:00'", "'2024-02-29 12:00:00.123456'"],
    "array<int>": ["array()", "array(1, NULL)", "array(3)"],
    "map<string,int>": ["map('a', 1)", "map('a', NULL, 'b', 2)"],
}
WIDER = {"int": "bigint", "float": "double", "decimal(9,2)": "decimal(30,2)"}
BY_NUMBER = ["{}", "bucket(3, {})", "truncate(10, {})"]
BY_TIME = ["{}", "years({})", "months({})", "days({})", "bucket(2, {})"]
TRANSFORMS = {
    "boolean": ["{}"],
    "int": BY_NUMBER,
    "bigint": BY_NUMBER,
    "decimal(9,2)": ["{}", "bucket(3, {})"],
    "string": ["{}", "bucket(3, {})", "truncate(2, {})"],
    "date": BY_TIME,
    "timestamp": [*BY_TIME, "hours({})"],
}
# Iceberg on Spark skips files by bounds that leave NaN out, and so does DuckDB.
WITH_NAN = ("float", "double")


@dataclass(eq=False)
class Column:
    name: str
    kind: str  # a key of VALUES, or "struct"
    fields: list["Column"] = field(default_factory=list)
    partitions: bool = False  # in any spec so far; Iceberg on Spark breaks when such a column is dropped

    @property
    def type(self) -> str:
        fields = ", ".join(f"{column.name}: {column.type}" for column in self.fields)
        return f"struct<{fields}>" if self.fields else self.kind


@dataclass
class Step:
    """A statement with <TABLE> for the table's name, and <SNAPSHOT> for its snapshot after step `back_to`."""

    template: str
    back_to: int | None = None

    def sql(self, table: str, snapshots: Sequence[int]) -> str:
        text = self.template.replace("<TABLE>", f"lake.{table}")
        return text if self.back_to is None else text.replace("<SNAPSHOT>", str(snapshots[self.back_to]))


class Workload:
    """Even seeds use format version 2, and odd ones version 3."""

    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self._format_version = 2 + seed % 2
        self._names = 0
        self._dropped_names: list[str] = []
        self._next_id = 0
        self._id = Column("id", "bigint", partitions=True)
        self._columns = [self._id]
        for _ in range(5):
            self._columns.append(self._new_column())
        self._spec: dict[Column, str] = {}
        self._ancestors: list[int] = []  # steps

    def create(self) -> Step:
        columns = ", ".join(f"{column.name} {column.type}" for column in self._columns)
        for _ in range(self.random.randrange(3)):
            self._new_partition_field()
        partitioning = f"PARTITIONED BY ({', '.join(self._spec.values())})" if self._spec else ""
        properties = f"'format-version' = '{self._format_version}', {self._write_modes()}"
        return Step(
            f"CREATE TABLE <TABLE> ({columns}) USING iceberg {partitioning} TBLPROPERTIES ({properties})"
        )

    def steps(self, count: int) -> Iterator[Step]:
        weights: dict[Callable[[], str | Step | None], int] = {
            self._insert: 6,
            self._delete: 5,
            self._update: 4,
            self._merge: 4,
            self._overwrite: 1,
            self._add_column: 2,
            self._drop_column: 2,
            self._rename_column: 2,
            self._widen_column: 2,
            self._move_column: 1,
            self._change_spec: 3,
            self._change_write_modes: 1,
            self._compact: 3,
            self._roll_back: 2,
        }
        for index in range(count):
            step: str | Step | None = self._insert() if index == 0 else None
            while step is None:
                step = self.random.choices(list(weights), list(weights.values()))[0]()
            self._ancestors.append(index)
            yield Step(step) if isinstance(step, str) else step

    def condition(self, *, with_nan: bool = False) -> str:
        comparable = [
            (path, column)
            for path, column, _ in self._walk()
            if column.kind in VALUES and "<" not in column.kind and (with_nan or column.kind not in WITH_NAN)
        ]

        def comparison() -> str:
            path, column = self.random.choice(comparable)
            if column is self._id:
                return f"id {self.random.choice(['<', '>', '='])} {self.random.randrange(self._next_id + 1)}"
            if column.kind == "binary" or self.random.random() < 0.2:
                return f"{path} IS {self.random.choice(['', 'NOT '])}NULL"
            if self.random.random() < 0.2:
                return f"{path} IN ({self._literal(column)}, {self._literal(column)})"
            return (
                f"{path} {self.random.choice(['=', '=', '!=', '<', '<=', '>', '>='])} {self._literal(column)}"
            )

        joint = self.random.choice([None, None, "AND", "OR"])
        return f"({comparison()} {joint} {comparison()})" if joint else f"({comparison()})"

    def _walk(self) -> Iterator[tuple[str, Column, list[Column]]]:
        """Each column and struct field, with its path and the list that holds it."""
        for column in self._columns:
            yield column.name, column, self._columns
            for inner in column.fields:
                yield f"{column.name}.{inner.name}", inner, column.fields

    def _new_name(self) -> str:
        if self._dropped_names and self.random.random() < 0.7:
            return self._dropped_names.pop()
        self._names += 1
        return f"c{self._names}"

    def _new_column(self, *, may_nest: bool = True) -> Column:
        if may_nest and self.random.random() < 0.15:
            return Column(self._new_name(), "struct", [self._new_column(may_nest=False) for _ in range(2)])
        return Column(self._new_name(), self.random.choice([*VALUES, "int", "string"]))

    def _literal(self, column: Column) -> str:
        if column.fields:
            members = [f"'{inner.name}', {self._value(inner)}" for inner in column.fields]
            return f"named_struct({', '.join(members)})"
        return f"CAST({self.random.choice(VALUES[column.kind])} AS {column.type})"

    def _value(self, column: Column) -> str:
        return f"CAST(NULL AS {column.type})" if self.random.random() < 0.2 else self._literal(column)

    def _source(self, old_ids: int = 0) -> str:
        """Rows with distinct ids, of which some may be in the table."""
        count = self.random.randint(3, 12)
        ids = self.random.sample(range(self._next_id), min(old_ids, self._next_id))
        ids += range(self._next_id, self._next_id + count)
        self._next_id += count
        rows = [", ".join(f"{i}L" if c is self._id else self._value(c) for c in self._columns) for i in ids]
        return f"SELECT * FROM VALUES ({'), ('.join(rows)}) AS v({', '.join(c.name for c in self._columns)})"

    def _some_rows(self) -> str:
        every_nth = f"id % {self.random.randint(2, 4)} = {self.random.randrange(2)}"
        return self.random.choice([every_nth, self.condition(), f"{every_nth} AND {self.condition()}"])

    def _merge_assignment(self) -> str:
        """Of a whole column: with Delta's extension loaded, Spark refuses a struct's field in any MERGE."""
        column = self.random.choice([column for column in self._columns if column is not self._id])
        return f"t.{column.name} = {self._value(column)}"

    def _insert(self) -> str:
        return f"INSERT INTO <TABLE> {self._source()}"

    def _overwrite(self) -> str:
        return f"INSERT OVERWRITE <TABLE> {self._source(old_ids=2)}"

    def _delete(self) -> str:
        return f"DELETE FROM <TABLE> WHERE {self._some_rows()}"

    def _update(self) -> str:
        path, column, _ = self.random.choice([entry for entry in self._walk() if entry[1] is not self._id])
        return f"UPDATE <TABLE> SET {path} = {self._value(column)} WHERE {self._some_rows()}"

    def _merge(self) -> str:
        clauses = [
            "WHEN MATCHED AND s.id % 3 = 0 THEN DELETE",
            f"WHEN MATCHED THEN UPDATE SET {self.random.choice(['*', self._merge_assignment()])}",
            "WHEN NOT MATCHED AND s.id % 4 != 0 THEN INSERT *",
            f"WHEN NOT MATCHED BY SOURCE AND t.id % 5 = 0 THEN "
            f"{self.random.choice(['DELETE', 'UPDATE SET ' + self._merge_assignment()])}",
        ]
        chosen = " ".join([clause for clause in clauses if self.random.random() < 0.6] or clauses[1:3])
        return f"MERGE INTO <TABLE> t USING ({self._source(old_ids=6)}) s ON t.id = s.id {chosen}"

    def _add_column(self) -> str:
        parent = self.random.choice([None, *(column for column in self._columns if column.fields)])
        column = self._new_column(may_nest=parent is None)
        (parent.fields if parent else self._columns).append(column)
        return (
            f"ALTER TABLE <TABLE> ADD COLUMN {parent.name + '.' if parent else ''}{column.name} {column.type}"
        )

    def _drop_column(self) -> str | None:
        path, column, siblings = self.random.choice(list(self._walk()))
        if column.partitions or len(siblings) <= (2 if siblings is self._columns else 1):
            return None
        siblings.remove(column)
        self._dropped_names.append(column.name)
        return f"ALTER TABLE <TABLE> DROP COLUMN {path}"

    def _rename_column(self) -> str | None:
        path, column, _ = self.random.choice(list(self._walk()))
        if column.partitions:
            return None
        old, column.name = column.name, self._new_name()
        self._dropped_names.append(old)
        return f"ALTER TABLE <TABLE> RENAME COLUMN {path} TO {column.name}"

    def _widen_column(self) -> str | None:
        path, column, _ = self.random.choice(list(self._walk()))
        if column.kind not in WIDER:
            return None
        column.kind = WIDER[column.kind]
        return f"ALTER TABLE <TABLE> ALTER COLUMN {path} TYPE {column.kind}"

    def _move_column(self) -> str | None:
        path, column, siblings = self.random.choice(list(self._walk()))
        if column is siblings[0]:
            return None
        siblings.insert(0, siblings.pop(siblings.index(column)))
        return f"ALTER TABLE <TABLE> ALTER COLUMN {path} FIRST"

    def _new_partition_field(self) -> str | None:
        column = self.random.choice(self._columns)
        transforms = (
            ["bucket(2, {})", "truncate(10, {})"] if column is self._id else TRANSFORMS.get(column.kind)
        )
        if not transforms or column in self._spec:
            return None
        column.partitions = True
        self._spec[column] = self.random.choice(transforms).format(column.name)
        return self._spec[column]

    def _change_spec(self) -> str | None:
        if self._spec and self.random.random() < 0.4:
            dropped = self._spec.pop(self.random.choice(list(self._spec)))
            return f"ALTER TABLE <TABLE> DROP PARTITION FIELD {dropped}"
        added = self._new_partition_field()
        return added and f"ALTER TABLE <TABLE> ADD PARTITION FIELD {added}"

    def _write_modes(self) -> str:
        modes = ["merge-on-read", "merge-on-read", "copy-on-write"]
        return ", ".join(
            f"'write.{op}.mode' = '{self.random.choice(modes)}'" for op in ("delete", "update", "merge")
        )

    def _change_write_modes(self) -> str:
        return f"ALTER TABLE <TABLE> SET TBLPROPERTIES ({self._write_modes()})"

    def _compact(self) -> str:
        if self.random.random() < 0.3:
            return "CALL system.rewrite_manifests('<TABLE>')"
        options = self.random.choice(["'rewrite-all', 'true'", "'min-input-files', '2'"])
        return f"CALL system.rewrite_data_files(table => '<TABLE>', options => map({options}))"

    def _roll_back(self) -> Step | None:
        if len(self._ancestors) < 3:
            return None
        del self._ancestors[self.random.randrange(1, len(self._ancestors)) :]
        return Step("CALL system.rollback_to_snapshot('<TABLE>', <SNAPSHOT>)", self._ancestors[-1])
