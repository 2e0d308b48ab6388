"""Times a click that refreshes six visuals against the same six queries in `sandur sql`.

usage: PYTHONPATH=tests .deps/env/bin/python bench/report_click.py [--rows N] [--rounds N]

Both sides are warm processes on the Delta side, take turns, and never see a filter twice in a row. The
click is timed in the browser, from the event to the frame after the last visual is drawn.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from judges.browser import ReportPage, chromium, opened, served
from support import Lake

MODEL = """
version: 1
name: Benchmark
datasets:
  - {name: sales, source: Tables/sales}
  - {name: products, source: Tables/products}
relationships:
  - {from: sales, to: products, from_columns: [product], to_columns: [id]}
metrics:
  - {name: orders, dataset: sales, expression: count(*)}
  - {name: revenue, expression: sum(sales.amount)}
  - {name: units, expression: avg(sales.quantity)}
pages:
  - title: Sales
    visuals:
      - {type: bar, title: Regions, metrics: [orders], by: [sales.region]}
      - {type: card, title: Revenue, metrics: [revenue]}
      - {type: line, metrics: [revenue], by: [month(sales.day)]}
      - {type: bar, metrics: [revenue], by: [products.name], top: 10}
      - {type: pie, metrics: [orders], by: [sales.channel]}
      - {type: scatter, metrics: [revenue, units], by: [products.category]}
      - {type: table, metrics: [orders, revenue], by: [sales.store], top: 20}
"""
SALES = "delta.sales s"
JOINED = f"{SALES} LEFT JOIN delta.products p ON s.product = p.id"
QUERIES = f"""
SELECT sum(amount) FROM {SALES} WHERE @;
SELECT trunc(day, 'MM'), sum(amount) FROM {SALES} WHERE @ GROUP BY 1 ORDER BY 1;
SELECT name, sum(amount) FROM {JOINED} WHERE @ GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;
SELECT channel, count(*) FROM {SALES} WHERE @ GROUP BY 1 ORDER BY 2 DESC, 1;
SELECT category, sum(amount), avg(quantity) FROM {JOINED} WHERE @ GROUP BY 1 ORDER BY 1;
SELECT store, count(*), sum(amount) FROM {SALES} WHERE @ GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
SELECT 'finished' AS marker;
"""
REGIONS = 5
STOPWATCH = """() => {
  const grid = document.querySelector(".grid");
  window.elapsed = new Promise((done) => {
    let start;
    grid.addEventListener("click", (event) => { start = event.timeStamp; }, { capture: true, once: true });
    const watch = new MutationObserver(() => {
      if (grid.getAttribute("aria-busy") === "true") return;
      watch.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    watch.observe(grid, { attributeFilter: ["aria-busy"] });
  });
}"""


def make_tables(lake: Lake, rows: int) -> None:
    lake.sql(
        """CREATE TABLE products USING iceberg AS
           SELECT id, concat('Product ', id) AS name, concat('Category ', id % 30) AS category FROM range(1000)""",
        f"""CREATE TABLE sales USING iceberg AS
            SELECT concat('Region ', pmod(hash(id, 1), {REGIONS})) AS region,
                   concat('Channel ', pmod(hash(id, 2), 4)) AS channel,
                   CAST(pmod(hash(id, 3), 1000) AS bigint) AS product, pmod(hash(id, 4), 200) AS store,
                   date_add(DATE '2022-01-01', pmod(hash(id, 5), 1095)) AS day, pmod(hash(id, 6), 9) AS quantity,
                   CAST(pmod(hash(id, 7), 100000) / 100 AS decimal(9, 2)) AS amount
            FROM range({rows})""",
    )
    lake.run("shortcut", "create", "lake")


def time_click(report: ReportPage, index: int) -> tuple[float, str, float]:
    """The milliseconds, the region that was clicked, and the revenue that the page then shows."""
    report.page.evaluate(STOPWATCH)
    report.marks("Regions").nth(index).click()
    millis = report.page.evaluate("() => window.elapsed")
    report.look_away()
    region = report.page.locator(".chip").inner_text().split(": ")[1]
    return millis, region, float(report.figure("Revenue").inner_text().replace(",", ""))


def time_sql(lake: Lake, region: str) -> tuple[float, float]:
    """The milliseconds, and the revenue. The process first warms up on the other regions."""
    script = "".join(QUERIES.replace("@", f"region {test} '{region}'") for test in ("<>", "="))
    command = lake.command("sql", "--format=csv", "-e", script)
    with subprocess.Popen(command, env=lake.env, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        lines = [(line, time.perf_counter()) for line in process.stdout]
    start, end = [index for index, (line, _) in enumerate(lines) if line == "finished\n"]
    return 1000 * (lines[end][1] - lines[start][1]), float(lines[start + 2][0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()

    clicks, queries = [], []
    with tempfile.TemporaryDirectory() as folder:
        lake = Lake(Path(folder) / "lake")
        make_tables(lake, options.rows)
        model = lake.path / "model.yaml"
        model.write_text(MODEL)
        with (
            served(lake, model) as address,
            chromium() as browser,
            opened(browser, address) as report,
        ):
            for turn in range(options.rounds + 1):
                click, region, shown = time_click(report, turn % REGIONS)
                query, revenue = time_sql(lake, region)
                assert abs(shown - revenue) <= 0.5, f"the page shows {shown}, and SQL gives {revenue}"
                assert report.page.get_by_role("alert").count() == 0
                if turn > 0:  # the first warms the page up
                    clicks.append(click)
                    queries.append(query)

    click, query = statistics.median(clicks), statistics.median(queries)
    print(f"{options.rows:,} rows, medians of {options.rounds} rounds")
    print(f"click       {click:.0f} ms ({min(clicks):.0f} to {max(clicks):.0f})")
    print(f"sandur sql  {query:.0f} ms ({min(queries):.0f} to {max(queries):.0f})")
    print(f"ratio       {click / query:.2f}")
    budget = 1.2 * query + 100
    print(
        f"budget      {budget:.0f} ms, 1.2 times the SQL plus 100 ms: {'met' if click <= budget else 'missed'}"
    )


if __name__ == "__main__":
    main()
