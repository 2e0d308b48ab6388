"""The report, saved and live, in headless Chromium. Plain SQL on the Iceberg side gives the right numbers."""

import http.client
import json
from decimal import ROUND_HALF_UP, Decimal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from judges.browser import cells, chromium, opened, served
from support import Lake

MODEL = """
version: 1
name: Shop
datasets:
  - {name: sales, source: Tables/sales}
  - {name: stores, source: Tables/stores}
relationships:
  - {from: sales, to: stores, from_columns: [store], to_columns: [id]}
metrics:
  - {name: orders, label: Orders, dataset: sales, expression: count(*)}
  - {name: revenue, label: Revenue, expression: sum(sales.amount),
     format: {style: currency, currency: USD, decimals: 2}}
  - {name: large, label: Large, expression: 'avg(if(sales.amount > 500, 1, 0))',
     format: {style: percent, decimals: 1}}
  - {name: store_count, label: Stores, dataset: stores, expression: count(*)}
pages:
  - title: Overview
    slicers: [sales.channel]
    visuals:
      - {type: card, title: Orders, metrics: [orders]}
      - {type: card, title: Revenue, metrics: [revenue]}
      - {type: card, title: Large, metrics: [large]}
      - {type: card, title: Stores, metrics: [store_count]}
      - {type: bar, title: Cities, metrics: [orders], by: [stores.city], top: 10}
      - {type: line, title: Months, metrics: [orders], by: [month(sales.day)]}
      - {type: pie, title: Channels, metrics: [orders], by: [sales.channel]}
      - {type: scatter, title: Points, metrics: [orders, revenue], by: [stores.city]}
      - {type: table, title: Detail, metrics: [orders, revenue], by: [sales.store]}
  - title: More
    visuals:
      - {type: table, title: Every order, metrics: [orders], by: [sales.id]}
      - {type: bar, title: Nothing, metrics: [orders], by: [stores.city],
         filters: [{field: sales.channel, in: [none]}]}
"""

SALES = """
SELECT id, CAST(floor(sqrt(id % 16)) AS int) AS store, date_add(DATE '2024-01-01', CAST(id % 170 AS int)) AS day,
       CASE id % 7 WHEN 0 THEN NULL WHEN 1 THEN 'phone' WHEN 2 THEN 'post' ELSE 'web' END AS channel,
       CAST(id * 7919 % 100003 / 100 AS decimal(9, 2)) AS amount
FROM range({}, {})"""
JOINED = "sales JOIN stores ON store = stores.id"
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def make_shop(lake):
    lake.sql(
        """CREATE TABLE stores USING iceberg AS SELECT * FROM
           VALUES (0, 'Oslo'), (1, '東京都千代田区'), (2, 'Lima'), (3, 'Quito') AS t(id, city)""",
        f"CREATE TABLE sales USING iceberg AS {SALES.format(0, 2000)}",
        f"INSERT INTO sales {SALES.format(2000, 6000)}",
    )
    lake.run("shortcut", "create", "lake")
    model = lake.path / "model.yaml"
    model.write_text(MODEL)
    return model


@pytest.fixture(scope="module")
def shop(module_lake):
    with served(module_lake, make_shop(module_lake)) as address:
        yield address


