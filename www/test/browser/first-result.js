// Prints how long after the start of loading the playground has run its first example, with nothing cached.

/* global performance */

import { loadavg } from "node:os";
import { stdout } from "node:process";

import { launch, settled } from "./harness.js";

const browser = await launch();
const times = [];
for (let round = 0; round < 7; round++) {
  const page = await browser.newPage();
  await page.goto(browser.site);
  await settled(page);
  times.push(Math.round(await page.evaluate(() => performance.getEntriesByName("result")[0].startTime)));
  await page.close();
}
await browser.close();
const median = times.toSorted((a, b) => a - b)[times.length >> 1];
stdout.write(
  `first result after ${median} ms (the median of ${times.join(", ")}), at a load of ${loadavg()[0].toFixed(1)}\n`,
);
