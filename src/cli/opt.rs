//! `terrace opt`.

use std::ops::Range;

use clap::Args;
use terrace::ir::{self, Context, PrintOptions};
use terrace::passes::{Pipeline, Registry};

use super::arguments::PassFlag;
use super::input::Input;
use super::output::{Output, to_stderr};
use super::{Failure, Outcome};

const SPLIT_MARKER: &str = "// -----";

#[derive(Args)]
pub struct Opt {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    output: Output,

    /// The passes to run, such as 'builtin.module(func.func(cse,canonicalize))'
    #[arg(short, long, value_name = "PIPELINE")]
    pass_pipeline: Option<String>,

    /// After any other passes, run the pipeline that 'terrace run' would choose
    #[arg(long)]
    lower_to_llvm: bool,

    /// The optimisation level of --lower-to-llvm
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,

    /// Print the pipeline to standard error before running it
    #[arg(long)]
    dump_pass_pipeline: bool,

    /// Verify after every pass, not only after the last
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true",
          value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true, value_name = "BOOL")]
    verify_each: Option<bool>,

    /// Treat the parts between '// -----' lines as separate files
    #[arg(long)]
    split_input_file: bool,

    #[command(flatten)]
    printing: Printing,
}

#[derive(Args)]
pub struct Printing {
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,

    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,

    /// Print attributes and types in place, with no aliases
    #[arg(long)]
    mlir_print_local_scope: bool,

    /// Leave out the data of constants with more elements than this
    #[arg(long, value_name = "COUNT")]
    mlir_elide_elementsattrs_if_larger: Option<u64>,
}

impl Printing {
    /// The sink keeps any error in writing.
    pub fn print(&self, ctx: &Context, module: ir::Body, sink: &mut dyn std::fmt::Write) {
        let mut options = PrintOptions::default().generic(self.mlir_print_op_generic);
        options.debug_info = self.mlir_print_debuginfo;
        options.local_scope = self.mlir_print_local_scope;
        options.elide_elements_above = self.mlir_elide_elementsattrs_if_larger;
        let _ = ir::print_to(ctx, &module, options, sink).and_then(|()| sink.write_char('\n'));
        // The process is about to end, which frees memory faster than dropping does.
        std::mem::forget(module);
    }
}

impl Opt {
    pub fn execute(&self, ctx: &mut Context, registry: &Registry, passes: &[PassFlag]) -> Outcome {
        let pipeline = self.pipeline(registry, passes)?;
        let source = self.input.load(ctx)?;
        self.output.write(|sink| {
            let mut outcome = Ok(());
            for (index, part) in self.parts(ctx.source_text(source)).into_iter().enumerate() {
                if index > 0 {
                    let _ = writeln!(sink, "{SPLIT_MARKER}");
                }
                let transformed = self.input.parse(ctx, source, part).and_then(|mut module| {
                    pipeline.run(ctx, &mut module)?;
                    if self.lower_to_llvm {
                        terrace::lower(ctx, registry, &mut module, self.level)?;
                    }
                    Ok(module)
                });
                match transformed {
                    Ok(module) => self.printing.print(ctx, module, sink),
                    Err(error) => {
                        to_stderr(&error.render(ctx));
                        outcome = Err(Failure::Reported);
                    }
                }
            }
            outcome
        })
    }

    fn pipeline(&self, registry: &Registry, passes: &[PassFlag]) -> Outcome<Pipeline> {
        let mut pipeline = match (&self.pass_pipeline, passes.first()) {
            (Some(_), Some(pass)) => {
                return Err(Failure::Usage(format!(
                    "'--{}' cannot be combined with '--pass-pipeline'; put it inside",
                    pass.name
                )));
            }
            (Some(text), None) => Pipeline::parse(registry, text)?,
            (None, _) => Pipeline::new(),
        };
        passes.iter().try_for_each(|pass| pipeline.add(registry, &pass.name, &pass.options))?;
        pipeline.set_verify_each(self.verify_each == Some(true));
        if self.dump_pass_pipeline {
            to_stderr(&format!("{pipeline}\n"));
        }
        Ok(pipeline)
    }

    fn parts(&self, text: &str) -> Vec<Range<usize>> {
        let markers = self.split_input_file.then(|| text.match_indices(SPLIT_MARKER)).into_iter().flatten();
        // A longer run of dashes is decoration.
        let starts = markers.map(|(at, _)| at).filter(|at| !text[at + SPLIT_MARKER.len()..].starts_with('-'));
        let bounds: Vec<_> = std::iter::once(0).chain(starts).chain([text.len()]).collect();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}