def check_numbers(report, lake, where="true", bar_where=None):
    """Every number of the first page. A click on a bar leaves that chart with `bar_where`."""
    rows = f"FROM {JOINED} WHERE {where}"
    totals, stores, channels, months, cities = lake.queries(
        [
            f"SELECT count(*), sum(amount), count_if(amount > 500) {rows}",
            f"SELECT store, count(*), sum(amount) {rows} GROUP BY store",
            f"SELECT count(*) {rows} GROUP BY channel",
            f"SELECT date_format(min(day), 'MMM yyyy'), count(*) {rows} GROUP BY month(day) ORDER BY min(day)",
            f"SELECT city, count(*) FROM {JOINED} WHERE {bar_where or where} GROUP BY city ORDER BY 2 DESC, 1",
        ]
    )
    [(orders, revenue, large)] = totals
    share = (Decimal(100 * large) / orders).quantize(Decimal("0.1"), ROUND_HALF_UP)
    expect(report.figure("Orders")).to_have_text(f"{orders:,}")
    expect(report.figure("Revenue")).to_have_text(f"${revenue:,.2f}")
    expect(report.figure("Large")).to_have_text(f"{share}%")
    report.settle()
    assert sorted(cells(report.visual("Detail"))) == sorted(
        [str(store), f"{count:,}", f"${amount:,.2f}"] for store, count, amount in stores
    )
    assert report.texts("Cities") == [city for city, _ in cities] + [f"{count:,}" for _, count in cities]
    assert {f"{count:,}" for (count,) in channels} <= set(report.texts("Channels"))
    expect(report.marks("Points")).to_have_count(len(stores))
    expect(report.marks("Months")).to_have_count(len(months) + 1)  # the area under the line is the first
    report.check_tooltip("Months", 2, f"{months[1][0]}Orders: {months[1][1]:,}")


def test_slicers_and_clicks_filter_as_sql_does(browser, shop, module_lake):
    before = module_lake.fingerprint()
    with opened(browser, shop) as report:
        check_numbers(report, module_lake)

        sliced = "(channel = 'post' OR channel IS NULL)"
        report.toggle("Channel", "post", "(null)")
        check_numbers(report, module_lake, sliced)
        expect(report.figure("Stores")).to_have_text("4")
        expect(report.visual("Stores")).to_contain_text("Not filtered by Channel")

        report.click_mark("Cities", 2)
        check_numbers(report, module_lake, f"{sliced} AND city = '東京都千代田区'", bar_where=sliced)
        expect(report.figure("Stores")).to_have_text("1")

        report.page.get_by_role("button", name="City: 東京都千代田区").click()
        report.toggle("Channel", "post", "(null)")
        report.click_mark("Months", 2)
        [(february,)] = module_lake.sql("SELECT count(*) FROM sales WHERE month(day) = 2")
        expect(report.figure("Orders")).to_have_text(f"{february:,}")
    assert module_lake.fingerprint() == before


def test_versions_and_new_commits(browser, lake):
    with served(lake, make_shop(lake)) as address, opened(browser, address) as report:
        picker = report.page.get_by_label("Version")

        def pick(version):
            picker.select_option(picker.locator("option", has_text=version).get_attribute("value"))
            report.settle()

        pick("sales v0")
        check_numbers(report, lake, "sales.id < 2000")

        lake.sql(f"INSERT INTO sales {SALES.format(6000, 6500)}")
        expect(picker).to_contain_text("sales v2")
        report.settle()
        expect(report.figure("Orders")).to_have_text("2,000")
        pick("Latest")
        expect(report.figure("Orders")).to_have_text("6,500")

        lake.sql("DELETE FROM sales WHERE id % 5 = 0")
        expect(report.figure("Orders")).to_have_text("5,200")
        check_numbers(report, lake)

        # A key that now repeats would count sales twice. Only the visuals that need it fail.
        lake.sql("INSERT INTO stores VALUES (1, 'Kyoto')")
        expect(report.visual("Cities").get_by_role("alert")).to_contain_text("stores")
        expect(report.figure("Orders")).to_have_text("5,200")
        failed = lake.run("report", "model.yaml", "-o", "page.html", status=1)
        assert "stores" in failed.stderr
        assert not (lake.path / "page.html").exists()
        lake.sql("DELETE FROM stores WHERE city = 'Kyoto'")
        expect(report.visual("Cities")).to_contain_text("Quito")


