"""Random typed expressions, from the forms of forms.txt."""

import random
import re
from collections.abc import Mapping
from pathlib import Path

from .tables import COLUMNS, values_of

Scope = Mapping[str, str]  # the kind of each column, by the text that names it

# Their equal values look the same, unlike 0.0 and -0.0, so any of them can stand for a group.
EXACT = ("bool", "int", "dec", "str", "date", "ts", "ntz")
FLAT = (*EXACT, "dbl")
ANY = (*FLAT, "int", "str", "ints", "strs", "map", "rec")
_GROUPS = {"num": ("int", "dec", "dbl"), "time": ("date", "ts", "ntz"), "any_flat": FLAT, "any": ANY}
_WRITTEN = {"int": "0 1 2 -1 10 3L", "dec": "0.5 1.0 -2.25 100.001", "dbl": "0D 1.5D 2F -1E3"}
_SMALL = ("0", "1", "1", "2", "3", "-1", "-2", "13")
_HOLE = re.compile(r"\{([^{}]+)\}")


def _read_forms() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    _, *parts = re.split(
        r"^\[(\w+)\]$", Path(__file__).with_name("forms.txt").read_text(), flags=re.MULTILINE
    )
    for kind, text in zip(parts[::2], parts[1::2], strict=True):
        forms[kind] = [form.strip() for form in re.split(r"[;\n]", text) if form.strip()]
    return forms


_FORMS = _read_forms()


def scope_of(alias: str = "") -> dict[str, str]:
    """The columns of any of the tables."""
    prefix = f"{alias}." if alias else ""
    return {prefix + name: kind for name, (_, kind, _) in COLUMNS.items()}


def expression(chance: random.Random, kind: str, scope: Scope, depth: int) -> str:
    if kind in _GROUPS:
        kind = chance.choice(_GROUPS[kind])
    if kind == "small":
        ints = [name for name in scope if scope[name] == "int"]
        return (
            f"CAST({chance.choice(ints)} % 4 AS INT)"
            if ints and chance.random() < 0.3
            else chance.choice(_SMALL)
        )
    if depth <= 0:
        return _leaf(chance, kind, scope)
    kinds = {"T": kind, "U": chance.choice(FLAT)}

    def fill(hole: re.Match[str]) -> str:
        if "|" in hole[1]:
            return chance.choice(hole[1].split("|"))
        return expression(chance, kinds.get(hole[1], hole[1]), scope, depth - chance.choice((1, 1, 2)))

    return _HOLE.sub(fill, chance.choice(_FORMS["T" if chance.random() < 0.12 else kind]))


def _leaf(chance: random.Random, kind: str, scope: Scope) -> str:
    names = [name for name in scope if scope[name] == kind]
    if names and chance.random() < 0.75:
        return chance.choice(names)
    column = chance.choice([name for name in COLUMNS if COLUMNS[name][1] == kind])
    if chance.random() < 0.08:
        return f"CAST(NULL AS {COLUMNS[column][0]})"
    if kind in _WRITTEN and chance.random() < 0.7:
        return chance.choice(_WRITTEN[kind].split())
    return chance.choice(values_of(column, edges=chance.random() < 0.3))
