"""Failures with the classes that programs look for."""

from __future__ import annotations

from typing import Any, cast

from pyspark.errors import PySparkRuntimeError, PySparkTypeError


def failure(
    error_class: str, text: str, kind: Any = PySparkRuntimeError, /, **parameters: object
) -> Exception:
    """In the words of the installed PySpark if it has the class with these parameters, and else in `text`."""
    try:
        error = kind(None, error_class, {name: str(value) for name, value in parameters.items()})
    except Exception:
        error = kind(f"[{error_class}] {text}")
    return cast(Exception, error)


def wrong_result(wanted: str, found: object, within: str = "") -> Exception:
    """`within` is "iterator of " if that is where it was found."""
    wanted, actual = within + wanted, within + type(found).__name__
    text = f"The function must give a {wanted}, not {actual}"
    return failure("UDF_RETURN_TYPE", text, PySparkTypeError, expected=wanted, actual=actual)


def require_columns(found: list[object], wanted: list[str], error_class: str) -> None:
    missing = ", ".join(sorted(name for name in wanted if name not in found))
    extra = ", ".join(sorted({str(name) for name in found if name not in wanted}))
    if missing or extra:
        missing, extra = missing and f" Missing: {missing}.", extra and f" Unexpected: {extra}."
        text = f"The columns of the result do not match the schema.{missing}{extra}"
        raise failure(error_class, text, missing=missing, extra=extra)


def require_width(found: int, wanted: int, error_class: str, **parameters: object) -> None:
    if found != wanted:
        text = f"The schema has {wanted} columns, but the result has {found}"
        raise failure(error_class, text, expected=wanted, actual=found, **parameters)
