import { element, fill } from "./dom";
import { momentText } from "./format";
import type { Version } from "./protocol";

/** Chooses the time that the report shows: now, or that of a commit to one of its tables. */
export class VersionPicker {
  readonly node = element("select", { class: "control", "aria-label": "Version" });

  constructor(onChange: () => void) {
    this.node.addEventListener("change", onChange);
    this.offer([]);
  }

  asOf(): number | null {
    return this.node.value === "" ? null : Number(this.node.value);
  }

  offer(versions: Version[]): void {
    const names = new Map<number, string[]>();
    for (const { dataset, version, millis } of versions) {
      names.set(millis, [...(names.get(millis) ?? []), `${dataset} v${version}`]);
    }
    const chosen = this.node.value;
    const asOf = this.asOf();
    if (asOf !== null && !names.has(asOf)) names.set(asOf, ["As of"]);
    const options = [...names]
      .sort(([a], [b]) => b - a)
      .map(([millis, commits]) =>
        element("option", { value: String(millis) }, `${commits.join(", ")} · ${momentText(millis)}`),
      );
    fill(this.node, element("option", { value: "" }, "Latest version"), ...options);
    this.node.value = chosen;
  }
}
