/** Time per pass. */

import type { Step } from "terrace";

import { element, milliseconds } from "./dom.js";

export function timeTable(steps: Step[]): HTMLElement {
  const longest = Math.max(...steps.map((step) => step.milliseconds));
  const row = (name: string, time: number, ...bar: HTMLElement[]) =>
    element(
      "tr",
      "",
      Object.assign(element("th", "", name), { scope: "row" }),
      element("td", "", milliseconds(time)),
      element("td", "", ...bar),
    );
  const rows = steps.map((step, index) => {
    const bar = element("div", "share");
    bar.style.width = `${longest && (100 * step.milliseconds) / longest}%`;
    return row(index === 0 ? "parsing and verifying" : step.name, step.milliseconds, bar);
  });
  const total = steps.reduce((sum, step) => sum + step.milliseconds, 0);
  return element("table", "", element("tbody", "", ...rows), element("tfoot", "", row("in all", total)));
}
