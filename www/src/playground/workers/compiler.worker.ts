/** The compiler's thread. */

import { type Diagnostic, type Step, type Terrace, TerraceError, init } from "terrace";

import type { Project } from "../project.js";

export interface Analysis {
  /** The pipeline, one pass in each entry. */
  passes: string[];
  /** The input, and each pass that succeeded. */
  steps: Step[];
  diagnostics: Diagnostic[];
}

export type Methods = ReturnType<typeof methodsOf>;
export type Request = { method: keyof Methods; inputs: unknown[] };
export type Reply = { value: unknown } | { message: string; diagnostics: Diagnostic[] };

const optionsOf = ({ passes }: Project) => ({ pipeline: passes ?? [], keepNames: true });

function analyse(terrace: Terrace, { source, passes: entries }: Project): Analysis {
  if (!entries) {
    const { steps, diagnostics, failed } = terrace.steps(source, { lower: true, keepNames: true });
    return { steps, diagnostics, passes: failed ? terrace.pipeline(source) : steps.slice(1).map(({ text }) => text) };
  }
  // An entry may hold several passes, or be wrong; the steps before a wrong one are still worth seeing.
  const valid: string[] = [];
  let [rest, errors]: [string[], Diagnostic[]] = [[], []];
  for (const [index, entry] of entries.entries()) {
    const { steps, diagnostics, failed } = terrace.steps("", { pipeline: entry });
    if (!failed && diagnostics.some(({ severity }) => severity === "error")) {
      [rest, errors] = [entries.slice(index), diagnostics];
      break;
    }
    valid.push(...(failed || steps.length === 2 ? [entry] : steps.slice(1).map(({ text }) => text)));
  }
  const { steps, diagnostics } = terrace.steps(source, optionsOf({ source, passes: valid }));
  return { passes: [...valid, ...rest], steps, diagnostics: [...diagnostics, ...errors] };
}

const methodsOf = (terrace: Terrace) => ({
  verify: (source: string) => terrace.verify(source),
  upgrade: (source: string) => terrace.upgrade(source),
  passes: () => terrace.passes(),
  analyse: (project: Project) => analyse(terrace, project),
  llvmIr: (project: Project) => terrace.llvmIr(project.source, optionsOf(project)),
  craneliftIr: (project: Project) => terrace.craneliftIr(project.source, optionsOf(project)),
  controlFlow: (project: Project, lower: boolean) =>
    terrace.controlFlow(project.source, { ...optionsOf(project), lower }),
  build(project: Project, checked: boolean) {
    const [start, reports] = [performance.now(), [] as string[]];
    const onMessage = (message: Diagnostic | string) => typeof message === "string" && reports.push(message);
    // Leaks are found only in a whole program. The runner explains a source that is none.
    const entry = /func[^@\n]*@main\(/.test(project.source.replace(/\/\/.*/g, "")) ? "main" : undefined;
    const module = terrace.build(project.source, { ...optionsOf(project), onMessage, checked, entry });
    return { module, reports, milliseconds: performance.now() - start };
  },
});

const load = () => init().then(methodsOf);
/** A download that fails is reported once, and then tried again. */
let ready: Promise<Methods> | undefined = load();
ready.catch(() => {});

async function answer({ method, inputs }: Request): Promise<Reply> {
  let methods: Methods | undefined;
  try {
    methods = await (ready ??= load());
    return { value: Reflect.apply(methods[method], undefined, inputs) };
  } catch (error) {
    if (!methods) ready = undefined;
    return { message: (error as Error).message, diagnostics: error instanceof TerraceError ? error.diagnostics : [] };
  }
}

onmessage = async ({ data }: MessageEvent<Request>) => postMessage(await answer(data));
