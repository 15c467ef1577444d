/**
 * The runtime's WebAssembly module in base 64, which `cargo xtask www` writes. As a script it needs no file to be found
 * at run time, whatever bundles or serves the package.
 */
export const RUNTIME: string;
