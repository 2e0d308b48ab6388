"""Short ways to write the values and expressions that a Judge takes."""

import re
from collections.abc import Iterable

from .expressions import Domain, Judge


def quoted(text: str) -> str:
    """A string literal."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def texts(*values: str, of: str = "string") -> Domain:
    """The domain of these strings, cast to the type `of`."""
    return Domain(of, [quoted(value) for value in values])


def words(text: str) -> list[str]:
    return text.split()


def listed(text: str) -> list[str]:
    """The expressions between line ends, or semicolons with a space after them."""
    return [part.strip() for part in re.split(r"; |\n", text) if part.strip()]


def assert_agree(judge: Judge, expressions: Iterable[str]) -> None:
    __tracebackhide__ = True
    differences = judge.differences(list(expressions))
    if differences:
        raise AssertionError("\n".join(differences))
