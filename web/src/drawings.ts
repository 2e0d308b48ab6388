// ECharts' options for each kind of chart.
import {
  colorOf,
  type Drawing,
  INK,
  legend,
  MUTED,
  mark,
  memberLabel,
  numberAt,
  RULE,
  type Scene,
  sameUnit,
  tooltip,
  valueAxis,
  valueLabels,
} from "./chart_parts";
import { memberText } from "./format";
import type { Member } from "./protocol";

const DAY_MILLIS = 86_400_000;
const GRAIN_DAYS = { "": 1, day: 1, week: 7, month: 31, quarter: 92, year: 366 };

interface Series {
  label: string;
  metric: number;
  color?: string;
  rows: number[];
}

/** A series for each member of the second dimension, or else for each metric. */
function seriesOf(scene: Scene): Series[] {
  if (scene.visual.fields.length < 2) {
    return scene.visual.metrics.map(({ label }, metric) => ({ label, metric, rows: [...scene.rows.keys()] }));
  }
  const byMember = new Map<Member | undefined, Series>();
  for (const [index, row] of scene.rows.entries()) {
    const series = byMember.get(row.members[1]) ?? {
      label: memberLabel(scene, row, 1),
      metric: 0,
      color: colorOf(scene, row.members[1]),
      rows: [],
    };
    series.rows.push(index);
    byMember.set(row.members[1], series);
  }
  return [...byMember.values()].sort((a, b) => a.label.localeCompare(b.label, undefined, { numeric: true }));
}

function categoriesOf(scene: Scene, labelWidth: number) {
  const firstRows = new Map(scene.rows.map((row) => [row.members[0], row]));
  const places = new Map([...firstRows.keys()].map((member, place) => [member, place]));
  const labels = [...firstRows.values()].map((row) => memberLabel(scene, row));
  const axis = {
    type: "category",
    data: labels.map((_, place) => String(place)),
    axisLine: { lineStyle: { color: "#cbd5db" } },
    axisTick: { show: false },
    axisLabel: {
      color: INK,
      width: labelWidth,
      overflow: "truncate",
      formatter: (place: string) => labels[Number(place)],
    },
  };
  return { axis, count: labels.length, placeOf: (row: number) => places.get(scene.rows[row]?.members[0]) };
}

function frame(scene: Scene, series: Series[], right = 12) {
  const labels = series.map(({ label }) => label);
  const { option, extra } = legend(scene, labels);
  const show = series.length > 1;
  const grid = { top: show ? 34 + extra : 10, right, bottom: 4, left: 4, outerBoundsMode: "same" };
  return { grid, legend: { ...option, show } };
}

export function bar(scene: Scene): Drawing {
  const { visual } = scene;
  const series = seriesOf(scene);
  const lying = visual.fields[0]?.type === "text" || visual.query.order === "metric";
  const { axis, count, placeOf } = categoriesOf(scene, Math.min(220, scene.width * 0.38));
  const labelled = lying && series.length === 1;
  const { formatter, room } = valueLabels(scene);
  const values = valueAxis(visual.metrics);
  const framed = frame(scene, series, labelled ? 8 + room : 12);
  return {
    height: lying ? count * (8 + 14 * Math.min(series.length, 4)) + framed.grid.top + 30 : undefined,
    option: {
      ...framed,
      tooltip: tooltip(scene),
      xAxis: lying ? { ...values, show: !labelled } : axis,
      yAxis: lying ? { ...axis, inverse: true, axisLabel: { ...axis.axisLabel, interval: 0 } } : values,
      series: series.map(({ metric, color, rows }, index) => ({
        type: "bar",
        name: String(index),
        color,
        barMaxWidth: lying ? 22 : 48,
        itemStyle: { borderRadius: 2 },
        label: {
          show: labelled,
          position: "right",
          color: MUTED,
          formatter,
        },
        data: rows.map((row) => {
          const point = [placeOf(row), numberAt(scene.rows[row], metric)];
          return mark(scene, row, lying ? point.reverse() : point);
        }),
      })),
    },
  };
}

