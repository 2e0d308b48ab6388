"""What `%load_ext sandur` gives a notebook: spark, display() and %%sql cells."""

from __future__ import annotations

import html
from typing import Any

from ._connection import Result
from ._spark import spark

_MOST_ROWS = 1000


def display(*objects: Any, **options: Any) -> None:
    """Shows the first 1,000 rows of a DataFrame or a Result as a table, and anything else as IPython does."""
    from IPython import display as ipython

    for shown in objects:
        if isinstance(shown, Result):
            first = Result(shown.to_arrow().slice(0, _MOST_ROWS + 1))
            ipython.display(_bundle(first.to_arrow().column_names, first.rows()), raw=True)
        elif type(shown).__name__ == "DataFrame" and type(shown).__module__.startswith("pyspark.sql"):
            ipython.display(_bundle(shown.columns, shown.take(_MOST_ROWS + 1)), raw=True)
        else:
            ipython.display(shown, **options)


def _bundle(columns: list[str], rows: list[tuple[Any, ...]]) -> dict[str, str]:
    cells = [["NULL" if value is None else str(value) for value in row] for row in rows[:_MOST_ROWS]]
    remark = f"The first {_MOST_ROWS:,} rows" if len(rows) > _MOST_ROWS else ""

    def line(tag: str, texts: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", row) for row in cells)
    # The classes keep a notebook from reading $...$ as mathematics.
    table = f'<table class="tex2jax_ignore mathjax_ignore"><thead>{line("th", columns)}</thead><tbody>{body}</tbody></table>'
    return {
        "text/html": table + remark,
        "text/plain": ("\n".join(" | ".join(row) for row in [columns, *cells]) + "\n" + remark).strip(),
    }


def load_ipython_extension(shell: Any) -> None:
    if "spark" not in shell.user_ns:
        shell.user_ns["spark"] = spark()
    shell.user_ns["display"] = display

    def sql(line: str, cell: str = "") -> None:
        """Runs Spark SQL in the notebook's `spark`, and shows the rows of each statement that has any."""
        from ._core import split_statements

        for statement in split_statements(f"{line}\n{cell}"):
            frame = shell.user_ns["spark"].sql(statement)
            if frame.columns:
                display(frame)

    shell.register_magic_function(sql, "line_cell")
