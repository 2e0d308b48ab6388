import json
from pathlib import Path

import pyarrow as pa
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import StaticTable


def show(rows: pa.Table, order: str) -> None:
    for row in rows.sort_by(order).to_pylist():
        print(json.dumps(row, default=str))


catalog = SqlCatalog("lake", uri="sqlite:///catalog.db", warehouse=Path.cwd().as_uri())
catalog.create_namespace_if_not_exists("survey")
schema = pa.schema([pa.field("id", pa.int64(), False, {"doc": "survey number"}), ("name", pa.string())])
table = catalog.create_table("survey.glaciers", schema)
table.append(pa.table([[1, 2, 3], ["Aletsch", "Baltoro", "Columbia"]], schema=schema))
first = table.snapshots()[0].snapshot_id
table.manage_snapshots().create_tag(first, "first_survey").commit()
table.append(pa.table([[4], ["Drygalski"]], schema=schema))
show(table.inspect.snapshots().select(["snapshot_id", "committed_at"]), "committed_at")
show(table.scan().use_ref("first_survey").to_arrow(), "id")
show(StaticTable.from_metadata(table.metadata_location).scan().to_arrow(), "id")
