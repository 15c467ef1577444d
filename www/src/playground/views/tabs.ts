/** A row of tabs, each of which names its panel in `aria-controls`. */

import { byId, moveByKey } from "./dom.js";

export class Tabs {
  readonly #tabs: HTMLElement[];
  readonly #panels: string[];
  /** The id of the panel that shows. */
  selected = "";

  constructor(list: HTMLElement, onChange: () => void) {
    this.#tabs = [...list.querySelectorAll("button")];
    this.#panels = this.#tabs.map((tab) => tab.getAttribute("aria-controls") ?? "");
    const choose = (index: number) => {
      this.select(this.#panels[index]);
      this.#tabs[index].focus();
      onChange();
    };
    this.#tabs.forEach((tab, index) => {
      tab.onclick = () => choose(index);
      tab.onkeydown = (event) => {
        const target = moveByKey(event.key, index, this.#tabs.length, ["ArrowLeft", "ArrowRight"]);
        if (target === undefined) return;
        event.preventDefault();
        choose(target);
      };
    });
    this.select(this.#panels[0]);
  }

  select(panel: string): void {
    this.selected = panel;
    this.#tabs.forEach((tab, index) => {
      const isSelected = this.#panels[index] === panel;
      tab.setAttribute("aria-selected", String(isSelected));
      tab.tabIndex = isSelected ? 0 : -1;
      byId(this.#panels[index]).hidden = !isSelected;
    });
  }
}
