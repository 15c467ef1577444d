/** Keeps the four panels in step with the source and the pipeline. */

import type { Diagnostic, Location } from "terrace";

import type { Project } from "./project.js";
import { selectedOps } from "./trace.js";
import { byId, milliseconds } from "./views/dom.js";
import { Editor } from "./views/editor.js";
import { notify } from "./views/notice.js";
import { Output } from "./views/output.js";
import { Pipeline } from "./views/pipeline.js";
import { Results, type Subject } from "./views/results.js";
import { Stage } from "./views/stage.js";
import { type Compiler, Refusal } from "./workers/compiler.js";
import type { Runner } from "./workers/runner.js";

/** How long typing must pause before the source is compiled, in milliseconds. */
const PAUSE = 250;

const isError = ({ severity }: Diagnostic) => severity === "error";

export class Workbench {
  readonly #compiler: Compiler;
  readonly #runner: Runner;
  readonly #onChange: (project: Project) => void;
  readonly #editor: Editor;
  readonly #results: Results;
  readonly #output = new Output();
  readonly #pipeline = new Pipeline({ onEdit: (passes) => this.#setPasses(passes), onSelect: () => this.#showStep() });
  readonly #stage = new Stage((origins) => this.#traceBack(origins));
  #passes: string[] | null;
  /** The last source that parsed, and its steps. */
  #subject?: Subject;
  #diagnostics: Diagnostic[] = [];
  #docs?: Map<string, string>;
  /** Counts changes, so that work on an older text can be dropped. */
  #version = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(compiler: Compiler, runner: Runner, { source, passes }: Project, onChange: (project: Project) => void) {
    [this.#compiler, this.#runner, this.#passes, this.#onChange] = [compiler, runner, passes, onChange];
    this.#editor = new Editor(source, { onEdit: () => this.#edited(), onSelect: () => this.#trace() });
    this.#results = new Results(compiler);
    compiler.onBusyChange = () => this.#showBusy();
    byId("upgrade").onclick = () => void this.#upgrade();
    byId("checked").onchange = () => this.run();
    this.#reset();
  }

  get project(): Project {
    return { source: this.#editor.text, passes: this.#passes };
  }

  open({ source, passes }: Project): void {
    this.#passes = passes;
    this.#editor.replace(source);
    this.#reset();
  }

  run(): void {
    this.#results.tabs.select("output");
    void this.#update();
  }

  stop(): void {
    if (!this.#compiler.isBusy && !this.#runner.isBusy) return;
    this.#abandon();
    this.#compiler.stop();
    this.#setStatus("Stopped.");
  }

  step(by: number): void {
    this.#pipeline.select(this.#pipeline.selected + by);
  }

  #reset(): void {
    this.#subject = undefined;
    this.#pipeline.isAutomatic = !this.#passes;
    this.#pipeline.show(this.#passes ?? [], [], 0);
    this.#stage.show("As parsed", "The IR shows here once the source has been read without errors.");
    this.run();
  }

  #edited(): void {
    this.#abandon();
    this.#timer = setTimeout(() => void this.#update(), PAUSE);
    this.#setStatus("Compiling…");
    this.#onChange(this.project);
    this.#trace();
  }

