"""Lets pip build a checkout or a git URL, by `make wheel` (PEP 517)."""

import os
import shutil
import subprocess
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    # pip isolates a build by these, which would mislead the Python and the pip in .deps/env.
    isolation = ("PYTHONPATH", "PIP_BUILD_TRACKER")
    environment = {name: value for name, value in os.environ.items() if name not in isolation}
    environment["PATH"] = os.pathsep.join([*os.get_exec_path(), os.defpath])
    subprocess.run(["make", "wheel"], env=environment, check=True)
    (wheel,) = Path("dist").glob("*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name
