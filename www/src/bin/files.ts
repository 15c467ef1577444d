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

export function replace(path: string, bytes: Uint8Array): void {
  attempt(() => {
    const old = fs.statSync(path, { throwIfNoEntry: false });
    if (old && !old.isFile()) return fs.writeFileSync(path, bytes);
    // Follow a link, so that the file is replaced and not the link.
    const file = old ? fs.realpathSync(path) : path;
    const draft = `${file}.${process.pid}.draft`;
    const descriptor = fs.openSync(draft, "wx");
    try {
      if (old) fs.fchmodSync(descriptor, old.mode);
      fs.writeFileSync(descriptor, bytes);
      fs.renameSync(draft, file);
    } finally {
      fs.closeSync(descriptor);
      fs.rmSync(draft, { force: true });
    }
  });
}
