//! `--print-op-stats`: how many ops there are of each name.

use std::collections::BTreeMap;

use terrace_ir::{Body, Context};

use crate::{OptionDef, OptionKind, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "print-op-stats",
    doc: "Counts the ops by name, and prints the counts to standard error",
    options: &[OptionDef::new("json", OptionKind::Bool(false), "Print a JSON object instead of a table")],
    create: |options, _| {
        let show = if options.bool("json") { as_json } else { as_table };
        super::report(move |ctx, body| show(&count(ctx, body)))
    },
};

type Counts<'c> = BTreeMap<&'c str, usize>;

fn count<'c>(ctx: &'c Context, body: &Body) -> Counts<'c> {
    let mut counts = Counts::from([(body.name(ctx, body.root()), 1)]);
    body.walk_deep(&mut |body, op| *counts.entry(body.name(ctx, op)).or_default() += 1);
    counts
}

/// The names are lined up at their first dots.
fn as_table(counts: &Counts<'_>) -> String {
    let rows: Vec<_> =
        counts.iter().map(|(name, count)| (name.split_at(name.find('.').map_or(0, |dot| dot + 1)), count)).collect();
    let left = rows.iter().map(|((dialect, _), _)| dialect.len()).max().unwrap_or(0);
    let right = rows.iter().map(|((_, name), _)| name.len()).max().unwrap_or(0);
    let pad = |text: &str, width: usize| " ".repeat(width - text.len());
    let lines = rows.iter().map(|((dialect, name), count)| {
        format!("  {}{dialect}{name}{} , {count}\n", pad(dialect, left), pad(name, right))
    });
    format!("Operations encountered:\n-----------------------\n{}", lines.collect::<String>())
}

fn as_json(counts: &Counts<'_>) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' | '\0'..' ' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    let entries =
        counts.iter().map(|(name, count)| format!("  \"{}\" : {count}", name.chars().map(escape).collect::<String>()));
    format!("{{\n{}\n}}\n", entries.collect::<Vec<_>>().join(",\n"))
}
