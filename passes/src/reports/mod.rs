//! Passes that describe the IR and leave it as it is. What they write goes to the pipeline's observer.

pub(crate) mod op_graph;
pub(crate) mod op_stats;

use terrace_ir::{Body, Context, PrintOptions, print_unverified};

use crate::{Message, OptionDef, OptionKind, Pass, PassDef};

fn report(describe: impl Fn(&Context, &Body) -> String + Send + Sync + 'static) -> Pass {
    Box::new(move |cx, body| {
        cx.say(Message::Text(describe(cx.ctx, body)));
        Ok(())
    })
}

pub(crate) const PRINT_IR: PassDef = PassDef {
    name: "print-ir",
    doc: "Prints the IR at this place in the pipeline, to standard error",
    options: &[OptionDef::new("label", OptionKind::Text(""), "A word for the heading")],
    create: |options, _| {
        let heading = ["// -----// IR Dump", options.text("label")].join(" ").trim_end().to_owned();
        report(move |ctx, body| {
            format!("{heading} //----- //\n{}", print_unverified(ctx, body, PrintOptions::default()))
        })
    },
};