def test_a_slicer_lists_the_values_that_rows_have(browser, lake):
    lake.sql(
        "CREATE TABLE stores USING iceberg AS VALUES (1, 'Oslo'), (2, 'Lima') AS t(id, city)",
        "CREATE TABLE sales USING iceberg AS VALUES (1, 5), (7, 600), (NULL, 70) AS t(store, amount)",
        "CALL system.create_shortcut('lake')",
    )
    model = lake.path / "model.yaml"
    model.write_text(f"""{MODEL.split("pages:")[0]}pages:
  - title: Overview
    slicers: [stores.city]
    visuals:
      - {{type: card, metrics: [revenue]}}
      - {{type: bar, title: Mixed, metrics: [large, revenue], by: [stores.city]}}
""")
    with served(lake, model) as address, opened(browser, address) as report:
        assert "600" in report.texts("Mixed")  # not 60K%, in the first metric's format
        report.toggle("City", "(null)")
        expect(report.page.locator(".slicer label")).to_have_text(["Oslo", "(null)"])
        expect(report.figure("Revenue")).to_have_text("$670.00")


def test_the_side_panel(browser, shop, module_lake):
    snapshots = module_lake.sql("SELECT snapshot_id FROM lake.sales.history ORDER BY made_current_at")
    with opened(browser, shop) as report:
        report.page.get_by_role("button", name="Tables").click()
        panel = report.page.get_by_role("dialog")
        expect(panel.locator("summary")).to_have_text(["sales", "stores"])
        panel.get_by_text("sales", exact=True).click()
        expect(panel.locator("table")).to_have_count(3)
        schema, preview, history = map(cells, panel.locator("table").all())
    assert [row[:2] for row in schema][-2:] == [["channel", "string"], ["amount", "decimal(9,2)"]]
    ids = ", ".join(row[0] for row in preview)
    rows = module_lake.sql(f"SELECT id, coalesce(channel, 'NULL') FROM sales WHERE id IN ({ids})")
    assert len(preview) == 20
    assert sorted((int(row[0]), row[3]) for row in preview) == sorted(rows)
    assert [row[:2] for row in history] == [["1", str(snapshots[1][0])], ["0", str(snapshots[0][0])]]


@pytest.mark.usefixtures("shop")
def test_a_saved_page_stands_alone_and_fits_a_phone(browser, module_lake, tmp_path):
    module_lake.run("report", "model.yaml", "-o", tmp_path / "page.html")
    with opened(browser, (tmp_path / "page.html").as_uri(), offline=True) as report:
        check_numbers(report, module_lake)
        expect(report.page.locator("footer")).to_contain_text("sales v1, stores v0")

        report.page.set_viewport_size(PHONE)
        expect(report.page.locator("html")).to_have_js_property("scrollWidth", PHONE["width"])

        report.page.get_by_role("button", name="More").click()
        expect(report.page.get_by_text("No rows match.")).to_be_visible()
        expect(report.page.get_by_text("Only the first 5,000 rows.")).to_be_visible()
        assert len(report.requests) == 1


