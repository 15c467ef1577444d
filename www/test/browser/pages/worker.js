import { use } from "./use.js";

globalThis.postMessage(await use().catch(String));
