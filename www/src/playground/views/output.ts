/** What a program prints and draws. */

import { byId, element } from "./dom.js";

export class Output {
  readonly #printed = byId("printed");
  readonly #canvas = byId<HTMLCanvasElement>("picture");

  clear(): void {
    this.#printed.replaceChildren();
    this.#canvas.hidden = true;
  }

  print(text: string, className = ""): void {
    this.#printed.append(className ? element("span", className, text) : text);
  }

  /** Prints something of the page's own, on a line of its own. */
  remark(text: string, className: string): void {
    const last = this.#printed.lastChild?.textContent ?? "\n";
    this.print(`${last.endsWith("\n") ? "" : "\n"}${text}\n`, className);
  }

  draw(picture: ImageData): void {
    Object.assign(this.#canvas, { width: picture.width, height: picture.height, hidden: false });
    this.#canvas.getContext("2d")?.putImageData(picture, 0, 0);
  }
}
