"""The session of sandur.spark(), where classic PySpark's differs from Spark Connect's."""

from __future__ import annotations

import functools
import json
import re
import secrets
import string
import warnings
from typing import Any

import numpy
import pandas
import pyarrow
from pyspark.errors import PySparkTypeError
from pyspark.errors.exceptions.connect import SparkConnectException
from pyspark.sql import types
from pyspark.sql.connect import dataframe, proto
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.expressions import ColumnReference
from pyspark.sql.connect.plan import LogicalPlan
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.connect.session import SparkSession

from . import observation, rows
from .frame import IS_PYSPARK_3, DataFrame, adopt, frame_of
from .rdd import RDD

_Frame: Any = dataframe.DataFrame
_private: Any = types
_ARROW = "spark.sql.execution.arrow.pyspark.enabled"
# The arguments of PySpark's inference, by their settings.
_INFERENCE = {
    "infer_dict_as_struct": "spark.sql.pyspark.inferNestedDictAsStruct.enabled",
    "infer_array_from_first_element": "spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled",
}


class ClassicSession(SparkSession):
    _released: list[str]  # see steps.py

    def _prepare(self) -> None:
        client: Any = self.client
        self._released = []
        observation.listen(client)
        if IS_PYSPARK_3:  # it spells out every plan for its log, even one that is off
            client._proto_to_string = lambda message: type(message).__name__

    @property
    def read(self) -> DataFrameReader:
        return _Reader(self)

    def sql(self, sqlQuery: str, args: Any = None, **kwargs: Any) -> Any:
        formatter = _Formatter()
        try:
            return super().sql(formatter.format(sqlQuery, **kwargs) if kwargs else sqlQuery, args)
        finally:
            for name in formatter.views.values():
                self.catalog.dropTempView(name)

    def createDataFrame(
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
    ) -> Any:
        if isinstance(data, _Frame):
            raise PySparkTypeError("[SHOULD_NOT_DATAFRAME] Argument `data` should not be a DataFrame.")
        if isinstance(data, numpy.ndarray | pyarrow.Table):
            return super().createDataFrame(data, schema)
        if isinstance(schema, str):
            schema = self.client._analyze(method="ddl_parse", ddl_string=schema).parsed
        elif isinstance(schema, list | tuple):
            schema = list(schema)
        elif schema is not None and not isinstance(schema, types.DataType):
            raise PySparkTypeError(
                f"The schema must be a type, its DDL or a list of names, not {type(schema)}"
            )
        if isinstance(data, pandas.DataFrame):
            return self._from_pandas(data, schema, verifySchema)
        if isinstance(data, RDD):
            return self._from_rows(data.collect(), schema, verifySchema, lazily=samplingRatio is None)
        return self._from_rows(list(data), schema, verifySchema)

    def _from_pandas(self, data: Any, schema: Any, verifies: bool) -> Any:
        uses_arrow, zone = self.client.get_configs(_ARROW, "spark.sql.session.timeZone")
        if str(uses_arrow).lower() == "true" and len(data) > 0:
            try:
                return self._through_arrow(data, schema)
            except SparkConnectException:
                raise
            except Exception as error:
                warnings.warn(f"createDataFrame goes row by row, since Arrow failed: {error}", stacklevel=3)
        names = [str(name) for name in data.columns]
        return self._from_rows(
            rows.rows_of_pandas(data, str(zone)), names if schema is None else schema, verifies
        )

    def _through_arrow(self, data: Any, schema: Any) -> Any:
        """Spark Connect infers TIMESTAMP_NTZ for datetime objects, as pandas keeps those of the year 9999."""
        if isinstance(
            schema, list
        ):  # as in classic Spark, a column without a name goes, and so does a spare name
            data, schema = data.iloc[:, : len(schema)], schema[: data.shape[1]]
        frame = super().createDataFrame(data, schema)
        if isinstance(schema, types.DataType):
            return frame
        zoned, count = re.subn(r'(?<=[tT]ype":)"timestamp_ntz"', '"timestamp"', frame.schema.json())
        return super().createDataFrame(data, types.StructType.fromJson(json.loads(zoned))) if count else frame

    def _from_rows(self, data: list[Any], schema: Any, verifies: bool, lazily: bool = False) -> Any:
        if not isinstance(schema, types.DataType):
            settings = self.client.get_configs(*_INFERENCE.values())
            options = {
                name: str(value).lower() == "true" for name, value in zip(_INFERENCE, settings, strict=True)
            }
            names, schema = schema, rows.infer(data, schema and list(schema), options, lazily)
            data = list(map(_private._create_converter(schema), data))
            for number, name in enumerate(names or ()):
                schema.fields[number].name = schema.names[number] = name
        else:
            is_struct = isinstance(schema, types.StructType)
            verify = _private._make_type_verifier(schema, name=None if is_struct else "field value")
            for row in data if verifies else ():
                verify(row)
            if not is_struct:
                data, schema = [(value,) for value in data], types.StructType().add("value", schema)
        if len(schema) == 0:
            return self.range(len(data)).select()
        try:
            table = rows.table_of(data, schema)
        except NotImplementedError:  # a type such as TIME, whose values Spark Connect converts alike
            return super().createDataFrame(data, schema)
        return frame_of(self, rows.LocalData(self.client, table, schema))


