//! `terrace opt`.

use std::fmt::Write;

use clap::Args;

use super::arguments::PassFlag;
use super::cases::{Case, Cases};
use super::input::Input;
use super::output::Output;
use super::printing::Printing;
use super::settings::SettingsFlags;
use super::watch::{Stage, Watch, WatchFlags};
use super::{Failure, Outcome};
use crate::ir::{self, Body, Context, Diagnostic, ParseOptions, PrintOptions, SourceId};
use crate::older::{self, Syntax};
use crate::passes::{Pipeline, Registry};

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

    #[command(flatten)]
    settings: SettingsFlags,

    /// Keep the names of the input's values; a value that replaces another takes over its name
    #[arg(long)]
    keep_names: bool,

    /// Check that the input, printed in the custom and in the generic form, reads back the same
    #[arg(long)]
    verify_roundtrip: bool,

    /// List the dialects, and read no input
    #[arg(long)]
    show_dialects: bool,

    /// List the passes with their options, and read no input
    #[arg(long)]
    list_passes: bool,

    #[command(flatten)]
    cases: Cases,

    #[command(flatten)]
    printing: Printing,

    #[command(flatten)]
    watch: WatchFlags,
}

impl Opt {
    pub fn execute(&self, ctx: &mut Context, registry: &Registry, passes: &[PassFlag]) -> Outcome {
        if self.show_dialects || self.list_passes {
            let text = if self.show_dialects { dialect_list(ctx) } else { pass_list(registry) };
            return self.output.write(|sink| {
                let _ = sink.write_str(&text);
                Ok(())
            });
        }
        let watch = self.watch.start(ctx, registry, self.printing.options())?;
        let pipeline = watch.prepare(self.pipeline(registry, passes)?);
        let source = watch.measures.time(Stage::Parser, || self.input.load_mlir(ctx))?;
        let process = &mut |case: &mut Case<'_>| self.process(ctx, registry, &watch, &pipeline, source, case);
        let outcome = self.output.write(|sink| self.cases.for_each(ctx, source, sink, process));
        watch.measures.report();
        outcome
    }

    fn process(
        &self,
        ctx: &Context,
        registry: &Registry,
        watch: &Watch<'_>,
        pipeline: &Pipeline,
        source: SourceId,
        case: &mut Case<'_>,
    ) -> ir::Result<()> {
        let mut options = self.input.options();
        options.keep_names = self.keep_names;
        let mut module =
            watch.measures.time(Stage::Parser, || self.input.parse(ctx, source, case.text.clone(), options))?;
        if self.verify_roundtrip {
            verify_roundtrip(ctx, &module, options)?;
        }
        watch.measures.enter(Stage::Passes);
        watch.run(ctx, pipeline, &mut module, &mut case.diagnostics)?;
        if self.lower_to_llvm {
            let lowering = watch.prepare(Pipeline::lowering(ctx, registry, &module, self.settings.get())?);
            watch.measures.enter(Stage::Lowering);
            watch.run(ctx, &lowering, &mut module, &mut case.diagnostics)?;
            crate::finish_lowering(ctx, registry, &mut module, self.settings.get())?;
        }
        watch.measures.time(Stage::Output, || self.printing.print(ctx, module, case.sink));
        Ok(())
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
        Ok(pipeline)
    }
}

fn verify_roundtrip(ctx: &Context, module: &Body, options: ParseOptions) -> ir::Result<()> {
    // Resources get new names when they are read a second time into one context.
    let mut fresh = Context::new();
    ctx.dialects().iter().for_each(|dialect| fresh.register(dialect));
    let whole = PrintOptions::default().generic(true);
    for (form, is_generic) in [("custom", false), ("generic", true)] {
        let source = fresh.add_source("<printed>", ir::print(ctx, module, whole.generic(is_generic)));
        let problem = match older::read(&fresh, source, 0..fresh.source_text(source).len(), options, Syntax::Today) {
            Ok(again) if ir::print(&fresh, &again, whole) == ir::print(ctx, module, whole) => continue,
            Ok(_) => "reads back as something else".to_owned(),
            Err(error) => format!("cannot be read back: {error}"),
        };
        return Err(Diagnostic::error(module.loc(module.root()), format!("the {form} form of this module {problem}")));
    }
    Ok(())
}

fn dialect_list(ctx: &Context) -> String {
    let mut names: Vec<_> = ctx.dialects().iter().map(|dialect| dialect.name).collect();
    names.sort_unstable();
    names.dedup();
    format!("Available Dialects: {}\n", names.join(","))
}

pub fn pass_list(registry: &Registry) -> String {
    let mut passes: Vec<_> = registry.passes().collect();
    passes.sort_by_key(|pass| pass.name);
    let mut text =
        String::from("Passes, which run in the order given, as --name or --name='option=value other=value':\n");
    for pass in passes {
        let _ = writeln!(text, "  --{}\n          {}", pass.name, pass.doc);
        for option in pass.options {
            let _ = writeln!(text, "            {}={}  {}", option.name, option.default_text(), option.doc);
        }
    }
    text
}
