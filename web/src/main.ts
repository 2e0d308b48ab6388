import { button, element, failure, fill, notice } from "./dom";
import { momentText } from "./format";
import { openLakehousePanel } from "./lakehouse_panel";
import { PageView } from "./page_view";
import { type Report, server } from "./protocol";
import { VersionPicker } from "./version_picker";

const report: Report = JSON.parse(document.getElementById("report")?.textContent ?? "");
const picker = report.saved ? undefined : new VersionPicker(() => view?.reload());
const tabs = element("nav", { class: "tabs" });
const banner = element("div", { class: "banner" });
const content = element("div", {}, notice("This model has no pages. Add one under pages: in its file."));
let view: PageView | undefined;

function openPage(index: number): void {
  const page = report.pages[index];
  if (!page) return;
  for (const [at, tab] of [...tabs.children].entries())
    tab.setAttribute("aria-current", String(at === index));
  view?.dispose();
  view = new PageView(page, picker && (() => picker.asOf()));
  fill(content, view.node);
  view.reload();
}

/** Opens the first page after the first stamp, so that no commit can fall between them unseen. */
async function followCommits(versions: VersionPicker): Promise<never> {
  let seen: string | undefined;
  for (;;) {
    try {
      const stamp = await server.stamp();
      if (stamp !== seen) {
        if (view) view.reload();
        else openPage(0);
        versions.offer(await server.versions());
      }
      seen = stamp;
      fill(banner);
    } catch (error) {
      seen = undefined;
      fill(banner, failure(error));
    }
    await new Promise((wake) => setTimeout(wake, report.pollMillis));
  }
}

function colophon({ millis, versions }: NonNullable<Report["saved"]>): HTMLElement {
  const sources = versions.map(({ dataset, version }) => `${dataset} v${version}`).join(", ");
  return element(
    "footer",
    { class: "colophon" },
    `Saved by Sandur on ${momentText(millis)} from ${sources}.`,
  );
}

document.title = report.name;
if (report.pages.length > 1)
  fill(tabs, ...report.pages.map((page, index) => button({}, () => openPage(index), page.title)));
const subtitle = report.description || (report.pages.length === 1 && report.pages[0]?.title);
const masthead = element(
  "header",
  { class: "masthead" },
  element("div", { class: "heading" }, element("h1", {}, report.name), element("p", {}, subtitle)),
  picker?.node,
  picker && button({ class: "control" }, openLakehousePanel, "Tables"),
);
if (report.pages.length > 0) fill(content, notice("Loading…"));
fill(document.body, masthead, tabs, banner, content, report.saved && colophon(report.saved));

for (const type of ["pointerdown", "keydown"]) {
  document.addEventListener(type, (event) => {
    const open = document.querySelector<HTMLDetailsElement>(".slicer[open]");
    const leaves =
      event instanceof KeyboardEvent ? event.key === "Escape" : !open?.contains(event.target as Node);
    if (open && leaves) open.open = false;
  });
}

if (picker) followCommits(picker);
else openPage(0);
