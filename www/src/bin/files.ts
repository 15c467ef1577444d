/** Blocking I/O, whose errors give the reason alone, since the command names the file. */

import { Buffer } from "node:buffer";
import fs from "node:fs";
import process from "node:process";

/** Waits while a stream that another process has made non-blocking is not ready. */
function attempt<T>(work: () => T): T {
  for (;;) {
    try {
      return work();
    } catch (thrown) {
      const error = thrown as NodeJS.ErrnoException;
      if (error.code !== "EAGAIN") throw Object.assign(error, { message: error.message.replace(/^\w+: ([^,]*),.*/s, "$1") });
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

export function read(path: string | undefined): Uint8Array {
  if (path !== undefined) return attempt(() => fs.readFileSync(path));
  const [chunks, chunk] = [[] as Buffer[], Buffer.alloc(1 << 16)];
  for (let length; (length = attempt(() => fs.readSync(0, chunk))) > 0; ) chunks.push(Buffer.from(chunk.subarray(0, length)));
  return Buffer.concat(chunks);
}

export function write(stream: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length; ) done += attempt(() => fs.writeSync(stream, bytes, done));
}

/** What is to replace each file when the command ends. */
const drafts = new Map<string, string>();

function writeDraft(path: string, bytes: Uint8Array): void {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  if (old && !old.isFile()) return fs.writeFileSync(path, bytes);
  // Follow a link, so that the file is replaced and not the link.
  const file = old ? fs.realpathSync(path) : path;
  const draft = `${file}.${process.pid}.draft`;
  const descriptor = fs.openSync(draft, drafts.has(file) ? "w" : "wx");
  drafts.set(file, draft);
  try {
    if (old) fs.fchmodSync(descriptor, old.mode);
    fs.writeFileSync(descriptor, bytes);
  } finally {
    fs.closeSync(descriptor);
  }
}

function dropDrafts(): void {
  for (const draft of drafts.values()) fs.rmSync(draft, { force: true });
  drafts.clear();
}

/** It takes effect in `finishReplacing`. If it fails, no file is replaced. */
export function replace(path: string, bytes: Uint8Array): void {
  try {
    attempt(() => writeDraft(path, bytes));
  } catch (error) {
    dropDrafts();
    throw error;
  }
}

/** Says what went wrong, if anything did. */
export function finishReplacing(): string | undefined {
  for (const [file, draft] of drafts) {
    try {
      attempt(() => fs.renameSync(draft, file));
    } catch (error) {
      dropDrafts();
      return `error: cannot write '${file}': ${(error as Error).message}`;
    }
  }
  return undefined;
}
