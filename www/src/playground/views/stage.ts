/** The IR at one step, as a diff from the step before. */

import { diffArrays } from "diff";
import type { Step } from "terrace";

import { byId } from "./dom.js";
import { Listing } from "./listing.js";
import { mlir } from "./syntax.js";

interface Row {
  text: string;
  change: "" | "added" | "removed";
  origins: number[];
}

/** A diff takes time that grows with the square of this. Beyond it, the whole text counts as replaced. */
const MOST_EDITS = 1500;

function rowsOf({ ir, origins }: Step): Row[] {
  return ir
    .trimEnd()
    .split("\n")
    .map((text, index) => ({ text, change: "", origins: origins[index] ?? [] }));
}

/** One new value renumbers all that follow it, and one region fewer indents them anew. Neither is a change. */
const essence = ({ text }: Row) => text.trim().replace(/(%|%arg|\^bb)\d+|(?<=%\w+)_\d+\b/g, "$1");

function diff(before: Row[], after: Row[]): Row[] {
  const parts = diffArrays(before.map(essence), after.map(essence), { maxEditLength: MOST_EDITS }) ?? [
    { removed: true, added: false, count: before.length },
    { removed: false, added: true, count: after.length },
  ];
  let [old, fresh] = [0, 0];
  return parts.flatMap(({ added, removed, count }) => {
    if (!added) old += count;
    if (removed) return before.slice(old - count, old).map((row): Row => ({ ...row, change: "removed" }));
    fresh += count;
    return after.slice(fresh - count, fresh).map((row): Row => ({ ...row, change: added ? "added" : "" }));
  });
}

/** Where the longest run starts. That is an op's main part; its constants are often far above. */
function longestRun(flags: boolean[]): number {
  let [best, longest, length] = [0, 0, 0];
  flags.forEach((flag, index) => {
    length = flag ? length + 1 : 0;
    if (length > longest) [best, longest] = [index + 1 - length, length];
  });
  return best;
}

const lineCount = (count: number) => `${count} ${count === 1 ? "line" : "lines"}`;

export class Stage {
  readonly #listing: Listing;
  readonly #showsDiff = byId<HTMLInputElement>("show-diff");
  #diff: Row[] = [];
  #rows: Row[] = [];
  #caption = "";
  #traced: number[] = [];

  /** `onSelect` gets the lines of the source that the selected line came from. */
  constructor(onSelect: (origins: number[]) => void) {
    this.#listing = new Listing(byId("stage"), "IR at this step", mlir, (index) =>
      onSelect(this.#rows[index]?.origins ?? []),
    );
    this.#showsDiff.onchange = () => this.#render();
  }

  show(title: string, caption: string, step?: Step, previous?: Step): void {
    const rows = step ? rowsOf(step) : [];
    this.#diff = step && previous ? diff(rowsOf(previous), rows) : rows;
    const [added, removed] = ["added", "removed"].map(
      (kind) => this.#diff.filter(({ change }) => change === kind).length,
    );
    const size = step?.ir === previous?.ir ? "No change." : `${lineCount(added)} added, ${removed} removed.`;
    this.#caption = step && previous ? `${caption} ${size}` : caption;
    byId("stage-title").textContent = title;
    this.#render();
  }

  /** Lights what these lines of the source became. */
  trace(lines: number[], scrolls: boolean): void {
    this.#traced = lines;
    const wanted = new Set(lines);
    const isLit = ({ origins, change }: Row) => change !== "removed" && origins.some((line) => wanted.has(line));
    this.#listing.mark(
      this.#rows.map((row) => `${this.#showsDiff.checked ? row.change : ""} ${isLit(row) ? "lit" : ""}`.trim()),
    );
    const count = this.#rows.filter(isLit).length;
    const subject = lines.length === 1 ? `Line ${lines[0]}` : "The selection";
    const fate = count > 0 ? `${subject} became ${lineCount(count)}.` : `${subject} has left no op of its own.`;
    byId("stage-summary").textContent =
      lines.length > 0 && this.#rows.length > 0 ? `${this.#caption} ${fate}` : this.#caption;
    if (scrolls && count > 0) this.#listing.reveal(longestRun(this.#rows.map(isLit)));
  }

  #render(): void {
    this.#rows = this.#showsDiff.checked ? this.#diff : this.#diff.filter(({ change }) => change !== "removed");
    this.#listing.show(this.#rows.map(({ text }) => text).join("\n"));
    this.#listing.reveal(
      Math.max(
        0,
        this.#rows.findIndex(({ change }) => change),
      ),
    );
    this.trace(this.#traced, true);
  }
}
