//! `terrace build`.

use clap::Args;

use super::compile::Compile;
use super::output::Output;
use super::{Failure, Outcome};
use crate::build::{Emit, Options, Target, build, runtime_library};
use crate::ir::Context;
use crate::passes::Registry;

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    compile: Compile,

    #[command(flatten)]
    output: Output,

    /// What to make
    #[arg(long, value_name = "KIND", default_value = "exe")]
    emit: Emit,

    /// The system to make an object for: x86_64-linux-gnu or aarch64-linux-gnu. The default is this one
    #[arg(long, value_name = "TRIPLE")]
    target: Option<Target>,

    /// A processor whose features the code may use, such as x86-64-v3, native or, for PTX, sm_90. By default it runs on any
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
}

impl Build {
    pub fn execute(self, ctx: &mut Context, registry: &Registry) -> Outcome {
        let mut options = Options::default();
        (options.emit, options.target, options.cpu) = (self.emit, self.target, self.cpu);
        options.check().map_err(Failure::Usage)?;
        if self.output.is_standard_output() && !self.emit.is_text() {
            return Err(Failure::Usage("the output is not text; name a file for it with '-o'".into()));
        }
        if self.emit == Emit::Runtime {
            return self.output.write_bytes(runtime_library(), false);
        }
        options.only_entry = self.compile.entry.is_some();
        let module;
        (module, options.program) = self.compile.load(ctx, registry)?;
        options.check().map_err(Failure::Usage)?;
        self.output.write_bytes(&build(ctx, registry, module, &options)?, self.emit.is_linked())
    }
}
