"""The folder that outlasts a checkout. Deleting it costs only time."""

import os
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sandur"
