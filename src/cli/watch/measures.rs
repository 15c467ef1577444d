//! The time that passes take, and what they count.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::{lock, title};
use crate::cli::output::to_stderr;
use crate::cli::system::Instant;
use crate::ir::{Body, Result};
use crate::passes::StepInfo;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Layout {
    /// In the order and with the nesting of the pipeline
    #[value(alias = "pipeline")]
    Tree,
    /// One row for each pass, wherever it runs
    List,
}

#[derive(Args)]
pub struct MeasureFlags {
    /// Report the time of each pass; that of a nested one is the sum over all threads
    #[arg(long)]
    mlir_timing: bool,

    /// The layout of that report
    #[arg(long, value_name = "LAYOUT", default_value = "tree")]
    mlir_timing_display: Layout,

    /// Report the number of ops before and after each pass, and what the pass counts
    #[arg(long)]
    mlir_pass_statistics: bool,

    /// The layout of that report
    #[arg(long, value_name = "LAYOUT", default_value = "tree")]
    mlir_pass_statistics_display: Layout,
}

/// The parts of a command's work, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Stage {
    Parser,
    #[default]
    Passes,
    Lowering,
    Output,
}

/// The sums over all runs of a step.
#[derive(Clone, Default)]
struct Row {
    name: String,
    depth: usize,
    /// Whether it stands for the rows below it.
    is_nested: bool,
    time: Duration,
    counts: BTreeMap<&'static str, usize>,
}

/// A step's stage, its place in the pipeline and its name, which give the order of the rows.
type Key = (Stage, Vec<usize>, String);

pub struct Measures<'a> {
    flags: &'a MeasureFlags,
    start: Option<Instant>,
    stage: Mutex<Stage>,
    rows: Mutex<BTreeMap<Key, Row>>,
}

impl MeasureFlags {
    pub fn start(&self) -> Measures<'_> {
        let start = (self.mlir_timing || self.mlir_pass_statistics).then(Instant::now);
        Measures { flags: self, start, stage: Mutex::default(), rows: Mutex::default() }
    }
}

fn op_count(body: &Body) -> usize {
    let mut count = 1;
    body.walk_deep(&mut |_, _| count += 1);
    count
}

fn heading(title: &str) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    format!("{rule}\n{}\n{rule}\n", format!("{:^79}", format!("... {title} ...")).trim_end())
}

impl Measures<'_> {
    fn update(&self, place: &[usize], name: String, is_nested: bool, change: impl FnOnce(&mut Row)) {
        if self.start.is_some() {
            let key = (*lock(&self.stage), place.to_vec(), name.clone());
            let depth = place.len().saturating_sub(1);
            change(lock(&self.rows).entry(key).or_insert(Row { name, depth, is_nested, ..Row::default() }));
        }
    }

    fn update_step(&self, step: StepInfo<'_>, change: impl FnOnce(&mut Row)) {
        let name = step.anchor.map(|anchor| format!("'{anchor}' Pipeline")).or_else(|| Some(title(step.pass?.name)));
        self.update(step.place, name.unwrap_or_default(), step.anchor.is_some(), change);
    }

    /// Says which stage the steps from here on belong to.
    pub fn enter(&self, stage: Stage) {
        *lock(&self.stage) = stage;
    }

    /// Times a stage that runs no passes.
    pub fn time<T>(&self, stage: Stage, work: impl FnOnce() -> T) -> T {
        self.enter(stage);
        let (start, result) = (self.start.map(|_| Instant::now()), work());
        let time = start.map(|start| start.elapsed()).unwrap_or_default();
        self.update(&[], format!("{stage:?}"), false, |row| row.time += time);
        result
    }

    pub fn around(
        &self,
        step: StepInfo<'_>,
        body: &mut Body,
        run: &mut dyn FnMut(&mut Body) -> Result<()>,
    ) -> Result<()> {
        if self.start.is_none() {
            return run(body);
        }
        let count_ops = |what, body: &Body| {
            if self.flags.mlir_pass_statistics && step.anchor.is_none() {
                self.count(step, what, op_count(body));
            }
        };
        count_ops("ops-in", body);
        let (start, outcome) = (Instant::now(), run(body));
        let time = start.elapsed();
        self.update_step(step, |row| row.time += time);
        count_ops("ops-out", body);
        outcome
    }

    pub fn count(&self, step: StepInfo<'_>, what: &'static str, count: usize) {
        self.update_step(step, |row| *row.counts.entry(what).or_default() += count);
    }

    fn rows(&self, layout: Layout) -> Vec<Row> {
        let rows: Vec<_> = lock(&self.rows).values().cloned().collect();
        if layout == Layout::Tree {
            return rows;
        }
        let mut by_name = BTreeMap::new();
        for Row { name, time, counts, .. } in rows.into_iter().filter(|row| !row.is_nested) {
            let sum: &mut Row = by_name.entry(name.clone()).or_insert(Row { name, ..Row::default() });
            sum.time += time;
            counts.into_iter().for_each(|(what, count)| *sum.counts.entry(what).or_default() += count);
        }
        by_name.into_values().collect()
    }

    pub fn report(&self) {
        if self.flags.mlir_pass_statistics {
            to_stderr(&self.statistics());
        }
        if let Some(start) = self.start.filter(|_| self.flags.mlir_timing) {
            to_stderr(&self.timing(start.elapsed()));
        }
    }

    fn statistics(&self) -> String {
        let mut text = heading("Pass statistics report");
        for row in self
            .rows(self.flags.mlir_pass_statistics_display)
            .iter()
            .filter(|row| row.is_nested || !row.counts.is_empty())
        {
            let indent = "  ".repeat(row.depth);
            let _ = writeln!(text, "{indent}{}", row.name);
            row.counts.iter().for_each(|(what, count)| _ = writeln!(text, "{indent}  (S) {count} {what}"));
        }
        text + "\n"
    }

    fn timing(&self, total: Duration) -> String {
        let outermost = self.rows(Layout::Tree).into_iter().filter(|row| row.depth == 0);
        let rest = total.saturating_sub(outermost.map(|row| row.time).sum());
        let mut rows = self.rows(self.flags.mlir_timing_display);
        if self.flags.mlir_timing_display == Layout::List {
            rows.sort_by_key(|row| std::cmp::Reverse(row.time));
        }
        rows.extend([("Rest", rest), ("Total", total)].map(|(name, time)| Row {
            name: name.into(),
            time,
            ..Row::default()
        }));
        let mut text = heading("Execution time report");
        let _ = writeln!(
            text,
            "  Total Execution Time: {:.4} seconds\n\n  ----Wall Time----  ----Name----",
            total.as_secs_f64()
        );
        for Row { name, depth, time, .. } in rows {
            let share = 100.0 * time.div_duration_f64(total);
            let _ = writeln!(text, "  {:8.4} ({share:5.1}%)  {}{name}", time.as_secs_f64(), "  ".repeat(depth));
        }
        text
    }
}
