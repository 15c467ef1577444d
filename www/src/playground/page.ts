/** The header and the shortcuts: examples, links, the theme. */

import { EXAMPLES } from "./gallery.js";
import { type Project, fromFragment, holdsProject, remember, save, saved, toFragment } from "./project.js";
import { byId, toggle } from "./views/dom.js";
import { notify, withdrawLink } from "./views/notice.js";
import { Workbench } from "./workbench.js";
import type { Compiler } from "./workers/compiler.js";
import type { Runner } from "./workers/runner.js";

export function start(compiler: Compiler, runner: Runner): void {
  const gallery = byId<HTMLSelectElement>("gallery");
  const unlisted = Object.assign(new Option("Examples…", ""), { disabled: true });
  gallery.append(unlisted, ...EXAMPLES.map(({ title, name }) => new Option(title, name)));
  const showName = ({ source }: Project) =>
    (gallery.value = EXAMPLES.find((example) => example.source === source)?.name ?? "");

  let isKept = true;
  const first = saved() ?? EXAMPLES[0];
  const workbench = new Workbench(compiler, runner, first, (project) => {
    showName(project);
    withdrawLink();
    const wasKept = isKept;
    isKept = save(project);
    if (wasKept && !isKept) notify("The browser has no room for this source, so a reload will lose it.");
  });
  showName(first);
  gallery.onchange = () => workbench.open(EXAMPLES[gallery.selectedIndex - 1]);

  byId("run").onclick = () => workbench.run();
  byId("stop").onclick = () => workbench.stop();
  byId("share").onclick = () => void share(workbench.project);
  toggle(byId("enlarge"), false, (isOn) => byId("results-panel").parentElement?.classList.toggle("enlarged", isOn));
  offerThemes();
  bindKeys(workbench);
  onhashchange = () => void openLink(workbench);
  void openLink(workbench);
}

async function share(project: Project): Promise<void> {
  try {
    const link = new URL(await toFragment(project), location.href).href;
    notify((await copy(link)) ? "The link is copied." : "Copy this link:", link);
  } catch (error) {
    notify((error as Error).message);
  }
}

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

async function openLink(workbench: Workbench): Promise<void> {
  const fragment = location.hash;
  if (!holdsProject(fragment)) return;
  // Otherwise a reload would open the link again, over any edits.
  history.replaceState(null, "", location.pathname + location.search);
  await fromFragment(fragment).then(
    (project) => workbench.open(project),
    (error: Error) => notify(error.message),
  );
}

/** The theme is the system's until the user chooses one. */
function offerThemes(): void {
  const [{ dataset }, system] = [document.documentElement, matchMedia("(prefers-color-scheme: dark)")];
  const offer = () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : system.matches;
    toggle(byId("dark"), isDark, (isOn) => remember("theme", (dataset.theme = isOn ? "dark" : "light")));
  };
  system.onchange = offer;
  offer();
}

function bindKeys(workbench: Workbench): void {
  const actions: Record<string, (() => void) | undefined> = {
    "Ctrl+Enter": () => workbench.run(),
    "Ctrl+.": () => workbench.stop(),
    "Alt+PageUp": () => workbench.step(-1),
    "Alt+PageDown": () => workbench.step(1),
  };
  const press = (event: KeyboardEvent) => {
    const action = actions[`${event.ctrlKey || event.metaKey ? "Ctrl" : event.altKey ? "Alt" : ""}+${event.key}`];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  addEventListener("keydown", press, { capture: true });
}
