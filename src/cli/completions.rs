//! `terrace completions`.

use std::io::Write;

use clap::{Arg, ArgAction, Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Outcome, output};
use crate::passes::Registry;

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(&self, registry: &Registry) -> Outcome {
        let passes =
            registry.passes().map(|pass| Arg::new(pass.name).long(pass.name).help(pass.doc).action(ArgAction::SetTrue));
        let mut script = Vec::new();
        let mut command = Cli::command().mut_subcommand("opt", |opt| opt.args(passes));
        clap_complete::generate(self.shell, &mut command, "terrace", &mut script);
        std::io::stdout().write_all(&script).map_err(|error| output::failure(error, "the output"))
    }
}
