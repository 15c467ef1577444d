//! `terrace upgrade`.

use clap::Args;

use super::Outcome;
use super::input::Input;
use super::output::{self, Output};
use crate::ir::Context;

#[derive(Args)]
#[command(mut_arg("upgrade", |arg| arg.hide(true)), mut_arg("allow_unregistered_dialect", |arg| arg.hide(true)))]
pub struct Upgrade {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    output: Output,
}

impl Upgrade {
    pub fn execute(&self, ctx: &mut Context) -> Outcome {
        let source = self.input.load(ctx)?;
        let upgraded = crate::upgrade(ctx, ctx.source_name(source), ctx.source_text(source))?;
        upgraded.warnings.iter().for_each(|warning| output::to_stderr(&warning.render(ctx)));
        self.output.write(|sink| {
            let _ = sink.write_str(&upgraded.text);
            Ok(())
        })
    }
}
