// The built playground, used as a person uses it. The tests share one page, since each load compiles the compiler.

/* global document, getComputedStyle, location, Storage */

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { deflateSync } from "node:zlib";

import { WWW, launch, settled } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.stack));
page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
page.on("request", (request) => request.url().startsWith(browser.site) || mishaps.push(request.url()));
afterEach(() => assert.deepEqual(mishaps.splice(0), []));
await page.goto(browser.site);

const text = (selector) => page.textContent(selector);
const texts = (selector) => page.locator(selector).allTextContents();
const code = async (selector) => (await texts(selector)).map((line) => line.trim());
const passes = async () =>
  (await page.locator("#passes button").evaluateAll((all) => all.map(({ title }) => title))).slice(1);
const pass = (name) => page.locator(`#passes button[title="${name}"]`);
const line = (panel, hasText) => page.locator(`${panel} .cm-line`, { hasText });
const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.title);
const link = (json) => `#code=${deflateSync(json).toString("base64url")}`;

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function type(source) {
  await page.focus("#source .cm-content");
  await press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

async function choose(example) {
  await page.selectOption("#gallery", example);
  return settled(page);
}

/** Starts afresh, through a link. */
async function open(source, pipeline = null) {
  await page.evaluate((fragment) => (location.hash = fragment), link(JSON.stringify({ source, passes: pipeline })));
  await page.waitForFunction(
    (json) => !location.hash && globalThis.localStorage["terrace.project"] === json,
    JSON.stringify({ source, passes: pipeline }),
  );
}

async function tab(name) {
  await page.getByRole("tab", { name }).click();
  await settled(page);
}

const TWICE = `func.func @twice(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %sum = arith.addi %a, %b
    : i32
  return %sum : i32
}`;

const forever = (body) => `func.func @main() {
  cf.br ^again
^again:
  ${body}
  cf.br ^again
}`;

test("the first example runs by itself, highlighted", async () => {
  assert.match(await settled(page), /^Compiled in [\d.]+ ms, ran in/);
  assert.equal(await text("#printed"), "steps from 27 to 1: 111\n");
  const tokens = ["scf.while", "%zero", "i64", "@collatz", "^body", "27"].map((token) =>
    page.locator("#source").getByText(token, { exact: true }).first(),
  );
  const colours = await Promise.all(tokens.map((token) => token.evaluate((span) => getComputedStyle(span).color)));
  assert.equal(new Set(colours).size, tokens.length);
});

for (const file of readdirSync(`${WWW}/src/playground/examples`)) {
  test(`the example ${file} prints what it says, and has all its steps`, async () => {
    const source = readFileSync(`${WWW}/src/playground/examples/${file}`, "utf8");
    await choose(file.replace(".mlir", ""));
    assert.equal(await page.isVisible("#upgrade"), file === "older.mlir");
    if (file === "older.mlir") {
      await page.click("#upgrade");
      await line("#source", "func.func @factorial").waitFor();
    }
    assert.match(await settled(page), /ran in/);
    assert.equal(await text("#printed"), [...source.matchAll(/^\/\/> (.*\n)/gm)].map((match) => match[1]).join(""));
    assert.equal(await page.isVisible("#picture"), source.includes("@draw"));
    assert.equal(await page.locator("#problems li, #passes .failed, #upgrade:visible").count(), 0);
    assert.match(await text("#stage-summary"), /added/);
  });
}

test("the picture has the program's pixels, also with its pipeline written out", async () => {
  await choose("picture");
  await page.uncheck("#automatic");
  await settled(page);
  const pixels = await page.locator("#picture").evaluate((canvas) => {
    const at = (x, y) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
    return [canvas.width, canvas.height, at(245, 120), at(345, 120)];
  });
  // 0 is in the set, and 1 leaves it after two rounds.
  assert.deepEqual(pixels, [360, 240, [0, 0, 0, 255], [10, 14, 16, 255]]);
  await open(
    "func.func private @draw(i32)\nfunc.func @main() {\n%0 = arith.constant 1 : i32\ncall @draw(%0) : (i32) -> ()\nreturn\n}",
  );
  await settled(page);
  assert.match(await text("#printed"), /'@draw' needs a memref of i32/);
});

test("errors are underlined as they are typed, and go when they are mended", async () => {
  await type(`// 🦀 é\n${TWICE.replace("%a, %b", "%a, %nothing")}`);
  assert.equal(await settled(page), "Did not compile.");
  assert.deepEqual(await texts("#source .cm-lintRange-error"), ["%nothing"]);
  assert.match(await text("#problems"), /^5:25 error: /);
  assert.equal(await page.isVisible("#upgrade"), false);
  await page.click("#problems button");
  await press("Delete", "Delete", "Delete", "Delete", "Delete", "Delete", "Delete", "Delete", "%", "b");
  assert.match(await settled(page), /There is no @main/);
  assert.equal(await page.locator(".cm-lintRange-error, #problems li").count(), 0);
});

test("a fault is shown at its line, and the next program runs", async () => {
  await open('func.func @main() {\n  %no = arith.constant false\n  cf.assert %no, "it went wrong"\n  return\n}');
  assert.equal(await settled(page), "The program failed.");
  assert.match(await text("#printed"), /:3:3: error: .*it went wrong/);
  assert.equal((await texts("#source .cm-lintRange-error")).join(""), 'cf.assert %no, "it went wrong"');
  assert.match(await choose("core"), /ran in/);
});

test("programs are checked unless that is turned off", async () => {
  await open("func.func @main() {\n  %lost = memref.alloc() : memref<4xi32>\n  return\n}");
  assert.equal(await settled(page), "The program failed.");
  assert.match(await text("#printed"), /:2:11: error: memory leak: this buffer of 16 bytes/);
  await page.uncheck("#checked");
  assert.match(await settled(page), /ran in/);
  await page.check("#checked");
  await settled(page);
});

test("each step has a diff from the one before", async () => {
  await open(TWICE, ["cse", "cse", "convert-arith-to-llvm"]);
  await settled(page);
  assert.equal(await text("#stage-title"), "After cse");
  assert.deepEqual(await code("#stage .removed"), ["%b = arith.muli %x, %x : i32", "%sum = arith.addi %a, %b : i32"]);
  assert.deepEqual(await code("#stage .added"), ["%sum = arith.addi %a, %a : i32"]);
  await page.uncheck("#show-diff");
  assert.equal(await line("#stage", "arith.muli").count(), 1);
  await page.check("#show-diff");
  await page.click("#next");
  assert.match(await text("#stage-summary"), /No change/);
  await press("Alt+PageDown");
  assert.deepEqual(await code("#stage .added"), ["%a = llvm.mul %x, %x : i32", "%sum = llvm.add %a, %a : i32"]);
  await pass("input").click();
  assert.equal(await page.locator("#stage :is(.added, .removed)").count(), 0);
});

test("a selected line lights what it became, and the other way round", async () => {
  await open(TWICE, ["convert-arith-to-llvm", "convert-func-to-llvm"]);
  await settled(page);
  await line("#source", /^ +: i32/).click();
  assert.deepEqual(await code("#stage .lit"), ["%sum = llvm.add %a, %b : i32"]);
  await line("#source", "return").click();
  assert.deepEqual(await code("#stage .lit"), ["return %sum : i32"]);
  await page.click("#next");
  assert.deepEqual(await code("#stage .lit"), ["llvm.return %sum : i32"]);
  await line("#stage", "%b = llvm.mul").click();
  assert.deepEqual(await code("#source .lit"), ["%b = arith.muli %x, %x : i32"]);
});

test("passes are added, moved, rewritten and removed", async () => {
  await open(TWICE, ["cse"]);
  await settled(page);
  const expect = async (...wanted) => {
    await settled(page);
    assert.deepEqual(await passes(), wanted);
  };
  assert.equal(await page.locator('#known-passes [value="canonicalize"]').count(), 1);
  await page.fill("#new-pass", "--sccp,symbol-dce");
  await press("Enter");
  await expect("cse", "sccp", "symbol-dce");
  await page.click("#move-up");
  await expect("sccp", "cse", "symbol-dce");
  await pass("symbol-dce").dragTo(pass("sccp"));
  await expect("symbol-dce", "sccp", "cse");
  await pass("sccp").click();
  await press("Alt+ArrowDown");
  await expect("symbol-dce", "cse", "sccp");
  await press("ArrowUp", "F2");
  await page.fill("#passes input", "no-such-pass");
  await press("Enter");
  await expect("symbol-dce", "no-such-pass", "sccp");
  assert.match(await text("#passes .failed"), /no-such-pass/);
  assert.match(await text("#problems"), /no-such-pass/);
  await press("Delete");
  await expect("symbol-dce", "sccp");
  await page.click("#edit-pass");
  await page.fill("#passes input", "--canonicalize='max-iterations=1'");
  await press("Enter");
  await expect("symbol-dce", "canonicalize{max-iterations=1}");
  assert.equal(await page.locator("#problems li").count(), 0);
  await page.check("#automatic");
  await settled(page);
  assert.ok((await passes()).includes("convert-to-llvm"));
  await page.click("#remove-pass");
  assert.equal(await page.isChecked("#automatic"), false);
});

test("the tabs show LLVM IR, Cranelift IR, the graph and the times", async () => {
  await open(readFileSync(`${WWW}/src/playground/examples/core.mlir`, "utf8"), ["symbol-dce", "convert-scf-to-cf"]);
  await settled(page);
  await pass("input").click();
  await page.click("#enlarge");
  await tab("LLVM IR");
  assert.match(await text("#llvm"), /define .*i64 @collatz\(i64/);
  await tab("Cranelift IR");
  assert.match(await text("#cranelift"), /block0\(v0: i64\)/);
  await tab("Control flow");
  assert.match(await text("#graph"), /^After convert-scf-to-cf, since/);
  const collatz = page.locator("#graph figure", { hasText: /^@collatz/ });
  const counts = await Promise.all([".block", ".edge", ".edge.back"].map((part) => collatz.locator(part).count()));
  assert.deepEqual(counts, [8, 9, 1]);
  await tab("Time");
  assert.deepEqual((await texts("#times tbody th")).slice(1), ["symbol-dce", "convert-scf-to-cf"]);
  assert.ok(parseFloat(await text("#times tfoot td")) > 0);

  await tab("LLVM IR");
  await type(TWICE);
  await settled(page);
  assert.match(await text("#llvm"), /@twice/);
  await type("oops");
  await settled(page);
  assert.equal(await text("#llvm"), "The source did not compile.");
  await page.click("#enlarge");
});

test("Stop ends an endless loop, during which the page still works", async () => {
  await open(forever(""));
  await page.locator("#status", { hasText: "Running…" }).waitFor();
  await pass("convert-to-llvm").click();
  assert.ok((await line("#stage", "llvm.br").count()) > 0);
  await page.click("#stop");
  assert.equal(await settled(page), "Stopped.");
  // Only the compiler's worker may be left.
  await Promise.all(
    page
      .workers()
      .filter((worker) => worker.url().includes("runner"))
      .map((worker) => worker.waitForEvent("close")),
  );
  assert.match(await choose("core"), /ran in/);
});

test("Stop ends the compiler's work too", async () => {
  await page.evaluate(() => ["run", "stop"].forEach((id) => document.getElementById(id).click()));
  assert.equal(await settled(page), "Stopped.");
  await page.click("#run");
  assert.match(await settled(page), /ran in/);
});

test("endless output is cut short", async () => {
  for (const [printed, length] of [
    ["again\\n", 6 * 5000],
    ["x".repeat(99), 200_001],
  ]) {
    await open(forever(`vector.print str "${printed}"`));
    await page.locator("#status", { hasText: "Running…" }).waitFor();
    await page.locator("#printed .warning").waitFor();
    await press("Control+.");
    assert.equal(await settled(page), "Stopped.");
    assert.equal((await text("#printed")).indexOf("The rest of the output is left out."), length);
  }
});

test("markup stays text", async () => {
  const markup = "<img src=x onerror=alert(1)><b>";
  const source = `func.func @"${markup}"() {\n  return\n}\nfunc.func @main() {\n  vector.print str "${markup}"\n  return\n}`;
  await open(source);
  await settled(page);
  assert.equal(await text("#printed"), markup);
  await tab("Control flow");
  assert.ok((await texts("#graph figcaption")).includes(`@${markup}`));
  assert.equal(await page.locator("main :is(img[src], b)").count(), 0);
  await open(`"${markup}"() : () -> ()`, [markup]);
  await settled(page);
  for (const selector of ["#problems", "#printed", "#passes", "#source"])
    assert.ok((await text(selector)).includes(markup), selector);
  assert.equal(await page.locator("main :is(img[src], b)").count(), 0);
});

test("a link carries the source and the pipeline to another browser, where edits outlast a reload", async () => {
  await open(`// 🦀\n${TWICE}`, ["cse", "sccp"]);
  await page.click("#share");
  const address = await page.inputValue("#link:visible");
  assert.equal(await page.evaluate(() => globalThis.navigator.clipboard.readText()), address);
  await type("// something else");
  assert.equal(await page.isVisible("#link"), false);

  const other = await browser.newPage();
  await other.goto(address);
  await other.locator("#source .cm-line", { hasText: "// 🦀" }).click();
  await other.keyboard.type(" and more");
  await other.reload();
  await settled(other);
  assert.equal((await other.locator("#source .cm-line").allTextContents()).join("\n"), `// 🦀 and more\n${TWICE}`);
  assert.deepEqual(await other.locator("#passes .name").allTextContents(), ["input", "cse", "sccp"]);
  await other.close();
});

test("a damaged or huge link gets a message, and changes nothing", async () => {
  await open(TWICE);
  const good = link(JSON.stringify({ source: "// other", passes: null }));
  const cases = [
    [good.slice(0, -6), /damaged/],
    ["#code=%%%", /damaged/],
    [link("{"), /damaged/],
    [link('{"source": "", "passes": [1]}'), /damaged/],
    [link(Buffer.alloc(20_000_000, " ")), /too much/],
    [`#code=${"A".repeat(100_000)}`, /too much/],
  ];
  for (const [fragment, message] of cases) {
    await page.evaluate(
      (hash) => ((document.getElementById("notice").hidden = true), (location.hash = hash)),
      fragment,
    );
    assert.match(await text("#notice:visible"), message);
    assert.equal((await texts("#source .cm-line")).join("\n"), TWICE);
  }
  await page.click("#dismiss");
  const noise = createHash("shake256", { outputLength: 60_000 }).digest("base64");
  await type(`// ${noise}`);
  await page.click("#share");
  assert.match(await text("#notice:visible"), /too large for a link/);
  await page.click("#dismiss");
});

test("an example can be undone, and a full storage is reported", async () => {
  await open(TWICE);
  await choose("core");
  await page.focus("#source .cm-content");
  await press("ControlOrMeta+z");
  assert.equal((await texts("#source .cm-line")).join("\n"), TWICE);
  await page.evaluate(() => {
    const { setItem } = Storage.prototype;
    Storage.prototype.setItem = () => {
      Storage.prototype.setItem = setItem;
      throw new Error("full");
    };
  });
  await press("Space");
  assert.match(await text("#notice:visible"), /a reload will lose it/);
  await page.click("#dismiss");
});

test("the keyboard reaches every panel", async () => {
  await choose("optimiser");
  await page.focus("#source .cm-content");
  await press("Tab");
  assert.equal(await focused(), "automatic");
  await press("Tab", "End");
  assert.equal(await text("#stage-title"), "After loop-invariant-code-motion");
  for (let count = 0; count < 15 && (await focused()) !== "output-tab"; count++) await press("Tab");
  await press("End", "ArrowLeft");
  assert.equal(await focused(), "graph-tab");
  assert.ok(await page.isVisible("#graph"));
  await press("Control+Enter");
  assert.ok(await page.isVisible("#output"));
  assert.match(await settled(page), /ran in/);
});

test("the theme is the system's until one is chosen, which is kept", async () => {
  const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDark(), true);
  await page.locator('#dark[aria-pressed="true"]').click();
  assert.equal(await isDark(), false);
  await page.reload();
  await settled(page);
  assert.equal(await isDark(), false);
});

test("everything fits a screen 360 pixels wide", async () => {
  await page.setViewportSize({ width: 360, height: 700 });
  await choose("picture");
  await page.click("#share");
  await page.locator("#link").waitFor();
  const outside = await page
    .locator(":is(section, button, input, select, canvas):visible")
    .evaluateAll((all) =>
      all
        .filter((one) => one.getBoundingClientRect().left < 0 || one.getBoundingClientRect().right > 360)
        .map((one) => one.outerHTML),
    );
  assert.deepEqual(outside, []);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("a compiler that does not download is reported, and Run tries again", async () => {
  const other = await browser.newPage();
  await other.context().route("**/*.wasm", (route) => route.fulfill({ status: 503 }));
  await other.goto(browser.site);
  await settled(other);
  assert.match(await other.textContent("#printed"), /cannot load .* 503/);
  await other.context().unrouteAll();
  await other.click("#run");
  assert.match(await settled(other), /ran in/);
  await other.close();
});
