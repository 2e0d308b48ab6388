"""The lists of golden cases that are left out, or that are known not to agree.

    refuses: A sentence that gives the reason.
        some/file 3 7-9

A file's name without numbers stands for all of its cases.
"""

from pathlib import Path

from .golden_files import cases_of

LEFT_OUT = "left out"


def listed_cases() -> dict[str, str]:
    """The word before the reason, by the name of each case."""
    listed: dict[str, str] = {}
    for path in sorted(Path(__file__).with_name("golden").glob("*.txt")):
        kind = ""
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            if not line.startswith(" "):
                kind, _, reason = line.partition(": ")
                assert reason, f"{path.name} gives no reason in: {line}"
                continue
            file, *ranges = line.split()
            for span in ranges or [f"1-{len(cases_of(file))}"]:
                first, _, last = span.partition("-")
                for number in range(int(first), int(last or first) + 1):
                    assert f"{file} {number}" not in listed, f"{file} {number} is listed twice"
                    listed[f"{file} {number}"] = kind
    return listed


def spans(numbers: list[int]) -> str:
    """As a list has them."""
    firsts = [number for number in numbers if number - 1 not in numbers]
    lasts = [number for number in numbers if number + 1 not in numbers]
    return " ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))
