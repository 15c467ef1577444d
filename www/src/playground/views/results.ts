/** The tabs. Each is worked out only while it shows. */

import type { Project } from "../project.js";
import type { Compiler } from "../workers/compiler.js";
import type { Analysis } from "../workers/compiler.worker.js";
import { byId, element } from "./dom.js";
import { Listing } from "./listing.js";
import { cranelift, llvm } from "./syntax.js";
import { Tabs } from "./tabs.js";
import { timeTable } from "./times.js";

export interface Subject {
  project: Project;
  analysis: Analysis;
}

/** Gives what puts the result in the page, so that one that comes too late can be dropped. */
type Loader = (subject: Subject) => Promise<() => void>;

/** A block's name anywhere but at the start of a line is the target of a branch. */
const BRANCH = /^ *[^\s^].*\^\w/m;

export class Results {
  readonly #compiler: Compiler;
  readonly tabs = new Tabs(byId("tabs"), () => void this.#refresh());
  readonly #listings = new Map<string, Listing>();
  /** Or why there is none. */
  #subject: Subject | string = "";
  #step = 0;
  #version = 0;

  readonly #loaders: Record<string, Loader | undefined> = {
    llvm: async ({ project }) => this.#code("llvm", await this.#compiler.call("llvmIr", project)),
    cranelift: async ({ project }) => this.#code("cranelift", await this.#compiler.call("craneliftIr", project)),
    graph: (subject) => this.#graph(subject),
    times:
      async ({ analysis }) =>
      () =>
        byId("times").replaceChildren(timeTable(analysis.steps)),
  };

  constructor(compiler: Compiler) {
    this.#compiler = compiler;
  }

  show(subject: Subject | string, step = 0): void {
    const isNew = subject !== this.#subject;
    [this.#subject, this.#step] = [subject, step];
    if (isNew || this.tabs.selected === "graph") void this.#refresh();
  }

  async #refresh(): Promise<void> {
    const [panel, subject, version] = [this.tabs.selected, this.#subject, ++this.#version];
    const load = this.#loaders[panel];
    if (!load) return;
    const explain = (reason: string) => () => {
      this.#listings.get(panel)?.destroy();
      this.#listings.delete(panel);
      byId(panel).replaceChildren(element("p", "caption", reason));
    };
    byId(panel).ariaBusy = "true";
    const fill =
      typeof subject === "string"
        ? explain(subject)
        : await load(subject).catch((error: Error) => explain(error.message));
    if (version !== this.#version) return;
    fill();
    byId(panel).ariaBusy = "false";
  }

  #code(panel: "llvm" | "cranelift", text: string): () => void {
    return () => {
      const listing =
        this.#listings.get(panel) ??
        new Listing(byId(panel), byId(`${panel}-tab`).innerText, { llvm, cranelift }[panel]);
      this.#listings.set(panel, listing);
      listing.show(text);
    };
  }

  /** Structured IR is one block for each function, so this looks ahead to the first step that has branches. */
  async #graph({ project, analysis: { steps, passes } }: Subject): Promise<() => void> {
    const selected = Math.min(this.#step, steps.length - 1);
    const found = steps.findIndex(({ ir }, index) => index >= selected && BRANCH.test(ir));
    const lowers = found < 0 && project.passes !== null;
    const step = found >= 0 ? found : lowers ? steps.length - 1 : selected;
    const [functions, { drawGraphs }] = await Promise.all([
      this.#compiler.call("controlFlow", { source: project.source, passes: passes.slice(0, step) }, lowers),
      import("./graph.js"),
    ]);
    const when = lowers ? "After all lowering" : step === 0 ? "As parsed" : `After ${steps[step].name}`;
    const caption = lowers || step > selected ? `${when}, since the selected step has no branches.` : `${when}.`;
    return () => byId("graph").replaceChildren(element("p", "caption", caption), ...drawGraphs(functions));
  }
}
