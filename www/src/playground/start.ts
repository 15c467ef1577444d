/** The entry is small, so that the compiler loads while the editor does. */

import { EXAMPLES } from "./gallery.js";
import { recall } from "./project.js";
import { Compiler } from "./workers/compiler.js";
import { Runner } from "./workers/runner.js";

const [compiler, runner] = [new Compiler(), new Runner()];
// Browsers compile each WebAssembly function at its first call, which is most of the time to the first result.
compiler.call("build", EXAMPLES[0], true).catch(() => {});
document.documentElement.dataset.theme = recall("theme") ?? "";
void import("./page.js").then(({ start }) => start(compiler, runner));
