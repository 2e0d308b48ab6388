"""Scripts with one statement a line, each followed, there or on the next, by what it gives."""

import re
from collections.abc import Iterator
from pathlib import Path

from .replay import Replay


def steps_of(script: str) -> Iterator[tuple[str, str]]:
    """After ` => ` stands an error's class, `refused`, or the rows, with `; ` between them and `, ` in them."""
    for line in filter(None, map(str.strip, re.sub(r"\s+=> ", " => ", script).splitlines())):
        statement, _, said = line.partition(" => ")
        yield statement, said


def assert_transcript(lakehouse: Path, script: str) -> None:
    """Runs the script in a new session. A statement without ` => ` must only succeed."""
    wrong = []
    with Replay(lakehouse) as session:
        for statement, said in steps_of(script):
            outcome = session.attempt(statement)
            if outcome.error:
                found = (
                    "refused"
                    if outcome.refused and said == "refused"
                    else outcome.error_class or outcome.error
                )
            else:
                found = said and ("; ".join(map(", ".join, outcome.rows)) or "no rows")
            if found != said:
                wrong.append(f"{statement} => {found}, not {said or 'success'}. {outcome.error}")
    assert not wrong, "\n".join(wrong)
