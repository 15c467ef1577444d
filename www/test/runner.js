// Serves `tests/webassembly`. For each folder named on the standard input, it runs the module there, writes the two
// streams beside it, and answers with the exit status.

import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { Fault, load } = await import(pathToFileURL(`${process.env.TERRACE_PACKAGE}/runtime/index.js`));

for await (const folder of createInterface({ input: process.stdin })) {
  const [stdout, stderr] = [[], []];
  let status;
  try {
    const write = (bytes, stream) => (stream === 1 ? stdout : stderr).push(bytes);
    const program = await load(readFileSync(`${folder}/module`), { write });
    // A module that was built with `-e` has only that function.
    ({ status } = program.run({ entry: program.signatures.length === 1 ? program.signatures[0].name : "main" }));
  } catch (error) {
    stderr.push(Buffer.from(error instanceof Fault ? error.message : error.stack));
    status = error instanceof Fault ? 1 : 2;
  }
  writeFileSync(`${folder}/stdout`, Buffer.concat(stdout));
  writeFileSync(`${folder}/stderr`, Buffer.concat(stderr));
  process.stdout.write(`${status}\n`);
}