class _Formatter(string.Formatter):
    """Of spark.sql("SELECT {df.name} FROM {df}", df=df)."""

    def __init__(self) -> None:
        self.views: dict[int, str] = {}

    def get_field(self, field_name: str, args: Any, kwargs: Any) -> Any:
        value, first = super().get_field(field_name, args, kwargs)
        if isinstance(value, str):
            value = "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
        elif isinstance(value, Column):
            expression = vars(value)["_expr"]
            if not isinstance(expression, ColumnReference):
                raise ValueError(f"{field_name} in sql() must be a plain column, such as df.name")
            name = expression.name()
            value = name if "`" in name else ".".join(f"`{part}`" for part in name.split("."))
        elif isinstance(value, _Frame):
            if id(value) not in self.views:
                self.views[id(value)] = f"_pyspark_{secrets.token_hex(16)}"
                value.createOrReplaceTempView(self.views[id(value)])
            value = self.views[id(value)]
        return value, first


class _Parsed(LogicalPlan):
    """The texts of a DataFrame, read as `source` would read those of a file."""

    def __init__(self, texts: Any, source: Any):
        super().__init__(texts)
        self._source = source

    def plan(self, session: Any) -> Any:
        assert self._child
        source = self._source.plan(session).read.data_source
        relation = self._create_proto_relation()
        relation.parse.input.CopyFrom(self._child.plan(session))
        relation.parse.format = getattr(proto.Parse, f"PARSE_FORMAT_{source.format.upper()}")
        relation.parse.options.update(source.options)
        if source.schema:
            relation.parse.schema.unparsed.data_type_string = source.schema
        return relation


class _Reader(DataFrameReader):
    """Its json() and csv() also take an RDD of texts."""

    _texts: Any = None

    def json(self, path: Any, *args: Any, **kwargs: Any) -> Any:
        return super().json(self._path_for(path), *args, **kwargs)

    def csv(self, path: Any, *args: Any, **kwargs: Any) -> Any:
        return super().csv(self._path_for(path), *args, **kwargs)

    def _path_for(self, path: Any) -> Any:
        if isinstance(path, RDD):
            texts = [each.decode() if isinstance(each, bytes) else str(each) for each in path.collect()]
            path = path.context._session.createDataFrame(texts, types.StringType())
        self._texts = path if isinstance(path, _Frame) else None
        return path if self._texts is None else "texts"

    def _df(self, plan: Any) -> Any:
        texts, self._texts = self._texts, None
        return super()._df(plan if texts is None else _Parsed(texts._plan, plan))


def _adopting(make: Any) -> Any:
    @functools.wraps(make)
    def made(first: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(first, DataFrame):  # PySpark 4.0 and 4.1 call __init__ twice
            return None
        result = make(first, *args, **kwargs)
        frame = first if result is None else result
        if isinstance(frame._session, ClassicSession):
            adopt(frame)
        return result

    return made


# Classic Spark keeps this to the driver's log.
warnings.filterwarnings("ignore", "WARN WindowExpression", module=r"pyspark\.sql\.connect")

if IS_PYSPARK_3:
    from . import pyspark3  # noqa: F401

    _Frame.withPlan = classmethod(_adopting(_Frame.withPlan.__func__))
else:
    _Frame.__init__ = _adopting(_Frame.__init__)
