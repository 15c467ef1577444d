/** Read-only code. CodeMirror draws only the lines in sight, so a listing may be long. */

import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";

export class Listing {
  readonly #view: EditorView;
  readonly #marks = new Compartment();

  /** `onSelect` gets the index of a line on which the user puts the cursor. */
  constructor(parent: HTMLElement, label: string, syntax: Extension, onSelect?: (index: number) => void) {
    parent.classList.add("listing");
    parent.replaceChildren();
    this.#view = new EditorView({
      parent,
      extensions: [
        syntax,
        search(),
        keymap.of(searchKeymap),
        this.#marks.of([]),
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": label, inputmode: "none" }),
        EditorView.updateListener.of(({ selectionSet, state }) => {
          if (selectionSet) onSelect?.(state.doc.lineAt(state.selection.main.head).number - 1);
        }),
      ],
    });
  }

  show(text: string): void {
    const { doc } = this.#view.state;
    if (text === doc.toString()) return;
    const { scrollTop } = this.#view.scrollDOM;
    this.#view.dispatch({ changes: { from: 0, to: doc.length, insert: text }, effects: this.#marks.reconfigure([]) });
    this.#view.scrollDOM.scrollTop = scrollTop;
  }

  /** Gives each line its CSS classes. */
  mark(classes: string[]): void {
    const { doc } = this.#view.state;
    const marks = classes.flatMap((name, index) =>
      name ? [Decoration.line({ class: name }).range(doc.line(index + 1).from)] : [],
    );
    this.#view.dispatch({ effects: this.#marks.reconfigure(EditorView.decorations.of(Decoration.set(marks))) });
  }

  destroy(): void {
    this.#view.destroy();
  }

  reveal(index: number): void {
    reveal(this.#view, index + 1);
  }
}

/** Brings a line into sight. CodeMirror's own way would scroll the page too, away from where the user is working. */
export function reveal(view: EditorView, line: number): void {
  view.requestMeasure({
    read: () => {
      const { doc } = view.state;
      const { top, bottom } = view.lineBlockAt(doc.line(Math.min(line, doc.lines)).from);
      const { scrollTop, clientHeight } = view.scrollDOM;
      return top >= scrollTop && bottom <= scrollTop + clientHeight * 0.85 ? scrollTop : top - clientHeight / 4;
    },
    write: (top) => (view.scrollDOM.scrollTop = top),
  });
}
