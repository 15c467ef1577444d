/** The one message above the panels. */

import { byId } from "./dom.js";

export function notify(message: string, link = ""): void {
  const [notice, field] = [byId("notice"), byId<HTMLInputElement>("link")];
  notice.hidden = false;
  byId("notice-text").textContent = message;
  Object.assign(field, { value: link, hidden: !link });
  if (link) field.select();
  byId("dismiss").onclick = () => (notice.hidden = true);
}

/** A link is out of date once the project changes. */
export function withdrawLink(): void {
  if (!byId("link").hidden) byId("notice").hidden = true;
}
