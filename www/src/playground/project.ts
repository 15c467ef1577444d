/** What the user has made, and how it is kept: in the browser's storage, and in links. */

export interface Project {
  source: string;
  /** Null lets Terrace choose. */
  passes: string[] | null;
}

const LINK_PREFIX = "#code=";
const LONGEST_LINK = 64_000;
/** The most that a link may unpack to. */
const MOST_BYTES = 1_000_000;
export const MOST_PASSES = 200;

function parse(json: string): Project {
  const { source, passes } = JSON.parse(json) as Record<string, unknown>;
  const isList =
    Array.isArray(passes) && passes.length <= MOST_PASSES && passes.every((pass) => typeof pass === "string");
  if (typeof source !== "string" || !(isList || passes === null)) throw new TypeError("not a project");
  return { source, passes };
}

/** Null also where the browser forbids storage. */
export function recall(key: string): string | null {
  try {
    return localStorage.getItem(`terrace.${key}`);
  } catch {
    return null;
  }
}

/** False if the storage is full or forbidden. */
export function remember(key: string, value: string): boolean {
  try {
    localStorage.setItem(`terrace.${key}`, value);
    return true;
  } catch {
    return false;
  }
}

export const save = (project: Project) => remember("project", JSON.stringify(project));

export function saved(): Project | undefined {
  try {
    return parse(recall("project") ?? "");
  } catch {
    return undefined;
  }
}

/** The part of a link from its `#` on, which browsers send to no server. */
export async function toFragment(project: Project): Promise<string> {
  const json = new Blob([JSON.stringify(project)]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const fragment = LINK_PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (json.size > MOST_BYTES || fragment.length > LONGEST_LINK) throw new Error("This source is too large for a link.");
  return fragment;
}

export const holdsProject = (fragment: string) => fragment.startsWith(LINK_PREFIX);

/** Rejects with a message for the user. */
export async function fromFragment(fragment: string): Promise<Project> {
  const tooLarge = new Error("This link holds too much to open.");
  if (fragment.length > LONGEST_LINK) throw tooLarge;
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, next) => ((size += chunk.length) > MOST_BYTES ? next.error(tooLarge) : next.enqueue(chunk)),
  });
  try {
    const binary = atob(fragment.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
    return parse(
      await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text(),
    );
  } catch (cause) {
    throw size > MOST_BYTES
      ? tooLarge
      : new Error("This link is damaged. Perhaps only a part of it was copied.", { cause });
  }
}
