import { BarChart, LineChart, PieChart, ScatterChart } from "echarts/charts";
import { GridComponent, LegendComponent, TooltipComponent } from "echarts/components";
import { type ECharts, init, use } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { type Mark, PALETTE, type Scene } from "./chart_parts";
import { element, failure, fill, notice, table } from "./dom";
import { bar, line, pie, scatter } from "./drawings";
import { memberText, metricFormat } from "./format";
import type { Answer, Member, Row, Visual } from "./protocol";

use([
  BarChart,
  LineChart,
  PieChart,
  ScatterChart,
  GridComponent,
  LegendComponent,
  TooltipComponent,
  SVGRenderer,
]);

/** One box of a page. */
export class VisualView {
  readonly node: HTMLElement;
  private readonly body = element("div", { class: "body" });
  private readonly remark = element("p", { class: "remark" });
  private readonly canvas: HTMLElement;
  private readonly resizing = new ResizeObserver(() => this.resize());
  private readonly colors: Scene["colors"] = new Map();
  private chart?: ECharts;
  private rows: Row[] = [];
  private selected?: Member[];

  constructor(
    readonly visual: Visual,
    private readonly onClick: (members: Member[]) => void,
  ) {
    const attributes = { class: `visual ${visual.kind}`, "aria-label": visual.title };
    this.node = element("section", attributes, element("h2", {}, visual.title), this.body, this.remark);
    this.node.style.setProperty("--width", String(visual.width));
    this.canvas = element("div", { class: "chart", role: "img", "aria-label": `${visual.kind} chart` });
    this.resizing.observe(this.body);
  }

  /** `unfiltered` names the page's filters that cannot apply to this visual. */
  show(answer: Answer, unfiltered: string[] = []): void {
    this.rows = "error" in answer ? [] : answer.rows;
    const remarks = unfiltered.length ? [`Not filtered by ${unfiltered.join(", ")}.`] : [];
    if ("truncated" in answer && answer.truncated)
      remarks.push(`Only the first ${this.rows.length.toLocaleString()} rows.`);
    this.node.classList.remove("scrolls");
    fill(this.remark, remarks.join(" "));

    if ("error" in answer) fill(this.body, failure(answer.error));
    else if (this.visual.kind === "card") fill(this.body, this.figure());
    else if (this.rows.length === 0) fill(this.body, notice("No rows match."));
    else if (this.visual.kind === "table") fill(this.body, this.table());
    else {
      if (!this.canvas.isConnected) fill(this.body, this.canvas);
      this.draw();
    }
  }

  select(members: Member[] | undefined): void {
    this.selected = members;
    this.draw();
  }

  dispose(): void {
    this.resizing.disconnect();
    this.chart?.dispose();
  }

  private metricTexts(rows: (Row | undefined)[]): string[][] {
    const formats = this.visual.metrics.map(metricFormat);
    return rows.map((row) => formats.map((format, index) => format(row?.metrics[index])));
  }

  private figure(): HTMLElement {
    const text = this.metricTexts([this.rows[0]]).join("");
    return element("p", { class: "figure", style: `--length: ${text.length}` }, text);
  }

  private table(): HTMLElement {
    const { fields, metrics } = this.visual;
    const texts = this.metricTexts(this.rows);
    return table(
      [...fields, ...metrics.map(({ label }) => ({ label, numeric: true }))],
      this.rows.map((row, at) => [
        ...fields.map((field, index) => memberText(field, row.members[index])),
        ...(texts[at] ?? []),
      ]),
    );
  }

  private resize(): void {
    if (this.sizeIsStale()) this.draw();
  }

  private sizeIsStale(): boolean {
    const { clientWidth, clientHeight } = this.canvas;
    return this.chart?.getWidth() !== clientWidth || this.chart.getHeight() !== clientHeight;
  }

  private draw(): void {
    const { visual, rows, selected, colors } = this;
    if (visual.kind === "card" || visual.kind === "table" || !this.canvas.isConnected) return;
    const draw = { bar, line, pie, scatter }[visual.kind];
    const { fontFamily } = getComputedStyle(this.canvas);
    const { option, height } = draw({
      visual,
      rows,
      selected,
      colors,
      fontFamily,
      width: this.body.clientWidth,
    });
    this.canvas.style.minHeight = `${height ?? 0}px`;
    this.node.classList.toggle("scrolls", (height ?? 0) > this.body.clientHeight);
    if (!this.chart) {
      this.chart = init(this.canvas, null, { renderer: "svg" });
      this.chart.on("click", (event) => {
        const row = this.rows[(event as Mark).data?.row ?? -1];
        if (row) this.onClick(row.members);
      });
    } else if (this.sizeIsStale()) this.chart.resize();
    const textStyle = { fontFamily };
    this.chart.setOption({ animation: false, color: PALETTE, textStyle, ...option }, { notMerge: true });
  }
}
