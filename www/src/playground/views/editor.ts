/** The source, and the problems in it. */

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { Diagnostic, Range } from "terrace";

import { byId, element } from "./dom.js";
import { reveal } from "./listing.js";
import { mlir } from "./syntax.js";

const MOST_PROBLEMS = 100;

export interface EditorEvents {
  onEdit(): void;
  onSelect(): void;
}

export class Editor {
  readonly #view: EditorView;
  readonly #lit = new Compartment();

  constructor(source: string, { onEdit, onSelect }: EditorEvents) {
    this.#view = new EditorView({
      parent: byId("source"),
      doc: source,
      extensions: [
        mlir,
        lineNumbers(),
        history(),
        bracketMatching(),
        search(),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, { key: "F8", run: nextDiagnostic }]),
        this.#lit.of([]),
        EditorView.contentAttributes.of({ "aria-label": "Source" }),
        EditorView.updateListener.of(({ docChanged, selectionSet }) =>
          docChanged ? onEdit() : selectionSet && onSelect(),
        ),
      ],
    });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** One undo brings the old text back. */
  replace(text: string): void {
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({ changes, selection: { anchor: 0 }, annotations: isolateHistory.of("full") });
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  focus(): void {
    this.#view.focus();
  }

  /** The first and the last line of the selection, from 1. */
  get selectedLines(): [number, number] {
    const { doc, selection } = this.#view.state;
    const { from, to } = selection.main;
    return [doc.lineAt(from).number, doc.lineAt(Math.max(from, to - 1)).number];
  }

  /** The lines are in order. */
  light(lines: number[]): void {
    const { doc } = this.#view.state;
    const marks = lines
      .filter((line) => line <= doc.lines)
      .map((line) => Decoration.line({ class: "lit" }).range(doc.line(line).from));
    this.#view.dispatch({ effects: this.#lit.reconfigure(EditorView.decorations.of(Decoration.set(marks))) });
  }

  reveal(line: number): void {
    reveal(this.#view, line);
  }

  restOfLine(line: number, column: number): Range | null {
    const { doc } = this.#view.state;
    if (line < 1 || line > doc.lines) return null;
    const { from, length } = doc.line(line);
    const at = (index: number) => ({ line, column: index + 1, offset: from + index });
    return { start: at(Math.max(0, Math.min(column - 1, length))), end: at(length) };
  }

  /** Underlines the diagnostics and lists them. */
  report(diagnostics: Diagnostic[]): void {
    const shown = diagnostics.slice(0, MOST_PROBLEMS);
    const underlines = shown.flatMap(({ range, severity, message, help, notes }) => {
      if (!range) return [];
      const lines = [message, ...notes.map((note) => `note: ${note.message}`), ...(help ? [`help: ${help}`] : [])];
      const [from, to] = [this.#within(range.start.offset), this.#within(range.end.offset)];
      return [{ from, to, severity: severity === "remark" ? ("info" as const) : severity, message: lines.join("\n") }];
    });
    this.#view.dispatch(setDiagnostics(this.#view.state, underlines));
    byId("problems").replaceChildren(...shown.map((diagnostic) => this.#problem(diagnostic)));
  }

  #problem({ range, severity, message }: Diagnostic): HTMLElement {
    const place = range ? `${range.start.line}:${range.start.column} ` : "";
    const button = element("button", "", element("span", severity, `${place}${severity}: `), message);
    button.onclick = () => {
      if (range) this.#view.dispatch({ selection: { anchor: this.#within(range.start.offset) }, scrollIntoView: true });
      this.focus();
    };
    return element("li", "", button);
  }

  #within(offset: number): number {
    return Math.min(offset, this.#view.state.doc.length);
  }
}
