// The package as it is built, in a browser.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./harness.js";

const browser = await launch();
after(() => browser.close());

test("the package works in a plain page and in a module worker", async () => {
  const page = await browser.newPage();
  await page.goto(`${browser.origin}/pages/`);
  for (const id of ["page", "worker"]) {
    assert.equal(await page.textContent(`#${id}:not(:empty)`), "9000000000000000000, and an error on line 3", id);
  }
});

test("a worker reads what is too deep for its own stack", async () => {
  const page = await browser.newPage();
  await page.goto(`${browser.origin}/pages/`);
  const { without, withOwnStack } = await page.evaluate(
    () =>
      new Promise((resolve, reject) => {
        const worker = new globalThis.Worker("./deep.js", { type: "module" });
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      }),
  );
  assert.match(without[0], /ran out of stack/);
  assert.deepEqual(withOwnStack, []);
});
