//! The playground: a static site on the npm package, which must have been built.

use std::process::Command;

use anyhow::Result;

use crate::shell::run;
use crate::{tools, www};

/// Builds the site into `www/dist`.
pub fn build() -> Result<()> {
    run(www::tool("vite")?.arg("build"))
}

/// ESLint covers the site along with the package.
pub fn lint() -> Result<()> {
    run(www::tool("tsc")?.args(["--project", "src/playground"]))
}

/// Builds the site, and tests it and the package in Chromium.
pub fn test() -> Result<()> {
    tools::ensure_chromium()?;
    build()?;
    let files = ["test/browser/package.test.js", "test/browser/playground.test.js"];
    run(Command::new("node").args(["--test", "--test-reporter=spec"]).args(files).current_dir(www::folder()))
}
