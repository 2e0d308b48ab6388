// What the kinds of chart have in common.
import { type EChartsCoreOption, format } from "echarts/core";
import { element } from "./dom";
import { compactFormat, memberText, metricFormat } from "./format";
import type { Member, Metric, Row, Visual } from "./protocol";

export const PALETTE = [
  "#1f82a3",
  "#e59a3c",
  "#55a88b",
  "#c9605a",
  "#7d76b8",
  "#8fc3d9",
  "#a8875f",
  "#d48fb3",
  "#9bb553",
  "#6b7c88",
];
export const INK = "#17242e";
export const MUTED = "#5d6d79";
export const RULE = { lineStyle: { color: "#e9eef1" } };
const LONGEST_LABEL = 10;
const DIGIT_PIXELS = 7.5;
const LEGEND = { labelWidth: 160, iconAndGaps: 26, lineHeight: 22, mostLines: 4 };

export interface Scene {
  visual: Visual;
  rows: Row[];
  /** The members that the user clicked on. */
  selected: Member[] | undefined;
  width: number;
  fontFamily: string;
  /** The colours given out so far, which the chart keeps from one drawing to the next. */
  colors: Map<Member | undefined, string | undefined>;
}

export interface Drawing {
  option: EChartsCoreOption;
  /** The pixels that it needs, where it may be taller than its box. */
  height?: number;
}

/** What ECharts hands back for a mark. `row` is an index into the scene's rows. */
export interface Mark {
  data?: { row?: number };
}

export function sameMembers(a: Member[], b: Member[] | undefined): boolean {
  return a.length === b?.length && a.every((member, index) => member === b[index]);
}

export function rowOf(scene: Scene, mark: Mark): Row | undefined {
  return scene.rows[mark.data?.row ?? -1];
}

export function memberLabel(scene: Scene, row: Row | undefined, dimension = 0): string {
  const field = scene.visual.fields[dimension];
  return field ? memberText(field, row?.members[dimension]) : "";
}

export function numberAt(row: Row | undefined, metric: number): number | null {
  const value = Number(row?.metrics[metric] ?? Number.NaN);
  return Number.isFinite(value) ? value : null;
}

/** A member keeps its colour when a filter reorders the others or takes them away. */
export function colorOf({ colors }: Scene, member: Member | undefined): string | undefined {
  if (!colors.has(member)) colors.set(member, PALETTE[colors.size % PALETTE.length]);
  return colors.get(member);
}

export function mark(scene: Scene, row: number, value: unknown, color?: string) {
  const dimmed = scene.selected && !sameMembers(scene.selected, scene.rows[row]?.members);
  const itemStyle = { ...(color && { color }), ...(dimmed && { opacity: 0.25 }) };
  return { value, row, itemStyle, label: { opacity: dimmed ? 0.6 : 1 } };
}

/** Each row's first metric, to be written beside its mark, and the pixels that the longest needs. */
export function valueLabels({ visual, rows }: Scene): { formatter: (one: Mark) => string; room: number } {
  const metric = visual.metrics[0];
  if (!metric) return { formatter: () => "", room: 0 };
  const [exact, compact] = [metricFormat(metric), compactFormat(metric, 4)];
  let texts = rows.map((row) => exact(row.metrics[0]));
  if (texts.some((text) => text.length > LONGEST_LABEL)) {
    texts = rows.map((row) => (row.metrics[0] == null ? exact(null) : compact(Number(row.metrics[0]))));
  }
  const room = DIGIT_PIXELS * Math.max(0, ...texts.map((text) => text.length));
  return { formatter: (one) => texts[one.data?.row ?? -1] ?? "", room };
}

export function sameUnit(a: Metric, b: Metric): boolean {
  return a.style === b.style && a.currency === b.currency;
}

/** Metrics of different units share plain numbers. */
export function valueAxis([first, ...others]: Metric[]) {
  const alike = first && others.every((other) => sameUnit(first, other));
  const metric: Metric | undefined = alike ? first : first && { ...first, style: "number" };
  return {
    type: "value",
    splitNumber: 4,
    splitLine: RULE,
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: { color: MUTED, hideOverlap: true, formatter: metric && compactFormat(metric, 6) },
  };
}

function legendLines({ width, fontFamily }: Scene, labels: string[]): number {
  let [lines, used] = [1, 0];
  for (const label of labels) {
    const text = format.getTextRect(label, `12px ${fontFamily}`).width;
    const needed = Math.min(text, LEGEND.labelWidth) + LEGEND.iconAndGaps;
    if (used > 0 && used + needed > width - 10) [lines, used] = [lines + 1, 0];
    if (lines > LEGEND.mostLines) break;
    used += needed;
  }
  return lines;
}

/**
 * A legend wraps to a few lines, or else has pages. `extra` is the pixels that it needs beyond one line.
 * Series and slices are named by their index, since two labels may be alike.
 */
export function legend(scene: Scene, labels: string[]) {
  const lines = legendLines(scene, labels);
  const wraps = lines <= LEGEND.mostLines;
  const option = {
    type: wraps ? "plain" : "scroll",
    top: 0,
    left: 0,
    icon: "circle",
    itemWidth: 10,
    itemHeight: 10,
    selectedMode: false,
    textStyle: { color: MUTED, width: LEGEND.labelWidth, overflow: "truncate" },
    formatter: (name: string) => labels[Number(name)] ?? "",
  };
  return { option, extra: wraps ? (lines - 1) * LEGEND.lineHeight : 0 };
}

/** Its formatter gives an element, because ECharts would parse a string as HTML. */
export function tooltip(scene: Scene, trigger: "item" | "axis" = "item") {
  const { metrics, fields } = scene.visual;
  const lines = (row: Row) =>
    metrics.map((metric, index) => {
      const name = fields.length > 1 ? memberLabel(scene, row, 1) : metric.label;
      return element("p", {}, `${name}: `, element("b", {}, metricFormat(metric)(row.metrics[index])));
    });
  return {
    trigger,
    confine: true,
    className: "tooltip",
    borderColor: "#e1e7eb",
    textStyle: { color: INK, fontSize: 13 },
    extraCssText: "max-width: 280px; white-space: normal",
    formatter: (marks: Mark | Mark[]) => {
      const rows = [...new Set([marks].flat().flatMap((one) => rowOf(scene, one) ?? []))];
      return element("div", {}, element("h3", {}, memberLabel(scene, rows[0])), ...rows.flatMap(lines));
    },
  };
}
