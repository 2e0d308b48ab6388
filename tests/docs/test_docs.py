"""The examples of the README and the manual run, and their links lead somewhere."""

import re

import pytest

from support import ROOT
from support.cells import run_cells, write_notebook
from support.connect import run_client

PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
    assert found
    return "\n".join(found)


@pytest.mark.parametrize(
    ("page", "query", "rows"),
    [
        ("README.md", "SELECT count(*) FROM delta.glaciers", [(4,)]),
        ("docs/writing.md", "SELECT id, count FROM stock ORDER BY id", [(2, 20), (3, 30), (8, 80)]),
        ("docs/queries.md", "SELECT steps FROM basins WHERE name = 'Nubra'", [(2,)]),
        ("docs/tables.md", "SELECT id FROM survey.glaciers ORDER BY id", [(1,), (2,), (3,)]),
        ("docs/views.md", "SELECT count(*) FROM silver.measured_glaciers", [(3,)]),
        ("docs/collations.md", "SELECT count(*) FROM wet WHERE city = 'BERGEN'", [(1,)]),
        ("docs/scripting.md", "SELECT message FROM warnings", [("Gorner has lost 3.10 m",)]),
        ("docs/variant.md", "SELECT schema_of_variant(body:seen) FROM events WHERE id = 2", [("DATE",)]),
        ("docs/delta.md", "SELECT count(`field note`) FROM cores", [(0,)]),
        ("docs/changes.md", "SELECT count(*) FROM table_changes('stakes', 2)", [(3,)]),
        ("docs/upkeep.md", "SELECT glacier FROM trial ORDER BY 1", [("Baltoro",), ("Columbia",)]),
        ("docs/reverse-shortcuts.md", "SELECT name FROM iceberg.rivers", [("Indus",)]),
        ("docs/shortcuts.md", "SELECT count(*) FROM delta.glaciers VERSION AS OF 0", [(2,)]),
    ],
)
@pytest.mark.sanitized
def test_the_sql_examples_run(delta_lake, page, query, rows):
    delta_lake.run("sql", stdin=examples(page, "sql"))
    assert delta_lake.sql(query) == rows


@pytest.mark.sanitized
def test_the_readme_leads_to_a_report(delta_lake):
    lake = delta_lake
    lake.run("sql", stdin=examples("README.md", "sql"))
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    init, report = re.findall(r"`sandur ((?:model|report) [^`]*)`", text)
    lake.run(*init.split())
    lake.run(*report.replace("--serve", "-o page.html").split())
    assert "Aletsch" in (lake.path / "page.html").read_text(encoding="utf-8")


def test_the_notebook_examples_run(delta_lake):
    folder = delta_lake.path.parent
    count = "notebookutils.notebook.exit(spark.table('orders').where(f\"region = '{region}'\").count())"
    write_notebook(folder / "Setup.Notebook", "print('set up for', year)")
    write_notebook(folder / "Load.Notebook", count)
    write_notebook(folder / "Check.ipynb", "print('checked', rows)")
    page = (ROOT / "docs/notebooks.md").read_text(encoding="utf-8")
    cells = re.findall(r"^```ipython\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    output = run_cells("".join(f"---\n{cell}" for cell in cells), delta_lake)
    assert re.search(r"set up for 2025\n.*orders.csv.*\['today.txt'\]\nchecked 1\n", output, re.DOTALL)


def test_the_python_examples_run(tmp_path):
    output = run_client(f"import os; os.chdir({str(tmp_path)!r})\n" + examples("docs/notebooks.md", "python"))
    assert "|  2|" in output
    assert (tmp_path / "sales/Tables/orders/_delta_log").is_dir()


def test_the_dataframe_examples_run(tmp_path):
    start = f"import sandur; spark = sandur.spark({str(tmp_path)!r})\n"
    run_client(start + examples("docs/dataframes.md", "python"), client="4")


def test_the_examples_of_writing_files_run(tmp_path):
    start = f"import sandur; spark = sandur.spark({str(tmp_path)!r})\n"
    assert "|       2|" in run_client(start + examples("docs/writing-files.md", "python"))
    assert len(list(tmp_path.glob("Files/by_city/city=Oslo/part-00000-*.c000.snappy.parquet"))) == 2


def test_the_examples_of_python_functions_run(tmp_path):
    start = f"import sandur; spark = sandur.spark({str(tmp_path)!r})\n"
    assert "site c" in run_client(start + examples("docs/python-functions.md", "python"))


def test_the_examples_of_python_data_sources_run(tmp_path):
    start = f"import os, sandur; spark = sandur.spark({str(tmp_path)!r}); os.chdir({str(tmp_path)!r})\n"
    assert "|2021|" in run_client(start + examples("docs/python-data-sources.md", "python"), client="4")
    assert (tmp_path / "years.txt").read_text() == "2020 2021 2022"


def test_the_guide_from_fabric_runs(delta_lake):
    lake = delta_lake
    page = "docs/from-fabric.md"
    output = run_client(
        f"import sandur; spark = sandur.spark({str(lake.path)!r})\n" + examples(page, "python")
    )
    assert re.findall(r"\| +(\w+)\| +(\d+)\|", output) == [
        ("EU", "40"),
        ("US", "25"),
        ("EU", "10"),
        ("US", "20"),
    ]
    for line in examples(page, "sh").splitlines():
        lake.run(*line.split()[1:])
    assert (lake.path / "sales.html").is_file()
    assert list((lake.path / "project").glob("*.pbip"))


def test_links_lead_to_files():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_headings():
    links = [
        (page.parent / (file or page.name), anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []
