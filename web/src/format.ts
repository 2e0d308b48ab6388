import type { Field, Member, Metric } from "./protocol";

function styleOf(metric: Metric): Intl.NumberFormatOptions {
  if (metric.style === "currency") return { style: "currency", currency: metric.currency };
  return { style: metric.style === "percent" ? "percent" : "decimal" };
}

/** Intl takes a number's text exactly, so a 38-digit decimal loses nothing. */
export function metricFormat(metric: Metric): (value: string | null | undefined) => string {
  const format = new Intl.NumberFormat(undefined, {
    ...styleOf(metric),
    minimumFractionDigits: metric.decimals,
    maximumFractionDigits: metric.decimals,
    signDisplay: "negative",
  });
  return (value) => (value == null ? "–" : format.format(value as Intl.StringNumericLiteral));
}

export function compactFormat(metric: Metric, digits: number): (value: number) => string {
  const options = { ...styleOf(metric), notation: "compact", maximumSignificantDigits: digits } as const;
  const format = new Intl.NumberFormat(undefined, options);
  return (value) => format.format(value);
}

const months = new Intl.DateTimeFormat(undefined, { year: "numeric", month: "short", timeZone: "UTC" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function memberText(field: Field, member: Member | undefined): string {
  if (member == null) return "(null)";
  if (member === "") return "(empty)";
  const date = /^([1-9]\d{3})-(\d\d)-\d\d$/.exec(member);
  if (!date) return member;
  switch (field.dimension.grain) {
    case "year":
      return `${date[1]}`;
    case "quarter":
      return `Q${Math.ceil(Number(date[2]) / 3)} ${date[1]}`;
    case "month":
      return months.format(Date.parse(member));
    default:
      return member;
  }
}

export function momentText(millis: number): string {
  return moments.format(millis);
}
