"""A small shop, and a model of it, for the tests of models and Power BI projects."""

import json
import re
from pathlib import Path
from typing import Any

from .lake import Lake

AWKWARD = 'it\'s "x"]'
MARKUP = "</script><img onerror=...>"

# Orders have NULL keys, keys without a customer and NULL amounts. Customer 5 has only refunds.
SHOP = [
    "CREATE TABLE regions USING iceberg AS VALUES ('N', 'North'), ('S', '南') AS t(code, name)",
    f"""CREATE TABLE customers USING iceberg AS VALUES (1, 'Ann', 'N', 10), (2, 'Bo', 'S', 20),
        (3, '{MARKUP}', 'N', 30), (4, 'Di', NULL, 40), (5, 'Ed', 'S', 50) AS t(id, name, area, credit)""",
    f"""CREATE TABLE orders (id bigint, customer_id int, placed_at timestamp, quantity int,
        amount decimal(9, 2) COMMENT 'With tax: "gross",\\n# in euros', `{AWKWARD}` string, tags array<int>)
        USING iceberg""",
    """INSERT INTO orders SELECT id, CASE id % 50 WHEN 0 THEN NULL WHEN 1 THEN 9 ELSE id * id % 7 + id % 2 END
        % 5 + if(id % 50 = 1, 9, 0), timestamp_seconds(1703980800 + id * 190000), id % 4,
        if(id % 11 = 0, NULL, id * 1.25), element_at(array('it\\'s', 'b', NULL), int(id % 3 + 1)), array(1)
        FROM range(200)""",
    "CREATE TABLE refunds USING iceberg AS VALUES (1, 2.5), (1, 4.0), (5, 1.5) AS t(customer_id, paid)",
    "CALL system.create_shortcut('lake')",
]

MODEL = """\
version: 1
name: shop
datasets:
  - {name: orders, source: Tables/orders}
  - {name: refunds, source: Tables/refunds}
  - {name: customers, source: Tables/customers, fields: [id, name, area, credit]}
  - {name: the "area's", source: Tables/regions}
relationships:
  - {from: orders, to: customers, from_columns: [customer_id], to_columns: [id]}
  - {from: refunds, to: customers, from_columns: [customer_id], to_columns: [id]}
  - {from: customers, to: the "area's", from_columns: [area], to_columns: [code]}
metrics:
  - {name: sold, dataset: orders, expression: count(*)}
  - {name: amount, expression: sum(orders.amount), format: {currency: EUR, decimals: 2}}
  - {name: refunded, expression: sum(paid)}
  - {name: refunds, dataset: refunds, expression: count(*)}
  - {name: net, expression: amount - refunded}
  - {name: credit, expression: sum(customers.credit)}
  - {name: weighted, expression: sum(orders.quantity * customers.credit)}
  - name: odd
    label: it's "odd"]
    expression: count_if(`it's "x"]` != 'b') / sold
    format: {style: percent}
"""


def with_visuals(*visuals: dict[str, Any], model: str = MODEL) -> str:
    return f"{model}pages:\n  - title: Shop\n    visuals:\n" + "".join(
        f"      - {json.dumps(visual, ensure_ascii=False)}\n" for visual in visuals
    )


def save(folder: Path, text: str) -> Path:
    path = folder / "model.yaml"
    path.write_text(text, encoding="utf-8")
    return path


def answers(lake: Lake, model: Path) -> list[list[tuple[Any, ...]]]:
    """The rows of each visual on the first page of the saved report: members, then numbers."""
    page = model.with_suffix(".html")
    lake.run("report", model, "-o", page)
    (data,) = re.findall(r'id="report">(.*?)</script>', page.read_text(encoding="utf-8"))[:1]
    return [
        [
            (*row["members"], *(None if n is None else round(float(n), 6) for n in row["metrics"]))
            for row in visual["answer"]["rows"]
        ]
        for visual in json.loads(data)["pages"][0]["visuals"]
    ]