def test_text_stays_text(browser, tmp_path):
    value = "</script><img src=x onerror=alert(1)>"
    column = 'it\'s "x"]'
    others = ["<!--<script>", "{a|b} {c}", "__proto__", "${x} \\ ' OR 1=1"]
    table = "<b>${spark.sql.session.timeZone}"
    lake = Lake(tmp_path / "lake")
    rows = ", ".join(f"(decode(X'{text.encode().hex()}', 'UTF-8'), 1)" for text in [value] * 3 + others)
    lake.sql(
        f"CREATE TABLE t (`{column}` string COMMENT '{value}', n int) USING iceberg",
        f"INSERT INTO t VALUES {rows}",
    )
    lake.run("shortcut", "create", "lake.t")
    lake.run("shortcut", "create", "lake.t", "--name", table)
    field = f"t.`{column}`"
    visuals = [
        {"type": "card", "title": value, "metrics": ["n"]},
        {"type": "scatter", "title": "scatter", "metrics": ["n", "m"], "by": [field]},
        *(
            {"type": kind, "title": kind, "metrics": ["n"], "by": [field], "top": 9, "width": 12}
            for kind in ("bar", "pie", "table")
        ),
    ]
    model = {
        "version": 1,
        "name": value,
        "description": value,
        "datasets": [{"name": "t", "source": "Tables/t", "fields": [{"name": column, "label": column}, "n"]}],
        "metrics": [
            {"name": "n", "label": value, "dataset": "t", "expression": "count(*)"},
            {"name": "m", "label": column, "expression": "sum(t.n)"},
        ],
        "pages": [
            {"title": value, "slicers": [field], "visuals": visuals},
            {"title": column, "visuals": visuals},
        ],
    }
    (lake.path / "model.yaml").write_text(json.dumps(model))
    lake.run("report", "model.yaml", "-o", "page.html")

    def check(report):
        assert report.page.title() == value
        expect(report.page.locator("h1")).to_have_text(value)
        expect(report.page.locator("nav button")).to_have_text([value, column])
        expect(report.figure(value)).to_have_text("7")
        expect(report.visual("table").locator("th")).to_have_text([column, value])
        assert sorted(row[0] for row in cells(report.visual("table"))) == sorted([value, *others])
        for kind in ("bar", "pie"):
            assert set(others) < set(report.texts(kind))
            assert any(text.startswith("</script><img") for text in report.texts(kind))
        assert column in report.texts("scatter")
        report.check_tooltip("bar", 0, f"{value}{value}: 3")
        assert report.page.locator("img, script").count() == 0

    with opened(browser, (lake.path / "page.html").as_uri()) as report:
        check(report)
    with served(lake, lake.path / "model.yaml") as address, opened(browser, address) as report:
        check(report)
        report.toggle(column, value, others[-1])
        expect(report.figure(value)).to_have_text("4")
        report.click_mark("bar", 0)
        expect(report.figure(value)).to_have_text("3")
        expect(report.page.locator(".chip")).to_have_text(f"{column}: {value}")

        report.page.get_by_role("button", name="Tables").click()
        panel = report.page.get_by_role("dialog")
        panel.get_by_text(table, exact=True).click()
        expect(panel.locator("table")).to_have_count(3)
        schema, preview, _ = map(cells, panel.locator("table").all())
        assert schema[0] == [column, "string", value]
        assert [value, "1"] in preview
        assert report.page.locator("img").count() == 0


def request(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    return response.status, text


def test_the_server_answers_only_its_own_page(shop):
    assert request(shop, "/", Host="localhost:9000")[0] == 200
    for host in ("example.test", "localhost.example.test:80", "127.0.0.1.example.test", ""):
        assert request(shop, "/", Host=host)[0] == 403
        assert request(shop, "/api/tables", "{}", Host=host)[0] == 403
    assert request(shop, "/api/tables", "{}", Origin="http://example.test")[0] == 403
    assert request(shop, "/api/tables", "{}", Origin=shop.rstrip("/")) == (200, '["sales","stores"]')


def test_the_server_takes_only_model_queries(shop):
    def call(name, body):
        return json.loads(
            request(shop, f"/api/{name}", body if isinstance(body, str) else json.dumps(body))[1]
        )

    query = {"metrics": ["orders"], "dimensions": [], "filters": [], "order": "dimensions", "limit": None}
    wrong = [
        {"metrics": ["count(*)"]},
        {"dimensions": [{"dataset": "sales", "field": "1 + 1"}]},
        {"limit": 0},
    ]
    *refused, right = call("query", {"queries": [*(query | change for change in wrong), query]})
    assert [list(answer) for answer in refused] == [["error"]] * len(wrong)
    assert right["rows"] == [{"members": [], "metrics": ["6000"]}]
    for body in ("SELECT 1", '{"sql": "SELECT 1"}', '{"queries": ["SELECT 1"]}', "[" * 5000):
        assert "error" in call("query", body)
    assert "no table" in call("table", {"name": "../Files/iceberg/lake/sales"})["error"]


def test_wrong_calls(shop, module_lake):
    def error(*args, status):
        return module_lake.run("report", *args, status=status).stderr

    assert "--serve" in error("model.yaml", status=2)
    assert "the model itself" in error("model.yaml", "-o", "./model.yaml", status=2)
    assert "not a plain file" in error("model.yaml", "-o", "Tables", status=2)
    assert "missing.yaml" in error("missing.yaml", "-o", "page.html", status=1)
    assert "--port" in error("model.yaml", "--serve", "--port", urlsplit(shop).port, status=1)
