"""Apart from the native module, which a session on a server need not load."""


class Error(RuntimeError):
    """What Sandur raises for a statement or a setting that fails.

    `error_class` is Spark's name for it, such as "TABLE_OR_VIEW_NOT_FOUND", and `sql_state` its SQLSTATE. Both are
    None for an error that Spark does not have.
    """

    __module__ = "sandur"

    def __init__(self, message: str = "", error_class: str | None = None, sql_state: str | None = None):
        super().__init__(message)
        self.error_class = error_class or None
        self.sql_state = sql_state or None
