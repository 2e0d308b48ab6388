"""Apart from the native module, which a session on a server need not load."""


class Error(RuntimeError):
    """What Sandur raises for a statement or a setting that fails."""

    __module__ = "sandur"
