"""Power BI projects, judged by Microsoft's schemas and validator, and by an outside TMDL parser."""

import json
import re
import subprocess

import pytest
from jsonschema import Draft7Validator
from pbi_semantic_doc.parser import TmdlParser
from referencing import Registry
from referencing.jsonschema import DRAFT7

from support import ROOT, fingerprint
from support.models import AWKWARD, MARKUP, MODEL, SHOP, save, with_visuals
from support.stores import StoredLake

SCHEMAS = "https://developer.microsoft.com/json-schemas/"
ODD = f"orders.`{AWKWARD}`"
MORE_METRICS = """\
  - {name: spread, expression: skewness(quantity)}
  - {name: pairs, expression: +sold / 2}
  - {name: own, expression: kurtosis(quantity), dax: "VAR x = 1\\nRETURN x", description: "One\\ntable two"}
"""
FILTERS = [
    {"field": ODD, "not_in": ["it's", None]},
    {"field": "orders.amount", "between": [1.5, None]},
    {"field": "year(placed_at)", "in": ["2024-01-01"]},
]
REPORT = with_visuals(
    {"type": "card", "metrics": ["odd"], "title": MARKUP + AWKWARD, "filters": FILTERS},
    {"type": "bar", "metrics": ["amount", "net"], "by": ['`the "area\'s"`.name'], "top": 3},
    {"type": "bar", "metrics": ["pairs"], "by": ["quantity"]},
    {"type": "line", "metrics": ["sold"], "by": ["month(placed_at)", ODD]},
    {"type": "pie", "metrics": ["sold"], "by": [ODD], "top": 2},
    {"type": "scatter", "metrics": ["sold", "amount", "weighted"], "by": ["customers.name"]},
    {"type": "table", "metrics": ["spread", "own"], "by": ["quantity"]},
    model=MODEL + MORE_METRICS,
).replace("    visuals:", "    slicers: [customers.name, quarter(placed_at)]\n    visuals:")


def export(lake, folder, text=REPORT):
    """The project's folder, and the warnings."""
    return folder / "out", lake.run("powerbi", save(folder, text), "-o", folder / "out").stderr


@pytest.fixture(scope="module")
def exported(module_lake, tmp_path_factory):
    module_lake.sql(*SHOP)
    return export(module_lake, tmp_path_factory.mktemp("project"))


def tables_of(project):
    return {table.name: table for table in TmdlParser().parse(project / "shop.SemanticModel").tables}


def fields_in(node, aliases=None):
    """(kind, table, name) for each reference to a column or a measure."""
    if isinstance(node, dict):
        if "From" in node:
            aliases = {source["Name"]: source.get("Entity") for source in node["From"]}
        for kind in {"Column", "Measure"} & node.keys():
            source = node[kind]["Expression"]["SourceRef"]
            yield kind, source.get("Entity") or aliases[source["Source"]], node[kind]["Property"]
        node = list(node.values())
    if isinstance(node, list):
        for item in node:
            yield from fields_in(item, aliases)


def assert_fields_exist(project):
    tables = tables_of(project).values()
    declared = {("Column", table.name, column.name) for table in tables for column in table.columns}
    declared |= {("Measure", table.name, measure.name) for table in tables for measure in table.measures}
    used = set(fields_in([json.loads(path.read_bytes()) for path in project.rglob("visual.json")]))
    assert ("Column", "orders", AWKWARD) in used
    assert ("Column", 'the "area\'s"', "name") in used
    assert used <= declared


def test_every_json_file_passes_its_schema(exported, shared):
    folder = shared / "power-bi-schemas"
    registry = Registry()
    for path in folder.rglob("*.json"):
        address = SCHEMAS + str(path.relative_to(folder))
        schema = {**json.loads(path.read_bytes()), "$id": address}  # some differ from their file's name
        registry = registry.with_resource(address, DRAFT7.create_resource(schema))
    files = [path for path in exported[0].rglob("*") if path.is_file() and path.suffix != ".tmdl"]
    assert len(files) == 18
    for path in files:
        content = json.loads(path.read_bytes())
        Draft7Validator({"$ref": content["$schema"]}, registry=registry).validate(content)


