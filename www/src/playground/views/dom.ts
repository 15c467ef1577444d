/** Making and finding elements. Strings only ever become text nodes. */

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Makes a button one that stays pressed. */
export function toggle(button: HTMLElement, pressed: boolean, onChange: (pressed: boolean) => void): void {
  button.setAttribute("aria-pressed", String(pressed));
  button.onclick = () => {
    pressed = !pressed;
    button.setAttribute("aria-pressed", String(pressed));
    onChange(pressed);
  };
}

/** Where an arrow key, Home or End leads among `count` items. */
export function moveByKey(
  key: string,
  index: number,
  count: number,
  [back, forth]: [string, string],
): number | undefined {
  const target = { [back]: index - 1, [forth]: index + 1, Home: 0, End: count - 1 }[key];
  return target === undefined ? undefined : Math.max(0, Math.min(target, count - 1));
}

export const milliseconds = (time: number) => `${time.toFixed(1)} ms`;
