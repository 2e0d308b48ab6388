import { button, element, failure, fill, notice } from "./dom";
import { memberText } from "./format";
import type { Answer, Field, Member, Query, Visual } from "./protocol";

const MOST_SHOWN = 200;

/** A drop-down list of a field's values. With none chosen it filters nothing. */
export class Slicer {
  readonly node: HTMLDetailsElement;
  readonly chosen = new Set<Member>();
  private readonly value = element("span", {}, "All");
  private readonly search = element("input", { type: "search", class: "control", placeholder: "Search" });
  private readonly choices = element("div", { class: "choices" });
  private answer?: Answer;

  constructor(
    readonly field: Field,
    private readonly visuals: Visual[],
    private readonly ask: (query: Query) => Promise<Answer | undefined>,
    private readonly onChange: () => void,
  ) {
    const summary = element(
      "summary",
      { class: "control" },
      element("span", { class: "name" }, field.label),
      this.value,
    );
    const menu = element(
      "div",
      { class: "menu" },
      this.search,
      this.choices,
      button({ class: "link" }, () => this.clear(), "Clear"),
    );
    this.node = element("details", { class: "slicer", name: "slicer" }, summary, menu);
    this.node.addEventListener("toggle", () => this.load());
    this.search.addEventListener("input", () => this.list());
  }

  /** Values are read only while the list is open, so a slicer costs nothing until it is used. */
  async load(): Promise<void> {
    if (!this.node.open) return;
    if (!this.answer) fill(this.choices, notice("Loading…"));
    const query: Query = {
      metrics: this.metrics(),
      dimensions: [this.field.dimension],
      filters: [],
      order: "dimensions",
      limit: null,
    };
    const answer = await this.ask(query).catch((error: Error) => ({ error: error.message }));
    if (JSON.stringify(answer) === JSON.stringify(this.answer)) return;
    this.answer = answer;
    this.list();
  }

  /** With these, the list has the values that the page's rows have, and (null) for keys without a match. */
  private metrics(): string[] {
    const reached = this.visuals.filter(({ reach }) => reach.includes(this.field.dimension.dataset));
    const lists = reached.map(({ query }) => query.metrics);
    return lists.some((list) => list.length === 0) ? [] : [...new Set(lists.flat())];
  }

  private list(): void {
    if (!this.answer) return;
    if ("error" in this.answer) {
      fill(this.choices, failure(this.answer.error));
      return;
    }
    const { rows, truncated } = this.answer;
    const wanted = this.search.value.toLowerCase();
    const members = new Set([...rows.map((row) => row.members[0] ?? null), ...this.chosen]);
    const found = [...members].filter((member) =>
      memberText(this.field, member).toLowerCase().includes(wanted),
    );
    fill(
      this.choices,
      ...found.slice(0, MOST_SHOWN).map((member) => this.choice(member)),
      found.length === 0 && notice("No values match."),
      found.length > MOST_SHOWN && notice("Search to see more."),
      truncated && notice(`Only the first ${rows.length.toLocaleString()} values are searched.`),
    );
  }

  private choice(member: Member): HTMLElement {
    const box = element("input", { type: "checkbox" });
    box.checked = this.chosen.has(member);
    box.addEventListener("change", () => {
      if (box.checked) this.chosen.add(member);
      else this.chosen.delete(member);
      this.changed();
    });
    return element("label", {}, box, memberText(this.field, member));
  }

  private clear(): void {
    this.chosen.clear();
    this.list();
    this.changed();
  }

  private changed(): void {
    const texts = [...this.chosen].map((member) => memberText(this.field, member));
    fill(this.value, texts.length > 2 ? `${texts.length} chosen` : texts.join(", ") || "All");
    this.node.classList.toggle("active", texts.length > 0);
    this.onChange();
  }
}
