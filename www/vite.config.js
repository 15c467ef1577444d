// Builds the playground, on the package in pkg/.

import { join } from "node:path";
import { defineConfig } from "vite";

const here = (path) => join(import.meta.dirname, path);

export default defineConfig({
  root: here("src/playground"),
  base: "./",
  resolve: { alias: { "terrace/runtime": here("pkg/runtime/index.js"), terrace: here("pkg/index.js") } },
  worker: { format: "es" },
  build: {
    outDir: here("dist"),
    emptyOutDir: true,
    reportCompressedSize: false,
    rolldownOptions: { checks: { pluginTimings: false } },
  },
  logLevel: "warn",
});
