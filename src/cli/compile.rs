//! The flags that `run` and `build` share.

use std::path::PathBuf;

use clap::Args;

use super::input::Input;
use super::output::to_stderr;
use super::settings::SettingsFlags;
use super::watch::ShowMessages;
use super::{Failure, Outcome};
use crate::ir::{Body, Context};
use crate::passes::{Pipeline, Registry};
use crate::{Backend, EntryResult};

#[derive(Args)]
pub struct Compile {
    #[command(flatten)]
    input: Input,

    /// The function to run; by default, main
    #[arg(short, value_name = "NAME")]
    pub entry: Option<String>,

    /// What that function returns; by default, what its type says
    #[arg(long, value_name = "TYPE")]
    entry_point_result: Option<EntryResult>,

    /// What makes the machine code
    #[arg(long, default_value = "cranelift")]
    backend: Backend,

    #[command(flatten)]
    settings: SettingsFlags,

    /// Passes to run first; whatever they leave is lowered afterwards
    #[arg(short, long, value_name = "PIPELINE")]
    pass_pipeline: Option<String>,

    /// Print the whole pipeline to standard error, as a text that --pass-pipeline takes
    #[arg(long)]
    explain: bool,

    /// Libraries to take symbols from. MLIR's own runtime libraries are built in, and need not exist
    #[arg(long, value_name = "FILES", value_delimiter = ',')]
    shared_libs: Vec<PathBuf>,
}

impl Compile {
    /// Reads the module, and runs the user's passes on it.
    fn module(&self, ctx: &mut Context, registry: &Registry) -> Outcome<Body> {
        let mut pipeline = Pipeline::parse(registry, self.pass_pipeline.as_deref().unwrap_or(""))?;
        let mut module = self.input.module(ctx)?;
        pipeline.run_observed(ctx, &mut module, &ShowMessages)?;
        if self.explain {
            pipeline.append(Pipeline::lowering(ctx, registry, &module, self.settings.get())?);
            to_stderr(&format!("{pipeline}\n"));
        }
        Ok(module)
    }

    /// The module with its values' names, the user's passes, which have not run, and the settings.
    #[cfg(not(target_family = "wasm"))]
    pub fn parts(&self, ctx: &mut Context, registry: &Registry) -> Outcome<(Body, Pipeline, crate::Settings)> {
        let pipeline = Pipeline::parse(registry, self.pass_pipeline.as_deref().unwrap_or(""))?;
        let (source, mut options) = (self.input.load(ctx)?, self.input.options());
        options.keep_names = true;
        Ok((self.input.parse(ctx, source, 0..ctx.source_text(source).len(), options)?, pipeline, self.settings.get()))
    }

    /// The flags that make another `terrace run` call a module as this one would.
    #[cfg(not(target_family = "wasm"))]
    pub fn flags_for_running(&self) -> Vec<std::ffi::OsString> {
        fn flag(name: &str, value: impl clap::ValueEnum) -> Option<String> {
            Some(format!("--{name}={}", value.to_possible_value()?.get_name()))
        }
        let result = self.entry_point_result.and_then(|result| flag("entry-point-result", result));
        let texts = [flag("backend", self.backend), result, self.entry.as_ref().map(|entry| format!("-e={entry}"))];
        let libraries = self.shared_libs.iter().flat_map(|library| ["--shared-libs".into(), library.into()]);
        texts.into_iter().flatten().map(Into::into).chain(libraries).collect()
    }

    /// Gives the module after the user's passes.
    #[cfg(target_family = "wasm")]
    pub fn load(self, ctx: &mut Context, registry: &Registry) -> Outcome<(Body, crate::wasm::Options)> {
        if self.backend == Backend::Llvm {
            return Err(Failure::needs_native("--backend llvm"));
        }
        let is_mlirs = |path: &PathBuf| {
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            file.strip_prefix("lib").unwrap_or(&file).starts_with("mlir_")
        };
        if let Some(library) = self.shared_libs.iter().find(|path| !is_mlirs(path)) {
            return Err(Failure::needs_native(&format!("--shared-libs {}", library.display())));
        }
        let options = crate::wasm::Options {
            settings: self.settings.get(),
            entry: Some(self.entry.clone().unwrap_or_else(|| "main".into())),
            entry_result: self.entry_point_result,
            exports: None,
        };
        Ok((self.module(ctx, registry)?, options))
    }

    /// Gives the module after the user's passes, and loads the libraries.
    #[cfg(not(target_family = "wasm"))]
    #[allow(unsafe_code)]
    pub fn load(self, ctx: &mut Context, registry: &Registry) -> Outcome<(Body, crate::RunOptions)> {
        let (module, mut options) = (self.module(ctx, registry)?, crate::RunOptions::default());
        (options.backend, options.settings) = (self.backend, self.settings.get());
        (options.entry, options.entry_result) = (self.entry.unwrap_or(options.entry), self.entry_point_result);
        for library in &self.shared_libs {
            // SAFETY: the user has named this library as part of their program.
            unsafe { options.symbols.load(library) }.map_err(|error| Failure::Error(error.to_string()))?;
        }
        Ok((module, options))
    }
}
