"""A plugin that fails the test during which ASan or UBSan reported, in whichever process.

Their reports go to files. On standard error, one would pass for the message of a statement that should fail,
or be lost with a server's log.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

_REPORTS = pytest.StashKey[Path]()


def pytest_configure(config):
    folder = config.stash[_REPORTS] = Path(tempfile.mkdtemp(prefix="sandur-sanitizers-"))
    config.add_cleanup(lambda: shutil.rmtree(folder))
    for name, options in (("ASAN_OPTIONS", "handle_abort=1"), ("UBSAN_OPTIONS", "print_stacktrace=1")):
        os.environ[name] = f"{options}:{os.environ.get(name, '')}:log_path={folder}/report"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """Looks once the fixtures have stopped their servers."""
    try:
        return (yield)
    finally:
        if files := sorted(item.config.stash[_REPORTS].iterdir()):
            reports = [file.read_text(errors="replace") for file in files]
            for file in files:
                file.unlink()
            pytest.fail("\n".join(reports), pytrace=False)
