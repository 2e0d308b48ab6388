"""Follows a notebook's Python far enough to know its imports, its SQL, and which values are RDDs or streams."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Callable, Iterable

from . import rules, sql_text
from .sql_text import HOLE

_FUNCTIONS = re.compile(r"pyspark\.sql\.(?:connect\.)?functions\.(\w+)")
# The methods that give an RDD, of the context and of an RDD, but not their actions.
_MAKE_RDD = re.compile(
    r"parallelize|range|emptyRDD|\w+Files?|map\w*|flatMap\w*|filter|distinct|union|keys|values|keyBy|zip\w*|sample"
    r"|(?!count)\w+By(Key)?|\w*[jJ]oin|cache|persist|repartition|coalesce|glom|cartesian|subtract|intersection"
)
_ENDS_STREAM = {"start", "toTable", "count", "printSchema", "explain", "createOrReplaceTempView"}


class PythonCode(ast.NodeVisitor):
    """One serves all cells in order, as their variables do.

    A value's kind is a dotted name that was imported, or one of "sc", "rdd", "stream" and the keys of rules.FORMATS.
    """

    def __init__(self, on_magic: Callable[[str, str], None]):
        self.found: list[tuple[int, str]] = []
        self.registered: set[str] = set()  # the names of the notebook's own SQL functions
        self._formats: set[str] = set()  # and those of its own data sources
        self._on_magic = on_magic
        self._kinds = {"sc": "sc"}
        self._texts: dict[str, str] = {}
        self._has_all_functions = False
        self.line = 1

    def visit(self, node: ast.AST) -> None:
        self.line = getattr(node, "lineno", self.line)
        super().visit(node)

    def add(self, texts: Iterable[str]) -> None:
        self.found += [(self.line, text) for text in texts]

    def add_sql(self, script: str, first_line: int) -> None:
        found = sql_text.in_script(script, self.registered)
        self.found += [(first_line + line - 1, text) for line, text in found]

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        if any(ast.unparse(base).endswith("DataSource") for base in node.bases):
            methods = [
                part for part in node.body if isinstance(part, ast.FunctionDef) and part.name == "name"
            ]
            texts = [
                part.value for each in methods for part in ast.walk(each) if isinstance(part, ast.Constant)
            ]
            self._formats |= {str(name).lower() for name in (node.name, *texts)}
        self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            top = alias.name.partition(".")[0]
            self._kinds[alias.asname or top] = f".{alias.name if alias.asname else top}"
            self._note_module(alias.name)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            self._kinds[alias.asname or alias.name] = f".{node.module}.{alias.name}"
            self._has_all_functions |= (node.module, alias.name) == ("pyspark.sql.functions", "*")
            self._note_module(f"{node.module}.{alias.name}")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._kinds[node.name] = ""
        outer = dict(self._kinds), dict(self._texts)
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg) and argument.arg != "sc":
                self._bind(argument.arg, None)
        self.generic_visit(node)
        self._kinds, self._texts = outer

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            for name in ast.walk(target):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                    self._bind(name.id, node.value if name is target else None)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        if isinstance(node.target, ast.Name) and node.target.id in self._texts:
            self._texts[node.target.id] += f" {HOLE} "

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self._bind(node.id, None)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.generic_visit(node)
        self.line = node.end_lineno or node.lineno
        owner, name = self._kind(node.value), node.attr
        is_on_java = isinstance(node.value, ast.Attribute) and node.value.attr == "_jsc"
        if name in rules.ATTRIBUTES:
            self.add([f"{rules.ATTRIBUTES[name]}: {name}"])
        elif is_on_java and name not in rules.ON_JAVA_CONTEXT:
            self.add([f"the JVM: _jsc.{name}"])
        elif owner in ("sc", "rdd") and not _has(owner, name):
            self.add([f"general RDDs: {owner}.{name}"])

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        self.line = node.func.end_lineno or node.lineno
        callee = self._kind(node.func)
        self._note_module(callee[1:])
        if function := _FUNCTIONS.fullmatch(callee[1:]):
            self._note_function(function[1], node)
        elif isinstance(node.func, ast.Name):
            name = node.func.id
            if self._has_all_functions and name not in self._kinds and name in _pyspark_functions():
                self._note_function(name, node)
        elif isinstance(node.func, ast.Attribute):
            self._note_method(node.func, node)

    def _note_module(self, dotted: str) -> None:
        self.add(
            f"{what}: {dotted}"
            for module, what in rules.MODULES.items()
            if f"{dotted}.".startswith(f"{module}.")
        )

    def _note_function(self, name: str, call: ast.Call) -> None:
        if name == "expr":
            self._note_expressions(call.args)
        elif name.lower() not in rules.PYTHON_ONLY and name.islower():
            self.add(sql_text.in_function(name))

    def _note_expressions(self, arguments: list[ast.expr]) -> None:
        for argument in arguments:
            if (text := self._text(argument)) != HOLE:
                self.add_sql(f"SELECT {text}", argument.lineno)

    def _note_method(self, method: ast.Attribute, call: ast.Call) -> None:
        owner, name = self._kind(method.value), method.attr
        texts = [self._text(argument) for argument in call.args[:3]]
        first, second = [*texts, HOLE, HOLE][:2]
        named = {keyword.arg: self._text(keyword.value) for keyword in call.keywords}
        if name in ("run_cell_magic", "run_line_magic"):  # as IPython spells them
            self._on_magic(first, "\n".join(texts[1:]))
        elif (
            name == "sql"
            and first != HOLE
            and ast.unparse(method.value).lower().endswith(("spark", "session", "context"))
        ):
            is_here = not isinstance(call.args[0], ast.Name)
            script = re.sub(r"\{\w+\}", HOLE, first) if named else first
            if is_here:
                self.add_sql(script, call.args[0].lineno)
            else:
                self.add(text for _, text in sql_text.in_script(script, self.registered))
        elif name in ("selectExpr", "where", "filter") and not owner.startswith("."):
            self._note_expressions(call.args if name == "selectExpr" else call.args[:1])
        elif name == "register":
            self.registered.add(named.get("name", first).lower())
        elif name in ("set", "config"):
            self.add(sql_text.in_setting(first, second))
        elif owner in rules.FORMATS:
            source = (
                first
                if name == "format"
                else name
                if name in rules.FORMAT_METHODS
                else named.get("format", HOLE)
            )
            if HOLE not in source and source.lower() not in rules.FORMATS[owner] | self._formats:
                self.add([f"the format {source} in {owner}"])
        if owner in ("stream", "readStream", "writeStream"):
            self.add(self._refused_on_stream(owner, name, call, first))

    def _refused_on_stream(self, owner: str, method: str, call: ast.Call, first: str) -> Iterable[str]:
        if method == "join" and call.args and self._kind(call.args[0]) == "stream":
            yield "a join of two streams"
        if method == "trigger":
            yield from (f"the trigger {k.arg}" for k in call.keywords if k.arg in ("continuous", "realTime"))
        if method == "option" and first.lower() in rules.STREAM_OPTIONS:
            yield f"the stream option {first}"
        if method in rules.STREAM_STEPS:
            yield f"{method} on a stream"

    def _bind(self, name: str, value: ast.expr | None) -> None:
        self._kinds[name], self._texts[name] = (self._kind(value), self._text(value)) if value else ("", HOLE)

    def _kind(self, node: ast.expr) -> str:
        """An imported name starts with a dot."""
        if isinstance(node, ast.Name):
            return self._kinds.get(node.id, "")
        if isinstance(node, ast.Attribute):
            if node.attr in ("rdd", "sparkContext", *rules.FORMATS):
                return node.attr.replace("sparkContext", "sc")
            owner = self._kind(node.value)
            return f"{owner}.{node.attr}" if owner.startswith(".") else ""
        if not isinstance(node, ast.Call):
            return ""
        if not isinstance(node.func, ast.Attribute):
            return "sc" if self._kind(node.func).endswith(".SparkContext") else ""
        owner, method = self._kind(node.func.value), node.func.attr
        if owner.endswith(".SparkContext"):
            return "sc"
        if owner in ("sc", "rdd"):
            return "rdd" if _MAKE_RDD.fullmatch(method) else ""
        if owner in ("read", "readStream") and method in ("load", "table", *rules.FORMAT_METHODS):
            return "stream" if owner == "readStream" else ""
        return "" if owner.startswith(".") or method in _ENDS_STREAM else owner

    def _text(self, node: ast.expr) -> str:
        """The string that it gives, with HOLE for each part that is not written out."""
        match node:
            case ast.Constant(value=str() | int() as value):
                return str(value).lower() if isinstance(value, bool) else str(value)
            case ast.Name():
                return self._texts.get(node.id, HOLE)
            case ast.JoinedStr():
                return "".join(
                    str(part.value) if isinstance(part, ast.Constant) else HOLE for part in node.values
                )
            case ast.BinOp(op=ast.Add()):
                return self._text(node.left) + self._text(node.right)
            case ast.BinOp(op=ast.Mod()):
                return re.sub(r"%(\(\w+\))?[sd]", HOLE, self._text(node.left))
            case ast.Call(func=ast.Attribute(attr="format" | "strip", value=template)):
                return re.sub(r"\{[^{}]*\}", HOLE, self._text(template))
        return HOLE


def _has(kind: str, name: str) -> bool:
    from .._classic.rdd import RDD
    from .._context import Context

    owner = Context if kind == "sc" else RDD
    return name.startswith("_") or hasattr(owner, name) or name in owner.__init__.__code__.co_names


@functools.cache
def _pyspark_functions() -> set[str]:
    from pyspark.sql import functions

    return {
        name for name, value in vars(functions).items() if "sql.functions" in getattr(value, "__module__", "")
    }
