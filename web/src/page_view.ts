import { sameMembers } from "./chart_parts";
import { button, element, fill, notice } from "./dom";
import { memberText } from "./format";
import { type Answer, type Field, type Member, type Page, type Query, server } from "./protocol";
import { Slicer } from "./slicer";
import { VisualView } from "./visual_view";

interface Condition {
  field: Field;
  values: Member[];
}

/** One page of the report: its slicers, its visuals, and what was clicked in them. */
export class PageView {
  readonly node: HTMLElement;
  private readonly grid = element("div", { class: "grid" });
  private readonly chips = element("div", { class: "chips" });
  private readonly slicers: Slicer[];
  private readonly views: VisualView[];
  private readonly clicked = new Map<VisualView, Member[]>();
  /** The query whose answer each view shows. */
  private readonly shown = new Map<VisualView, string>();
  private running = false;
  private generation = 0;

  /** Without `asOf` the page is a saved one, whose answers are in it. */
  constructor(
    page: Page,
    private readonly asOf?: () => number | null,
  ) {
    const ask = async (query: Query) => (await server.query([query], asOf?.() ?? null))[0];
    this.slicers = asOf
      ? page.slicers.map((field) => new Slicer(field, page.visuals, ask, () => this.update()))
      : [];
    this.views = page.visuals.map((visual) => {
      const view: VisualView = new VisualView(visual, (members) => this.click(view, members));
      return view;
    });
    fill(
      this.grid,
      ...this.views.map((view) => view.node),
      page.visuals.length === 0 && notice("This page has no visuals."),
    );
    const filters = element(
      "div",
      { class: "filters" },
      ...this.slicers.map((slicer) => slicer.node),
      this.chips,
    );
    this.node = element("main", {}, filters, this.grid);
  }

  /** Shows everything anew, as after a commit. The node must be in the document. */
  reload(): void {
    if (!this.asOf) {
      for (const view of this.views) if (view.visual.answer) view.show(view.visual.answer);
      this.grid.setAttribute("aria-busy", "false");
      return;
    }
    this.generation++;
    for (const slicer of this.slicers) slicer.load();
    this.update();
  }

  dispose(): void {
    for (const view of this.views.splice(0)) view.dispose();
  }

  private click(view: VisualView, members: Member[]): void {
    if (!this.asOf) return;
    if (sameMembers(members, this.clicked.get(view))) this.clicked.delete(view);
    else this.clicked.set(view, members);
    this.update();
    fill(this.chips, ...[...this.clicked].map(([source, chosen]) => this.chip(source, chosen)));
    // The server works while the chart is drawn again.
    setTimeout(() => this.views.includes(view) && view.select(this.clicked.get(view)));
  }

  private chip(view: VisualView, members: Member[]): HTMLElement {
    const text = view.visual.fields
      .map((field, index) => `${field.label}: ${memberText(field, members[index])}`)
      .join(", ");
    return button({ class: "chip", title: text }, () => this.click(view, members), text);
  }

  /** A click filters every visual but its own. */
  private conditionsFor(view: VisualView): Condition[] {
    const sliced = this.slicers.map(({ field, chosen }) => ({ field, values: [...chosen] }));
    const clicks = [...this.clicked].flatMap(([source, members]) =>
      source === view
        ? []
        : source.visual.fields.map((field, index) => ({ field, values: [members[index] ?? null] })),
    );
    return [...sliced.filter(({ values }) => values.length > 0), ...clicks];
  }

  private requestFor(view: VisualView) {
    const conditions = this.conditionsFor(view);
    const applies = ({ field }: Condition) => view.visual.reach.includes(field.dimension.dataset);
    const filters = conditions
      .filter(applies)
      .map(({ field, values }) => ({ dimension: field.dimension, test: "in" as const, values }));
    const query = { ...view.visual.query, filters: [...view.visual.query.filters, ...filters] };
    const unfiltered = [
      ...new Set(conditions.filter((one) => !applies(one)).map(({ field }) => field.label)),
    ];
    return { view, query, unfiltered, key: JSON.stringify([this.generation, query, unfiltered]) };
  }

  /** Asks for what is out of date. One request runs at a time, so quick clicks never queue up work. */
  private async update(): Promise<void> {
    if (this.running) return;
    this.running = true;
    this.grid.setAttribute("aria-busy", "true");
    for (;;) {
      const stale = this.views
        .map((view) => this.requestFor(view))
        .filter(({ view, key }) => this.shown.get(view) !== key);
      if (stale.length === 0) break;
      const answers: Answer[] = await server
        .query(
          stale.map(({ query }) => query),
          this.asOf?.() ?? null,
        )
        .catch((error: Error) => stale.map(() => ({ error: error.message })));
      for (const [index, { view, unfiltered, key }] of stale.entries()) {
        if (!this.views.includes(view) || this.requestFor(view).key !== key) continue;
        view.show(answers[index] ?? { error: "The server left this query out." }, unfiltered);
        this.shown.set(view, key);
      }
    }
    this.running = false;
    this.grid.setAttribute("aria-busy", "false");
  }
}
