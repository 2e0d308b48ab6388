"""Makes programs and libraries that were built in a conda environment independent of it.

auditwheel does not fit: it leaves libstdc++ to the system, whose copy is too old for conda's libraries.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

# conda writes its prefix into libraries, for the files that they read. A package must not look there:
# whoever makes that folder anew could have OpenSSL load their code.
NOWHERE = b"/nonexistent"
SYSTEM_PLACES = {
    b"/ssl/cacert.pem": b"/etc/ssl/certs/ca-certificates.crt",
    b"/share/terminfo": b"/etc/terminfo:/lib/terminfo:/usr/share/terminfo",
}


def elf_files(root: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in sorted(root.rglob("*")) if path.is_file() and is_elf(path)]


def flatten_links(libraries: Path) -> None:
    """Gives each library the one name under which it is loaded, since a wheel holds no links."""
    for link in [path for path in libraries.iterdir() if path.is_symlink()]:
        link.unlink()
    for library in list(libraries.iterdir()):
        library.rename(libraries / _output("patchelf", "--print-soname", library).strip())


def forget_prefix(file: Path, prefix: Path) -> None:
    old = os.fsencode(prefix)

    def replace(match: re.Match[bytes]) -> bytes:
        text = match[0].rstrip(b"\0")
        new = SYSTEM_PLACES.get(text.removeprefix(old), text.replace(old, NOWHERE))
        if len(new) >= len(match[0]):
            raise SystemExit(f"{file} has no room for {new!r}")
        return new.ljust(len(match[0]), b"\0")  # conda has left zeros behind each such text

    file.write_bytes(re.sub(re.escape(old) + rb"[^\0]*\0+", replace, file.read_bytes()))


def use_system_terminals(tinfo: Path) -> None:
    """conda's ncurses looks for a terminal in 78/xterm, and systems keep it in x/xterm."""
    tinfo.write_bytes(tinfo.read_bytes().replace(b"%s/./%02x/%s\0", b"%s/./%c/%s\0\0\0"))


def search_only(file: Path, libraries: Path) -> None:
    # RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH, where Spark and conda put other versions.
    rpath = f"$ORIGIN/{os.path.relpath(libraries, file.parent)}"
    _output("patchelf", "--force-rpath", "--set-rpath", rpath, file)


def make_private(root: Path, libraries: Path) -> None:
    """Lets the libraries share a Python process with other versions of themselves, such as PyArrow's.

    The loader takes two files of one name for the same, and so it does two "unique" symbols.
    """
    names = {path.name: path.name.replace(".so", "-sandur.so", 1) for path in libraries.iterdir()}
    symbols = _output("nm", "--dynamic", "--without-symbol-versions", *libraries.iterdir())
    unique = set(re.findall(r" u (\S+)", symbols))
    with tempfile.NamedTemporaryFile("w") as renames:
        renames.writelines(f"{symbol} {symbol}.sandur\n" for symbol in sorted(unique))
        renames.flush()
        for file in elf_files(root):
            _output("patchelf", "--rename-dynamic-symbols", renames.name, file)
            needed = [name for name in _output("patchelf", "--print-needed", file).split() if name in names]
            flags = [word for name in needed for word in ("--replace-needed", name, names[name])]
            _output("patchelf", *flags, file)
    for old, new in names.items():
        _output("patchelf", "--set-soname", new, (libraries / old).rename(libraries / new))


def _output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
