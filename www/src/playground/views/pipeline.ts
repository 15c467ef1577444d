/** The list of passes. Row 0 is the input, so row `n` is the IR after `n` passes. */

import type { Pass, Step } from "terrace";

import { MOST_PASSES } from "../project.js";
import { byId, element, moveByKey } from "./dom.js";

export interface PipelineEvents {
  /** Null hands the choice back to Terrace. */
  onEdit(passes: string[] | null): void;
  onSelect(): void;
}

/** Takes a pass as it is written on the command line too. */
const tidy = (text: string) =>
  text
    .trim()
    .replace(/^-+([\w-]+)=(['"]?)(.*)\2$/, "$1{$3}")
    .replace(/^-+/, "");

function effect(step: Step, previous: Step): string {
  const growth = step.ir.split("\n").length - previous.ir.split("\n").length;
  return step.ir === previous.ir ? "" : `${growth > 0 ? "+" : growth < 0 ? "−" : "±"}${Math.abs(growth)}`;
}

export class Pipeline {
  readonly #list = byId("passes");
  readonly #automatic = byId<HTMLInputElement>("automatic");
  readonly #events: PipelineEvents;
  #passes: string[] = [];
  /** Empty while they are being worked out. */
  #steps: Step[] = [];
  #dragged = 0;
  selected = 0;

  constructor(events: PipelineEvents) {
    this.#events = events;
    this.#automatic.onchange = () => events.onEdit(this.#automatic.checked ? null : this.#passes);
    byId("previous").onclick = () => this.select(this.selected - 1);
    byId("next").onclick = () => this.select(this.selected + 1);
    byId("move-up").onclick = () => this.#move(this.selected, this.selected - 1);
    byId("move-down").onclick = () => this.#move(this.selected, this.selected + 1);
    byId("edit-pass").onclick = () => this.#rewrite();
    byId("remove-pass").onclick = () => this.#remove();
    byId("add-pass").onsubmit = (event) => {
      event.preventDefault();
      const field = byId<HTMLInputElement>("new-pass");
      const text = tidy(field.value);
      if (!text || this.#passes.length >= MOST_PASSES) return;
      field.value = "";
      this.#edit(this.#passes.toSpliced(this.selected, 0, text), this.selected + 1);
    };
  }

  offer(passes: Pass[]): void {
    byId("known-passes").replaceChildren(...passes.map(({ name, doc }) => new Option(doc, name)));
  }

  set isAutomatic(value: boolean) {
    this.#automatic.checked = value;
  }

  show(passes: string[], steps: Step[], selected = this.selected): void {
    [this.#passes, this.#steps] = [passes, steps];
    // Results may arrive while a pass is being rewritten, which draws the list when it ends.
    if (this.#list.querySelector("input")) return;
    const hadFocus = this.#list.contains(document.activeElement);
    this.#list.replaceChildren(...["input", ...passes].map((text, row) => this.#row(text, row)));
    this.#highlight(selected, hadFocus);
  }

  select(row: number): void {
    this.#highlight(row, this.#list.contains(document.activeElement));
    this.#events.onSelect();
  }

  #highlight(wanted: number, focuses: boolean): void {
    const [list, last] = [this.#list, this.#passes.length];
    const row = (this.selected = Math.max(0, Math.min(wanted, last)));
    list.querySelectorAll("button").forEach((button, index) => {
      button.tabIndex = index === row ? 0 : -1;
      button.ariaCurrent = index === row ? "step" : null;
      if (index !== row) return;
      if (focuses) button.focus();
      const [inner, outer] = [button.getBoundingClientRect(), list.getBoundingClientRect()];
      list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
    });
    const isOff = {
      previous: row === 0,
      next: row === last,
      "move-up": row <= 1,
      "move-down": row === 0 || row === last,
      "edit-pass": row === 0,
      "remove-pass": row === 0,
    };
    // A disabled button would drop the keyboard's focus.
    for (const [id, value] of Object.entries(isOff)) byId(id).ariaDisabled = String(value);
  }

  #row(text: string, row: number): HTMLElement {
    const [step, previous] = [this.#steps.at(row), this.#steps[row - 1]];
    const [, name, options] = /^([^{(]*)\{(.*)\}$/.exec(text) ?? [text, text, ""];
    const hasFailed = row > 0 && row === this.#steps.length;
    const change = hasFailed ? "failed" : step && previous ? effect(step, previous) : "";
    const label = element("span", "name", name, element("span", "options", options));
    const button = element("button", "", label, element("span", "effect", change));
    button.title = text;
    button.onclick = () => this.select(row);
    button.ondblclick = () => this.#rewrite();
    button.onkeydown = (event) => this.#press(event);
    const item = element("li", hasFailed ? "failed" : previous && !change ? "idle" : "", button);
    if (row > 0) this.#makeDraggable(item, row);
    return item;
  }

  #makeDraggable(item: HTMLElement, row: number): void {
    item.draggable = true;
    item.ondragstart = (event) => {
      this.#dragged = row;
      event.dataTransfer?.setData("application/x-terrace-pass", this.#passes[row - 1]);
    };
    item.ondragend = () => (this.#dragged = 0);
    item.ondragover = (event) => {
      if (this.#dragged === 0) return;
      event.preventDefault();
      item.classList.add("target");
    };
    item.ondragleave = () => item.classList.remove("target");
    item.ondrop = (event) => {
      event.preventDefault();
      item.classList.remove("target");
      this.#move(this.#dragged, row);
      this.#dragged = 0;
    };
  }

  #press(event: KeyboardEvent): void {
    const target = moveByKey(event.key, this.selected, this.#passes.length + 1, ["ArrowUp", "ArrowDown"]);
    if (target !== undefined && event.altKey) this.#move(this.selected, target);
    else if (target !== undefined) this.select(target);
    else if (event.key === "Delete" || event.key === "Backspace") this.#remove();
    else if (event.key === "F2" || event.key === "Enter") this.#rewrite();
    else return;
    event.preventDefault();
  }

  #edit(passes: string[], selected: number): void {
    this.show(passes, [], selected);
    this.#events.onEdit(passes);
  }

  #move(from: number, to: number): void {
    if (from < 1 || to < 1 || to > this.#passes.length || from === to) return;
    this.#edit(this.#passes.toSpliced(from - 1, 1).toSpliced(to - 1, 0, this.#passes[from - 1]), to);
  }

  #remove(): void {
    if (this.selected > 0) this.#edit(this.#passes.toSpliced(this.selected - 1, 1), this.selected);
  }

  #rewrite(): void {
    const row = this.selected;
    if (row === 0) return;
    const field = Object.assign(element("input"), {
      value: this.#passes[row - 1],
      ariaLabel: "Pass",
      spellcheck: false,
    });
    const finish = (text: string, focuses: boolean) => {
      field.onblur = null;
      field.remove();
      if (text && text !== this.#passes[row - 1]) this.#edit(this.#passes.toSpliced(row - 1, 1, text), row);
      else this.show(this.#passes, this.#steps);
      this.#highlight(row, focuses);
    };
    field.onblur = () => finish(tidy(field.value), false);
    field.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      finish(event.key === "Enter" ? tidy(field.value) : "", true);
    };
    this.#list.children[row].replaceWith(element("li", "", field));
    field.focus();
  }
}
