"""Reads of plain files that run in any SparkSession, and generators of such reads."""

import json
import tempfile
from pathlib import Path
from random import Random
from typing import Any, NamedTuple


class Read(NamedTuple):
    format: str
    files: dict[str, Any]  # by path: text, bytes, or the columns of a Parquet file
    options: dict[str, Any]  # "{}" in a value stands for the folder
    schema: str | None = None
    paths: tuple[str, ...] = ("",)
    then: str = ""  # such as ".select('a')"

    def save(self, folder: Path) -> dict[str, Any]:
        """Writes the files, and gives the rest as `outcomes` takes it."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        for name, content in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, dict):
                pq.write_table(pa.table(content), path)
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        options = {key: str(value).replace("{}", str(folder)) for key, value in self.options.items()}
        paths = [str(folder / path) for path in self.paths]
        return {**self._asdict(), "files": None, "options": options, "paths": paths}


def csv(text: str | bytes, schema: str | None = None, then: str = "", **options: Any) -> Read:
    return Read("csv", {"in.csv": text}, options, schema, then=then)


def json_file(text: str | bytes, schema: str | None = None, then: str = "", **options: Any) -> Read:
    return Read("json", {"in.json": text}, options, schema, then=then)


def outcomes(spark: Any, reads: list[dict[str, Any]]) -> list[Any]:
    """For each read its columns and its sorted rows, or the message of its error."""
    found: list[Any] = []
    for read in reads:
        try:
            frame = spark.read.load(read["paths"], read["format"], read["schema"], **read["options"])
            frame = eval("frame" + read["then"], {"frame": frame})
            rows = sorted(
                repr(tuple(bytes(v) if isinstance(v, bytearray) else v for v in row))
                for row in frame.collect()
            )
            found.append([[list(column) for column in frame.dtypes], rows])
        except Exception as error:
            found.append(str(error)[:600])
    return found


def outcomes_of_own_files(spark: Any, reads: list[tuple[Any, ...]]) -> list[Any]:
    """The same for the fields of each Read, whose files it writes by itself."""
    with tempfile.TemporaryDirectory() as folder:
        return outcomes(spark, [Read(*read).save(Path(folder, str(n))) for n, read in enumerate(reads)])


CELLS = {
    "int": ["1", "-7", "007", "+3", "2147483647"],
    "bigint": ["3000000000", "-1", "9223372036854775807"],
    "decimal(30,2)": ["12345678901234567890123", "1,234.50", "1.005", "-0.1", "1e2", "5."],
    "double": ["1.5", "1e-3", "NaN", "Inf", "-Inf", "Infinity", ".5", "2d", "3"],
    "boolean": ["true", "FALSE", "True"],
    "date": ["2024-02-29", "1969-12-31", "2024-01-05"],
    "timestamp": [
        "2024-02-29 10:00:00",
        "2024-01-31T09:00:00.123456789+01:00",
        "2024-03-01",
        "2024-1-5 1:2:3",
    ],
    "string": ["a", "氷河", "a,b", "x;y|z", 'say "hi"', "it's", "back\\slash", "#1", "two words"],
}
ODD_CELLS = ["", "", "NA", " 1", "1 ", " ", "x", "nan", "yes", "1.0", "2024-1x", "99999999999"]
MODES = ["PERMISSIVE", "DROPMALFORMED", "FAILFAST"]


def _some(random: Random, share: float, **choices: list[Any]) -> dict[str, Any]:
    return {key: random.choice(values) for key, values in choices.items() if random.random() < share}


def _schema(random: Random, columns: list[str], options: dict[str, Any]) -> str:
    if random.random() < 0.4:
        name = options.get("columnNameOfCorruptRecord", "_corrupt_record")
        columns.insert(random.randint(0, len(columns)), f"{name} string")
    return ", ".join(columns)


def random_csv(random: Random) -> Read:
    """With faults of every kind, but no well-formed record that Spark mangles."""
    options = _some(random, 0.6, header=[True], inferSchema=[True])
    options |= _some(
        random,
        0.2,
        sep=[";", "\t", "|", "::"],
        quote=["'"],
        escape=['"', "\\"],
        comment=["#"],
        nullValue=["NA", "x"],
        emptyValue=["none"],
        nanValue=["nan"],
        ignoreLeadingWhiteSpace=[True],
        ignoreTrailingWhiteSpace=[True],
        multiLine=[True],
        preferDate=[False],
        mode=MODES,
        columnNameOfCorruptRecord=["bad"],
        timeZone=["Asia/Tokyo"],
    )
    sep, quote = options.get("sep", ","), options.get("quote", '"')
    escape = options.get("escape", "\\")
    types = random.choices(list(CELLS), k=random.randint(1, 4))

    def written(text: str) -> str:
        if sep in text or quote in text or "\n" in text or random.random() < 0.2:
            return quote + "".join(escape + c if c in (quote, escape) else c for c in text) + quote
        return text

    def cell(kind: str) -> str:
        if options.get("multiLine") and kind == "string" and random.random() < 0.3:
            return written("two\nlines")
        if not options.get("multiLine") and random.random() < 0.03:
            return random.choice([f"{quote}a{quote}b", f"a{quote}b{quote}", f"{quote}a{quote} "])
        return written(random.choice(ODD_CELLS if random.random() < 0.12 else CELLS[kind]))

    lines = []
    if "header" in options:
        names = [random.choice([f"c{i}", f"c{i}", f" c{i}", "", "same", "SAME"]) for i in range(len(types))]
        lines.append(sep.join(map(written, names)) or "c")
    for _ in range(random.randint(1, 7)):
        cells = [cell(kind) for kind in types]
        lines.append(sep.join(random.choices([cells, cells[:-1], [*cells, "9"]], [8, 1, 1])[0]))
        lines += random.choices([[], [""], ["# note"]], [10, 1, 1])[0]
    lines.append(sep.join(written(CELLS[kind][0]) for kind in types))
    end = random.choice(["\n", "\n", "\r\n"])
    text = "".join(line + "\n" for line in lines).replace("\n", end)
    if random.random() < 0.5:
        return csv(text, **options)
    if options.get("multiLine"):  # there, Spark's corrupt record has a part of the line ends around it
        return csv(text, ", ".join(f"c{i} {kind}" for i, kind in enumerate(types)), **options)
    schema = _schema(random, [f"c{i} {kind}" for i, kind in enumerate(types)], options)
    return csv(text, schema, random.choice(["", "", ".select('c0')", ".groupBy().count()"]), **options)


JSON_VALUES = {
    "bigint": ["1", "-5", "3000000000"],
    "int": ["0", "7", "3000000000"],
    "double": ["1.5", "1.5e1", "2", '"NaN"', "NaN", "0.10"],
    "decimal(30,2)": ["123456789012345678901234567", "1.005", '"1,234.50"', "4"],
    "boolean": ["true", "false"],
    "string": ['"a"', '"氷\\n\\u00e9"', '""', '"12"', "'single'"],
    "date": ['"2024-02-29"', '"2024-1-5"'],
    "timestamp": ['"2024-02-29T10:00:00Z"', '"2024-02-29 10:00:00.123456789"', "86400"],
    "array<bigint>": ["[]", "[1, null]", "[1, 2.5]"],
    "struct<x: bigint, y: string>": [
        "{}",
        '{"y": "s", "x": 1}',
        '{"x": 12345678901234567890}',
        '{"z": [{}]}',
    ],
    "array<struct<x: double>>": ['[{"x": 1}, {"w": true}]', '[{"x": 0.5}]', "[null]"],
    "map<string, bigint>": ['{"k": 1}', '{"l": null}'],
}
ODD_JSON_LINES = ["", "  ", '{"k0": 1', "oops", "[]", "7", '{"k0": }', "{}", '[{"k0": null}, {"k1": null}]']


def random_json(random: Random) -> Read:
    options = _some(
        random,
        0.2,
        mode=MODES,
        primitivesAsString=[True],
        prefersDecimal=[True],
        dropFieldIfAllNull=[True],
        inferTimestamp=[True],
        allowSingleQuotes=[False],
        columnNameOfCorruptRecord=["bad"],
        timeZone=["Asia/Tokyo"],
    )
    types = random.choices(list(JSON_VALUES), k=random.randint(1, 4))

    def value(kind: str) -> str:
        kind = random.choice(list(JSON_VALUES)) if random.random() < 0.1 else kind
        return random.choice([*JSON_VALUES[kind], "null"])

    lines = [json.dumps({"id": 1})]
    for _ in range(random.randint(1, 7)):
        members = [f'"k{i}": {value(kind)}' for i, kind in enumerate(types) if random.random() < 0.85]
        random.shuffle(members)
        lines.append(random.choice(ODD_JSON_LINES) if random.random() < 0.15 else f"{{{', '.join(members)}}}")
    text = random.choice(["\n", "\r\n"]).join(lines) + random.choice(["", "\n"])
    if random.random() < 0.5:
        return json_file(text, **options)
    schema = _schema(random, [f"k{i} {kind}" for i, kind in enumerate(types)], options)
    return json_file(text, schema, random.choice(["", "", ".select('k0')", ".groupBy().count()"]), **options)
