// Takes the README's picture of the playground.

import { join } from "node:path";

import { WWW, launch, settled } from "./harness.js";

const browser = await launch();
const page = await browser.newPage();
await page.goto(browser.site);
await page.selectOption("#gallery", "linalg");
await settled(page);
await page.locator("#passes button", { hasText: "convert-linalg-to-fast-loops" }).click();
await page.locator("#source .cm-line", { hasText: "linalg.matmul" }).click();
await page.screenshot({ path: join(WWW, "../docs/playground.png") });
await browser.close();