def test_the_validator_of_microsoft_passes_it(exported):
    validator = ROOT / ".deps/powerbi/node_modules/.bin/powerbi-report-author"
    # Without --no-schema it would download the schemas.
    command = [validator, "validate", exported[0] / "shop.pbip", "--no-schema"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["data"]["errorCount"] == 0


def test_every_field_of_a_visual_is_in_the_model(exported):
    assert_fields_exist(exported[0])


def test_the_visuals_are_those_of_the_page(exported):
    visuals = [json.loads(path.read_bytes()) for path in sorted(exported[0].rglob("visual.json"))]
    assert " ".join(visual["visual"]["visualType"] for visual in visuals) == (
        "slicer slicer cardVisual clusteredBarChart clusteredColumnChart lineChart donutChart scatterChart tableEx"
    )


def test_tables_and_relationships(exported, module_lake):
    model = TmdlParser().parse(exported[0] / "shop.SemanticModel")
    assert [(r.from_table, r.from_column, r.to_column) for r in model.relationships] == [
        ("orders", "customer_id", "id"),
        ("refunds", "customer_id", "id"),
        ("customers", "area", "code"),
    ]
    orders = tables_of(exported[0])["orders"]
    types = {column.name: column.data_type for column in orders.columns}
    assert types.items() >= {"amount": "decimal", "placed_at (month)": "dateTime", AWKWARD: "string"}.items()
    (partition,) = orders.partitions
    assert partition.mode == "import"
    assert f'DeltaLake.Table(Folder.Contents("{module_lake.path}/Tables/orders"))' in partition.expression
    assert '"it\'s ""x""]"' in partition.expression
    assert "orders.tags is left out" in exported[1]


def test_measures(exported):
    dax = {m.name: " ".join(m.expression.split()) for m in tables_of(exported[0])["orders"].measures}
    amount, paid, odd = "SUM('orders'[amount])", "SUM('refunds'[paid])", "'orders'[it's \"x\"]]]"
    assert dax["Sold"] == "COUNTROWS('orders')"
    assert dax["Amount (amount)"] == amount
    assert dax["Net"] == f"IF(ISBLANK({amount}) || ISBLANK({paid}), BLANK(), ({amount} - {paid}))"
    assert "('orders'[quantity] * RELATED('customers'[credit]))" in dax["Weighted"]
    assert f'(NOT(ISBLANK({odd})) && NOT(EXACT({odd}, "b")))' in dax['it\'s "odd"]']
    assert dax["Pairs"] == "IF(NOT ISEMPTY('orders'), DIVIDE(COALESCE(COUNTROWS('orders'), 0), 2))"
    assert dax["Own"] == "VAR x = 1 RETURN x"
    assert dax["Spread"].startswith("ERROR(")
    assert "the metric spread is not translated to DAX: skewness()" in exported[1]


def test_a_project_is_replaced_only_when_asked(exported, module_lake, tmp_path):
    project, _ = export(module_lake, tmp_path)
    before = fingerprint(project)
    smaller = save(tmp_path, MODEL)
    assert "--force" in module_lake.run("powerbi", smaller, "-o", project, status=1).stderr
    assert fingerprint(project) == before
    module_lake.run("powerbi", smaller, "-o", project, "--force")
    assert not list(project.rglob("visual.json"))
    assert fingerprint(project)["shop.Report/.platform"] == before["shop.Report/.platform"]


def test_onelake_gets_direct_lake(tmp_path):
    lake = StoredLake("onelake", tmp_path)
    lake.conf["spark.sandur.defaultNamespace"] = "lake"
    with lake.relayed():
        lake.sql(*SHOP)
        project, warnings = export(lake, tmp_path)
    assert {p.mode for table in tables_of(project).values() for p in table.partitions} == {"directLake"}
    source = (project / "shop.SemanticModel/definition/expressions.tmdl").read_text(encoding="utf-8")
    assert f'AzureStorage.DataLake("https://onelake.dfs.fabric.microsoft.com/lakes/{lake.prefix}"' in source
    assert "no calculated column for month(orders.placed_at)" in warnings
    assert "absolute paths" not in warnings
    assert_fields_exist(project)


def test_a_decimal_that_loses_digits_is_named(lake, tmp_path):
    lake.sql(
        "CREATE TABLE t (fixed decimal(18,4), short decimal(15,9), wide decimal(38,2)) USING iceberg",
        "CALL system.create_shortcut('t')",
    )
    model = save(tmp_path, "version: 1\nname: wide\ndatasets: [{name: t, source: Tables/t}]")
    warnings = lake.run("powerbi", model, "-o", tmp_path / "project").stderr
    assert re.findall(r"keeps 15 digits of t\.(\w+)", warnings) == ["wide"]


def test_the_limits_of_direct_lake_are_named(lake, tmp_path):
    lake.sql("CREATE TABLE t (id bigint, seen timestamp_ntz) USING iceberg")
    parts = lake.path / "Files/parts"
    parts.mkdir()
    lake.sql("CREATE TABLE seed USING iceberg AS SELECT 1L AS id, TIMESTAMP_NTZ '2024-01-31' AS seen")
    (seed,) = lake.table_path("seed").rglob("*.parquet")
    for number in range(1001):
        (parts / f"{number}.parquet").write_bytes(seed.read_bytes())
    lake.sql("CALL system.add_files('t', 'parquet.`Files/parts`')", "CALL system.create_shortcut('t')")
    model = save(tmp_path, "version: 1\nname: many\ndatasets: [{name: t, source: Tables/t}]")
    warnings = lake.run("powerbi", model, "-o", tmp_path / "before").stderr
    assert "column seen of Tables/t, of type timestamp_ntz" in warnings
    assert "Tables/t has 1001 files" in warnings
    lake.sql(warnings.split("Compact them with ")[1].splitlines()[0])
    assert "Compact" not in lake.run("powerbi", model, "-o", tmp_path / "after").stderr
