"""Spark's answers, kept between runs in ~/.cache/sandur/spark-answers.

An answer is filed under all that it can depend on: the request, every earlier request that may have changed
the session, and the judge itself. A recorded session is given no folder of a test's, so Spark cannot have read
anything else. It suits no question whose answer depends on the clock or on chance.
"""

import ast
import functools
import getpass
import hashlib
import pickle
import re
import shutil
import sys
import tempfile
import time
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

from support.cache import CACHE
from support.lake import ROOT

from .spark import DeltaSpark, Request, Spark

ANSWERS = CACHE / "spark-answers"
_KEPT_SECONDS = 30 * 86400

_QUERY = re.compile(r"[\s(]*(SELECT|WITH|VALUES|FROM|TABLE)\b", re.IGNORECASE)
_WRITE = re.compile(r"\b(INSERT|MERGE|UPDATE|DELETE)\b", re.IGNORECASE)

_LAKEHOUSE_FILES = """
    import pathlib
    folder = pathlib.Path(lakehouse)
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    result = {str(path.relative_to(folder)): path.read_bytes() for path in files}
"""


class RecordedSpark(Spark):
    """A session that asks Spark only what has no recorded answer. Its tables are in a lakehouse of its own.

    The variables of `python` must be literals: pass a file's content, never its path.
    """

    JUDGE = Spark

    def __init__(self, socket: Path, scratch: Path, answers: Path = ANSWERS, *, renew: bool = False):
        """`scratch` is an empty folder beside those of the tests. With `renew`, Spark is asked everything."""
        self._socket, self._scratch, self._renew = socket, scratch, renew
        self._folder = answers / judge_digest()
        self._live: Spark | None = None
        self._history: list[Request] = []
        self._replayed = 0

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.__exit__()

    def copy_tables(self, lakehouse: Path) -> None:
        """Puts the tables that this session wrote into another lakehouse, as new files."""
        for name, content in self.python(_LAKEHOUSE_FILES).items():
            (lakehouse / name).parent.mkdir(parents=True, exist_ok=True)
            (lakehouse / name).write_bytes(content)

    def _qualify(self, statement: str) -> str:
        return statement

    def _exchange(self, request: Request) -> Any:
        text = repr(request)
        assert ast.literal_eval(text) == request
        for folder in (self._scratch.parent, ROOT, ROOT.parent / "shared"):
            assert f"{folder}/" not in text, f"an answer about files in {folder} cannot be recorded"
        file = (
            self._folder / hashlib.sha256(f"{self.JUDGE.SERVER}{self._history!r}{text}".encode()).hexdigest()
        )
        changes_session = not _only_reads(request)
        if file.exists() and not self._renew:
            reply = pickle.loads(zlib.decompress(file.read_bytes()))
        else:
            reply = self._ask(request)
            self._replayed += changes_session
            if self._is_trusted():
                _keep(file, zlib.compress(pickle.dumps(reply), 1))
        if changes_session:
            self._history.append(request)
        return reply

    def _ask(self, request: Request) -> Any:
        live = self._live = self._live or self.JUDGE(self._socket, self._scratch / "lake")
        for method, argument, *rest in [*self._history[self._replayed :], request]:
            qualified = argument if method == "python" else list(map(live._qualify, argument))
            reply = live._exchange((method, qualified, *rest))
        self._replayed = len(self._history)
        return reply

    def _is_trusted(self) -> bool:
        """A dead JVM seems to refuse everything, and a warm server may run older code than the key names."""
        return self._live is not None and self._live._exchange(("identify",)) == judge_digest()


class RecordedDeltaSpark(RecordedSpark):
    JUDGE = DeltaSpark


def _only_reads(request: Request) -> bool:
    method, statements, *_ = request
    return method != "python" and all(_QUERY.match(text) and not _WRITE.search(text) for text in statements)


@functools.cache
def judge_digest() -> str:
    """Stands for the code that asks Spark, and for the versions of all that answers."""
    here = Path(__file__).parent
    code = [here / f"{name}.py" for name in ("launch", "recorded", "spark", "spark_server")]
    code += [*sorted(here.glob("spark4/*")), ROOT / "tests/support/rows.py"]
    parts = [
        [file.read_bytes() for file in code],
        (ROOT / ".deps/env/lib/jvm/release").read_text(),
        [version(package) for package in ("pyspark", "py4j", "pyarrow", "pandas", "numpy")],
        sys.version_info,
        getpass.getuser(),  # current_user()
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _keep(file: Path, content: bytes) -> None:
    if not file.parent.exists():
        for older_judge in file.parent.parent.glob("*"):
            if older_judge.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(older_judge, ignore_errors=True)
        file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        draft.write(content)
    Path(draft.name).replace(file)