  #setPasses(passes: string[] | null): void {
    this.#passes = passes;
    this.#pipeline.isAutomatic = !passes;
    this.#onChange(this.project);
    void this.#update();
  }

  #abandon(): void {
    this.#version++;
    clearTimeout(this.#timer);
    this.#runner.stop();
  }

  async #update(): Promise<void> {
    this.#abandon();
    const [project, version] = [this.project, this.#version];
    const overtaken = new Error("the project has changed");
    const call: Compiler["call"] = async (method, ...inputs) => {
      const value = await this.#compiler.call(method, ...inputs);
      if (version !== this.#version) throw overtaken;
      return value;
    };
    const refusal = (error: unknown) => {
      if (error instanceof Refusal && version === this.#version) return error;
      throw error;
    };
    this.#setStatus("Compiling…");
    try {
      const errors = (await call("verify", project.source)).filter(isError);
      if (errors.length > 0) throw new Refusal(errors.map(({ rendered }) => rendered).join(""), errors);
      // The program starts first, and runs while the steps are printed.
      const built = await call("build", project, byId<HTMLInputElement>("checked").checked).catch(refusal);
      this.#report([]);
      if (built instanceof Refusal) this.#refuse(built);
      else this.#execute(built);
      const analysis = await call("analyse", project);
      if (!this.#docs) {
        const passes = await call("passes");
        this.#docs = new Map(passes.map(({ name, doc }) => [name, doc]));
        this.#pipeline.offer(passes);
      }
      this.#accept({ project, analysis });
    } catch (error) {
      if (version !== this.#version) return;
      this.#refuse(refusal(error));
      this.#results.show("The source did not compile.");
      byId("stage-panel").classList.add("stale");
    }
  }

  #accept(subject: Subject): void {
    const { passes, steps, diagnostics } = subject.analysis;
    const firstChange = steps.findIndex(({ ir }) => ir !== steps[0].ir);
    this.#pipeline.show(passes, steps, this.#subject ? undefined : firstChange);
    this.#subject = subject;
    const known = new Set(diagnostics.map(({ rendered }) => rendered));
    this.#report([...diagnostics, ...this.#diagnostics.filter(({ rendered }) => !known.has(rendered))]);
    byId("stage-panel").classList.remove("stale");
    this.#trace();
    this.#showStep();
  }

  #refuse({ message, diagnostics }: Refusal): void {
    this.#report(diagnostics);
    this.#output.clear();
    this.#output.remark(message.trimEnd(), "error");
    this.#setStatus("Did not compile.");
  }

  #report(diagnostics: Diagnostic[]): void {
    this.#diagnostics = diagnostics;
    this.#editor.report(diagnostics);
    byId("upgrade").hidden = !diagnostics.some(({ help }) => help?.includes("upgrade"));
  }

  #execute(built: { module: Uint8Array; reports: string[]; milliseconds: number }): void {
    const [output, compiled] = [this.#output, `Compiled in ${milliseconds(built.milliseconds)}`];
    output.clear();
    for (const report of built.reports) output.remark(report.trimEnd(), "report");
    this.#runner.run(built.module, (message) => {
      switch (message.kind) {
        case "print":
          return output.print(message.text, message.isError ? "warning" : "");
        case "cut":
          return output.remark("The rest of the output is left out.", "warning");
        case "draw":
          return output.draw(message.picture);
        case "no-entry":
          return this.#setStatus(`${compiled}. There is no @main to run.`);
        case "fault":
          output.remark(message.message, "error");
          this.#reportFault(message.message, message.location);
          return this.#setStatus("The program failed.");
        case "exit":
          performance.mark("result");
          return this.#setStatus(
            `${compiled}, ran in ${milliseconds(message.milliseconds)}${message.status ? `, exit status ${message.status}` : ""}.`,
          );
      }
    });
    this.#setStatus("Running…");
  }

  /** Underlines the rest of the line on which the program stopped. */
  #reportFault(rendered: string, location: Location | null): void {
    const range = location && this.#editor.restOfLine(location.line, location.column);
    const message = rendered.replace(/^.*?error: /, "");
    if (range)
      this.#report([...this.#diagnostics, { severity: "error", message, range, notes: [], help: null, rendered }]);
  }

  #showStep(): void {
    if (!this.#subject) return;
    const [{ steps, passes }, row] = [this.#subject.analysis, this.#pipeline.selected];
    const step = steps.at(row);
    const doc = step && this.#docs?.get(step.name);
    if (row === 0) this.#stage.show("As parsed", "The source, as Terrace prints it.", step);
    else if (step) this.#stage.show(`After ${step.name}`, doc ? `${doc}.` : "", step, steps[row - 1]);
    else
      this.#stage.show(passes[row - 1] ?? "", row === steps.length ? "This pass failed." : "An earlier pass failed.");
    if (this.#isCurrent()) this.#results.show(this.#subject, row);
  }

  #isCurrent(): boolean {
    return this.#subject?.project.source === this.#editor.text;
  }

  #trace(): void {
    const parsed = this.#isCurrent() ? this.#subject?.analysis.steps[0] : undefined;
    const lines = parsed ? selectedOps(this.#editor.text, parsed, this.#editor.selectedLines) : [];
    this.#editor.light(lines);
    this.#stage.trace(lines, true);
  }

  #traceBack(origins: number[]): void {
    const lines = this.#isCurrent() ? origins.toSorted((a, b) => a - b) : [];
    this.#editor.light(lines);
    if (lines.length > 0) this.#editor.reveal(lines[0]);
    this.#stage.trace(lines, false);
  }

  async #upgrade(): Promise<void> {
    const source = this.#editor.text;
    try {
      const { text, warnings } = await this.#compiler.call("upgrade", source);
      if (source !== this.#editor.text) return;
      this.#editor.replace(text);
      this.#editor.focus();
      if (warnings.length > 0) notify(`Upgraded, but ${warnings.map(({ message }) => message).join("; ")}.`);
    } catch (error) {
      if (source !== this.#editor.text || !(error instanceof Refusal)) return;
      this.#refuse(error);
      notify("The source could not be upgraded. The errors say why.");
    }
  }

  #setStatus(text: string): void {
    byId("status").textContent = text;
    this.#showBusy();
  }

  #showBusy(): void {
    byId("stop").ariaDisabled = String(!this.#compiler.isBusy && !this.#runner.isBusy);
  }
}
