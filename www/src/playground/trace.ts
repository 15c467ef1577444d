/** Which ops a selection in the source means. An op's location has only the line on which it starts. */

import type { Step } from "terrace";

/** The lines on which the selected ops start, in order. All lines count from 1. */
export function selectedOps(source: string, parsed: Step, [first, last]: [number, number]): number[] {
  const starts = [...new Set(parsed.origins.flat())].sort((a, b) => a - b);
  const selected = starts.filter((line) => line >= first && line <= last);
  if (selected.length > 0) return selected;
  // A line that continues an op is indented further than it, unless it closes a bracket or starts a block.
  const lines = source.split("\n");
  const text = lines[first - 1];
  if (/^\s*(\/\/|$)/.test(text)) return [];
  const deepest = text.search(/\S/) - (/^\s*[)}\]^]/.test(text) ? 0 : 1);
  const owner = starts.findLast((line) => line < first && lines[line - 1].search(/\S/) <= deepest);
  return owner ? [owner] : [];
}