/** An axis on which a missing day leaves a gap, if every member has a place on one. */
function continuousAxisOf(scene: Scene) {
  const field = scene.visual.fields[0];
  if (!field || field.type === "text") return undefined;
  const parse = field.type === "date" ? Date.parse : Number;
  const places = scene.rows.map((row) => parse(row.members[0] ?? "NaN"));
  if (!places.every(Number.isFinite) || new Set(places).size < 2) return undefined;
  const common = {
    min: "dataMin",
    max: "dataMax",
    splitLine: { show: false },
    axisTick: { show: false },
    axisLine: { ...RULE, onZero: false },
  };
  const axisLabel = { color: MUTED, hideOverlap: true };
  const dateText = (millis: number) => memberText(field, new Date(millis).toISOString().slice(0, 10));
  const axis =
    field.type === "date"
      ? {
          ...common,
          type: "time",
          minInterval: GRAIN_DAYS[field.dimension.grain] * DAY_MILLIS,
          axisLabel: { ...axisLabel, formatter: dateText, padding: [0, 6] },
        }
      : {
          ...common,
          type: "value",
          minInterval: places.every(Number.isInteger) ? 1 : 0,
          axisLabel: { ...axisLabel, formatter: (value: number) => String(value) },
        };
  return { axis, placeOf: (row: number) => places[row] };
}

export function line(scene: Scene): Drawing {
  const { metrics } = scene.visual;
  const series = seriesOf(scene);
  const { axis, placeOf } = continuousAxisOf(scene) ?? categoriesOf(scene, 120);
  const [left, right, third] = metrics;
  const twoAxes = left && right && !third && (!sameUnit(left, right) || left.decimals !== right.decimals);
  if (twoAxes && series[1]) series[1].label += " (right)";
  return {
    option: {
      ...frame(scene, series),
      useUTC: true,
      tooltip: tooltip(scene, "axis"),
      xAxis: axis,
      yAxis: twoAxes
        ? [valueAxis([left]), { ...valueAxis([right]), splitLine: { show: false } }]
        : valueAxis(metrics),
      series: series.map(({ metric, color, rows }, index) => ({
        type: "line",
        name: String(index),
        color,
        yAxisIndex: twoAxes ? metric : 0,
        symbol: "circle",
        symbolSize: 8,
        showSymbol: rows.length <= 40,
        areaStyle: series.length === 1 ? { opacity: 0.08 } : undefined,
        data: rows
          .toSorted((a, b) => (placeOf(a) ?? 0) - (placeOf(b) ?? 0))
          .map((row) => mark(scene, row, [placeOf(row), numberAt(scene.rows[row], metric)])),
      })),
    },
  };
}

export function pie(scene: Scene): Drawing {
  // A pie has no way to show a negative value.
  if (scene.rows.some((row) => (numberAt(row, 0) ?? 0) < 0)) return bar(scene);
  const { formatter, room } = valueLabels(scene);
  const labels = scene.rows.map((row) => memberLabel(scene, row));
  const { option, extra } = legend(scene, labels);
  const radius = Math.max(30, Math.min(100 - extra / 2, scene.width / 2 - room - 20));
  return {
    option: {
      tooltip: tooltip(scene),
      legend: option,
      series: {
        type: "pie",
        top: 24 + extra,
        radius: [radius * 0.6, radius],
        minShowLabelAngle: 8,
        stillShowZeroSum: false,
        itemStyle: { borderColor: "#fff", borderWidth: 2 },
        label: { color: INK, overflow: "none", formatter },
        labelLine: { length: 8, length2: 6 },
        data: scene.rows.map((row, index) => ({
          ...mark(scene, index, numberAt(row, 0), colorOf(scene, row.members[0])),
          name: String(index),
        })),
      },
    },
  };
}

export function scatter(scene: Scene): Drawing {
  const { metrics } = scene.visual;
  const largest = Math.max(Number.MIN_VALUE, ...scene.rows.map((row) => numberAt(row, 2) ?? 0));
  const axis = (index: number) => ({
    ...valueAxis(metrics.slice(index, index + 1)),
    scale: true,
    name: metrics[index]?.label,
    nameLocation: "middle",
    nameGap: 26,
    nameTextStyle: { color: MUTED },
    nameTruncate: { maxWidth: 220 },
  });
  return {
    option: {
      ...frame(scene, [], 16),
      tooltip: tooltip(scene),
      xAxis: axis(0),
      yAxis: axis(1),
      series: {
        type: "scatter",
        itemStyle: { opacity: 0.65, borderColor: "#fff", borderWidth: 0.5 },
        data: scene.rows.map((row, index) => ({
          ...mark(scene, index, [numberAt(row, 0), numberAt(row, 1)]),
          symbolSize:
            metrics.length > 2 ? 5 + 23 * Math.sqrt(Math.max(0, numberAt(row, 2) ?? 0) / largest) : 10,
        })),
      },
    },
  };
}
