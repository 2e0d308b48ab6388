import { button, element, failure, fill, notice, table } from "./dom";
import { momentText } from "./format";
import { server, type TableDetails } from "./protocol";

function sections({ columns, preview, history }: TableDetails): HTMLElement[] {
  return [
    element("h3", {}, "Schema"),
    table(
      [{ label: "Column" }, { label: "Type" }, { label: "Comment" }],
      columns.map(({ name, type, comment }) => [name, type, comment]),
    ),
    element("h3", {}, "Preview"),
    preview.length === 0
      ? notice("The table is empty.")
      : table(
          columns.map(({ name, numeric }) => ({ label: name, numeric })),
          preview.map((row) => row.map((cell) => cell ?? "NULL")),
        ),
    element("h3", {}, "History"),
    table(
      [
        { label: "Delta version" },
        { label: "Iceberg snapshot" },
        { label: "Committed" },
        { label: "Operation" },
      ],
      history.map(({ version, snapshot, millis, operation }) => [
        String(version),
        snapshot || "–",
        momentText(millis),
        operation,
      ]),
    ),
  ];
}

function entry(name: string): HTMLElement {
  const content = element("div", {}, notice("Loading…"));
  const node = element("details", { name: "table" }, element("summary", {}, name), content);
  node.addEventListener("toggle", async () => {
    if (node.open) fill(content, ...(await server.table(name).then(sections, (error) => [failure(error)])));
  });
  return node;
}

/** Opens the side panel, which lists the lakehouse's tables as they are now. */
export async function openLakehousePanel(): Promise<void> {
  const list = element("div", {}, notice("Loading…"));
  const close = button({ class: "control" }, () => panel.close(), "Close");
  const header = element("header", {}, element("h2", {}, "Tables"), close);
  const panel = element(
    "dialog",
    { class: "panel", "aria-label": "Tables" },
    element("div", {}, header, list),
  );
  panel.addEventListener("click", (event) => event.target === panel && panel.close());
  panel.addEventListener("close", () => panel.remove());
  document.body.append(panel);
  panel.showModal();
  try {
    const names = await server.tables();
    fill(list, ...names.map(entry), names.length === 0 && notice("Tables/ is empty."));
  } catch (error) {
    fill(list, failure(error));
  }
}
