"""Writes the Spark Connect protocol, as PySpark's generated modules hold it, as a descriptor set for protoc."""

import ast
import sys
from pathlib import Path


def descriptor(module: Path) -> bytes:
    (call,) = (
        node
        for node in ast.walk(ast.parse(module.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("AddSerializedFile")
    )
    return bytes(ast.literal_eval(call.args[0]))


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def main(output: Path, modules: list[Path]) -> None:
    # A FileDescriptorSet is its field 1, repeated.
    output.write_bytes(b"".join(b"\n" + varint(len(file)) + file for file in map(descriptor, modules)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
