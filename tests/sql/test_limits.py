"""Input past a limit in docs/storage.md is refused by name, within 2 GB and 10 s of processor time."""

import json
import resource
import struct
import subprocess
import zlib

import pytest

MIB = 1 << 20


def refusal(lake, script):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2000 * MIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10,) * 2)

    done = subprocess.run(
        lake.command("sql"), input=script, env=lake.env, capture_output=True, text=True, preexec_fn=cap
    )
    assert done.returncode == 1, done.stderr[:2000]
    assert len(done.stderr) < 5000
    assert "limit" in done.stderr.lower(), done.stderr
    return done.stderr


SQL = {
    "brackets": lambda: "SELECT " + "(" * 100_000 + "1" + ")" * 100_000,
    "subqueries": lambda: "SELECT * FROM (" * 50_000 + "SELECT 1" + ")" * 50_000,
    "operators": lambda: "SELECT 1" + " + 1" * 100_000,
    "negations": lambda: "SELECT " + "NOT " * 100_000 + "true",
    "joins": lambda: "SELECT 1 FROM range(1)" + " CROSS JOIN range(1)" * 50_000,
    "types": lambda: "SELECT CAST(NULL AS " + "array<" * 100_000 + "int" + " >" * 100_000 + ")",
    "repeated operands": lambda: "SELECT " + "(" * 60 + "true" + " BETWEEN false AND true)" * 60,
    "grouping sets": lambda: (
        "SELECT 1 FROM range(1) GROUP BY CUBE (" + ", ".join(f"id + {n}" for n in range(40)) + ")"
    ),
    "tokens": lambda: "SELECT 1 IN (" + "1," * 1_100_000 + "1)",
    "bytes": lambda: "SELECT '" + "x" * 65 * MIB + "'",
}


@pytest.mark.parametrize("kind", SQL)
def test_sql(lake, kind):
    refusal(lake, SQL[kind]())


def deflated(size, window):
    """That many spaces, packed about a thousand to one."""
    packer = zlib.compressobj(1, wbits=window)
    return b"".join(packer.compress(b" " * MIB) for _ in range(size // MIB)) + packer.flush()


METADATA = {
    "nesting": lambda good: good.rstrip()[:-1] + b', "x": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
    "size": lambda good: good + b" " * 129 * MIB,
    "inflated size": lambda _: deflated(300 * MIB, window=31),
}


@pytest.mark.parametrize("kind", METADATA)
def test_table_metadata(lake, kind):
    lake.sql("CREATE TABLE t (id int) USING iceberg")
    file = lake.table_path("t") / "metadata/v1.metadata.json"
    file.write_bytes(METADATA[kind](file.read_bytes()))
    assert file.name in refusal(lake, "SELECT * FROM t")


def test_a_file_too_large_to_read_whole(lake):
    lake.sql("CREATE TABLE t (id int) USING iceberg")
    with (lake.table_path("t") / "metadata/v1.metadata.json").open("r+b") as file:
        file.truncate(5000 * MIB)
    assert "v1.metadata.json" in refusal(lake, "SELECT * FROM t")


def long(value):
    """Avro's encoding of a number that is not negative."""
    value *= 2
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def sized(data):
    return long(len(data)) + data


def avro_file(schema, records=1, block=b"\0", codec=b"null"):
    header = sized(b"avro.schema") + sized(schema.encode()) + sized(b"avro.codec") + sized(codec)
    return b"Obj\x01" + long(2) + header + long(0) + bytes(16) + long(records) + sized(block) + bytes(16)


RECORD = json.dumps(
    {"type": "record", "name": "r", "fields": [{"name": "path", "type": "string", "field-id": 500}]}
)
AVRO = {
    "schema nesting": lambda: avro_file('{"type": "array", "items": ' * 20_000 + '"int"' + "}" * 20_000),
    "schema size": lambda: avro_file(RECORD + " " * 2 * MIB),
    "block size": lambda: avro_file(RECORD, block=bytes(129 * MIB)),
    "inflated size": lambda: avro_file(RECORD, block=deflated(300 * MIB, window=-15), codec=b"deflate"),
    "records": lambda: avro_file(RECORD, records=3_000_000, block=bytes(3_000_000)),
}


@pytest.mark.parametrize("kind", AVRO)
def test_avro(lake, kind):
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS id")
    (file,) = lake.table_path("t").glob("metadata/snap-*.avro")
    file.write_bytes(AVRO[kind]())
    assert file.name in refusal(lake, "SELECT * FROM t")


def test_a_puffin_blob(lake):
    lake.sql(
        "CREATE TABLE t USING iceberg TBLPROPERTIES ('write.avro.compression-codec' = 'uncompressed', "
        "'format-version' = '3', 'write.delete.mode' = 'merge-on-read') AS SELECT * FROM range(100)",
        "DELETE FROM t WHERE id = 1",
    )
    (puffin,) = lake.table_path("t").rglob("*.puffin")
    size = struct.unpack_from(">I", puffin.read_bytes(), 4)[0] + 8
    with puffin.open("r+b") as file:
        file.truncate(3000 * MIB)
    # The vector's entry ends with the blob's offset and size.
    (manifest,) = [
        file for file in lake.table_path("t").glob("metadata/*.avro") if b".puffin" in file.read_bytes()
    ]
    data = manifest.read_bytes()
    marker = data[-16:]
    header, block, _ = data.split(marker)
    entry = block[3:]
    assert block == long(1) + sized(entry)
    assert entry.endswith(long(size))
    entry = entry.removesuffix(long(size)) + long(2500 * MIB)
    manifest.write_bytes(header + marker + long(1) + sized(entry) + marker)
    assert puffin.name in refusal(lake, "SELECT * FROM t")


DELTA = {
    "line": lambda: '{"commitInfo": {"x": "' + "x" * 65 * MIB + '"}}',
    "nesting": lambda: '{"commitInfo": {"x": ' + "[" * 100_000 + "]" * 100_000 + "}}",
}


@pytest.mark.parametrize("kind", DELTA)
def test_delta_log(lake, kind):
    file = lake.path / f"d/_delta_log/{0:020}.json"
    file.parent.mkdir(parents=True)
    file.write_text(DELTA[kind]())
    assert file.name in refusal(lake, "SELECT * FROM delta.`d`")
