export type Child = Node | string | null | false | undefined;

/** Makes an element. Strings become text nodes: the page never parses HTML, so users' text stays text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  fill(node, ...children);
  return node;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
}

export function button(attributes: Record<string, string>, onClick: () => void, ...children: Child[]) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", onClick);
  return node;
}

export function notice(text: string): HTMLElement {
  return element("p", { class: "notice" }, text);
}

export function failure(error: unknown): HTMLElement {
  const text = error instanceof Error ? error.message : String(error);
  return element("p", { class: "failure", role: "alert" }, text);
}

export interface TableColumn {
  label: string;
  numeric?: boolean;
}

export function table(columns: TableColumn[], rows: string[][]): HTMLElement {
  const align = (index: number) => ({ class: columns[index]?.numeric ? "number" : "text" });
  const head = columns.map((column, index) => element("th", { scope: "col", ...align(index) }, column.label));
  const body = rows.map((row) =>
    element("tr", {}, ...row.map((text, index) => element("td", { title: text, ...align(index) }, text))),
  );
  const grid = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...body),
  );
  return element("div", { class: "scroller", tabindex: "0" }, grid);
}
