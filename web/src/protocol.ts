// What the page and src/report/html say to each other. Numbers travel as text, to keep every digit.

export type Member = string | null;
export type Grain = "" | "day" | "week" | "month" | "quarter" | "year";

export interface Dimension {
  dataset: string;
  field: string;
  grain: Grain;
}

export interface Filter {
  dimension: Dimension;
  test: "in" | "not_in" | "between";
  values: Member[];
}

export interface Query {
  metrics: string[];
  dimensions: Dimension[];
  filters: Filter[];
  order: "dimensions" | "metric";
  limit: number | null;
}

export interface Row {
  members: Member[];
  metrics: (string | null)[];
}

export interface Rows {
  rows: Row[];
  truncated: boolean;
}

export type Answer = Rows | { error: string };

export interface Field {
  dimension: Dimension;
  label: string;
  type: "text" | "number" | "date";
}

export interface Metric {
  label: string;
  style: "number" | "percent" | "currency";
  decimals: number;
  currency: string;
}

export interface Visual {
  kind: "card" | "bar" | "line" | "pie" | "scatter" | "table";
  title: string;
  width: number;
  query: Query;
  fields: Field[];
  metrics: Metric[];
  /** The datasets whose fields can filter it. */
  reach: string[];
  /** Only in a saved page. */
  answer?: Answer;
}

export interface Page {
  title: string;
  slicers: Field[];
  visuals: Visual[];
}

export interface Version {
  dataset: string;
  version: number;
  millis: number;
}

export interface Report {
  name: string;
  description: string;
  pages: Page[];
  /** Only in a live page. */
  pollMillis?: number;
  /** Only in a saved page. */
  saved?: { millis: number; versions: Version[] };
}

export interface TableDetails {
  columns: { name: string; type: string; numeric: boolean; comment: string }[];
  preview: Member[][];
  history: { version: number; millis: number; operation: string; snapshot: string }[];
}

async function call<Reply>(name: string, request: object = {}): Promise<Reply> {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Error("The report server does not answer. Start it again with sandur report --serve.");
  });
  const reply = await response.json();
  if (typeof reply.error === "string") throw new Error(reply.error);
  return reply;
}

export const server = {
  query: (queries: Query[], asOf: number | null) => call<Answer[]>("query", { queries, asOf }),
  /** Changes whenever one of the model's tables does. */
  stamp: () => call<string>("stamp"),
  versions: () => call<Version[]>("versions"),
  tables: () => call<string[]>("tables"),
  table: (name: string) => call<TableDetails>("table", { name }),
};
