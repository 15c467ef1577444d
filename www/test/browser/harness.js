// Chromium, and a server on this machine for the built site and the package.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import process from "node:process";
import { URL } from "node:url";
import { chromium } from "playwright-core";

export const WWW = join(import.meta.dirname, "../..");

/** The site is not at the root, so that a path that is not relative fails. */
const FOLDERS = { "/some/where/": "dist", "/package/": "pkg", "/pages/": "test/browser/pages" };
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** An unoptimised compiler on a busy machine is slow. */
const PATIENCE = 120_000;

async function respond(request, response) {
  const path = new URL(request.url, "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
  const prefix = Object.keys(FOLDERS).find((one) => path.startsWith(one));
  const file = prefix && join(WWW, FOLDERS[prefix], path.slice(prefix.length));
  if (!file || !existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain" }).end(await readFile(file));
}

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const found = process.env.TERRACE_CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("put chromium on PATH, or name a browser in TERRACE_CHROMIUM");
  return found;
}

export async function launch() {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const server = createServer(respond).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    site: `${origin}/some/where/`,
    /** A page with nothing stored or cached. */
    async newPage(options) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
      page.setDefaultTimeout(PATIENCE);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** Waits until the playground has nothing left to do, and gives its status line. */
export async function settled(page) {
  const idle = 'body:has(#stop[aria-disabled="true"]):not(:has([aria-busy="true"]:not([hidden])))';
  const status = page.locator(`${idle} #status`, { hasNotText: "…" });
  return status.textContent();
}
