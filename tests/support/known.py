"""Lists of the outside cases that Sandur is known to fail."""

from collections.abc import Mapping
from pathlib import Path


def assert_only_known_failures(failures: Mapping[str, str], listing: Path) -> None:
    """`failures` has the detail of each by its line in `listing`. A listed case that passes is an error too."""
    __tracebackhide__ = True
    lines = listing.read_text(encoding="utf-8").splitlines()
    known = {line for line in lines if line and not line.startswith("#")}
    changes = [f"New failure: {name}\n  {detail}" for name, detail in failures.items() if name not in known]
    changes += [
        f"No longer fails; take it out of {listing.name}: {name}" for name in sorted(known - {*failures})
    ]
    if changes:
        raise AssertionError("\n".join(changes))
