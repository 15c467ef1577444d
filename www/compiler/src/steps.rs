//! The module after each pass, and where its lines came from.

use std::sync::Mutex;

use serde_json::{Value as Json, json};
use terrace::ir::{self, AttrKind, Body, Context, Loc, Location, ParseOptions, Result};
use terrace::passes::{Message, Observer, Pipeline, StepInfo};

use crate::now;
use crate::request::{Request, lock};

struct Recorder<'a> {
    request: &'a Request<'a>,
    steps: Mutex<Vec<Json>>,
    failed: Mutex<Option<String>>,
    /// The steps of the pipeline that is running.
    texts: Vec<String>,
    is_lowering: bool,
}

pub fn record(request: &Request<'_>) -> Json {
    let mut recorder =
        Recorder { request, steps: Mutex::default(), failed: Mutex::default(), texts: Vec::new(), is_lowering: false };
    let error = recorder.run_all().err();
    let mut diagnostics = request.described_messages();
    diagnostics.retain(Json::is_object);
    diagnostics.extend(request.describe(&error));
    let mut answer = json!({ "diagnostics": diagnostics, "failed": *lock(&recorder.failed) });
    answer["steps"] = std::mem::take(&mut *lock(&recorder.steps)).into();
    answer
}

impl Recorder<'_> {
    fn run_all(&mut self) -> Result<()> {
        let (request, start) = (self.request, now());
        let mut module = request.parse()?;
        self.keep("input", "", now() - start, &module);
        self.run(request.pipeline()?, &mut module)?;
        if request.is_set("lower") {
            self.is_lowering = true;
            self.run(request.lowering(&module)?, &mut module)?;
            request.finish_lowering(&mut module)?;
        }
        Ok(())
    }

    fn run(&mut self, pipeline: Pipeline, module: &mut Body) -> Result<()> {
        let pipeline = pipeline.one_pass_per_step();
        self.texts = pipeline.step_texts();
        pipeline.run_observed(&self.request.ctx, module, self)
    }

    fn keep(&self, name: &str, text: &str, milliseconds: f64, module: &Body) {
        let ir = ir::print_unverified(&self.request.ctx, module, self.request.printing());
        let options = text.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}')).unwrap_or_default().0;
        let mut step = json!({
            "name": name,
            "options": options,
            "text": text,
            "lowering": self.is_lowering,
            "milliseconds": milliseconds,
        });
        step["origins"] = origins(self.request, module, &ir).into();
        step["ir"] = ir.into();
        lock(&self.steps).push(step);
    }
}

impl Observer for Recorder<'_> {
    fn around(
        &self,
        _: &Context,
        step: StepInfo<'_>,
        body: &mut Body,
        run: &mut dyn FnMut(&mut Body) -> Result<()>,
    ) -> Result<()> {
        let (&[index], Some(pass)) = (step.place, step.pass) else { return run(body) };
        let (text, start) = (&self.texts[index], now());
        run(body).inspect_err(|_| *lock(&self.failed) = Some(text.clone()))?;
        self.keep(pass.name, text, now() - start, body);
        Ok(())
    }

    fn message(&self, ctx: &Context, message: Message) {
        self.request.message(ctx, message);
    }
}

/// For each line of `printed`, the source lines of the ops on it. Reading the text back gives the same ops in the same
/// order, each located on the line that it was printed on, so the printer need not count lines.
fn origins(request: &Request<'_>, module: &Body, printed: &str) -> Vec<Vec<u32>> {
    let (scratch, mut origins) = (terrace::context(), vec![Vec::new(); printed.split('\n').count()]);
    // Printed locations would be read in place of the ops' own places. They add lines only above and below the module.
    let mut options = request.printing();
    let plain = std::mem::take(&mut options.debug_info).then(|| ir::print_unverified(&request.ctx, module, options));
    let plain = plain.as_deref().unwrap_or(printed);
    let head = |text: &str| text.lines().take_while(|line| line.starts_with(['#', '!'])).count();
    let shift = head(printed).saturating_sub(head(plain));
    let source = scratch.add_source("", plain);
    let Ok(copy) = ir::parse(&scratch, source, ParseOptions::default().allow_unregistered(true)) else {
        return origins;
    };
    let locations = |module: &Body| {
        let mut all = Vec::new();
        module.walk_deep(&mut |body, op| all.push(body.loc(op)));
        all
    };
    for (origin, place) in locations(module).into_iter().zip(locations(&copy)) {
        let line = place.position(&scratch).and_then(|at| (at.line as usize).checked_sub(1));
        if let Some(lines) = line.and_then(|line| origins.get_mut(line + shift)) {
            add_source_lines(request, origin, lines);
        }
    }
    for lines in &mut origins {
        lines.sort_unstable();
        lines.dedup();
    }
    origins
}

fn add_source_lines(request: &Request<'_>, loc: Loc, lines: &mut Vec<u32>) {
    let (ctx, mut pending) = (&request.ctx, vec![loc]);
    while let Some(loc) = pending.pop() {
        match loc.stored_attr().map(|attr| attr.kind(ctx)) {
            Some(AttrKind::Location(Location::Named { child, .. })) => pending.push(Loc::from_attr(*child)),
            Some(AttrKind::Location(Location::CallSite { callee, caller })) => {
                pending.extend([*callee, *caller].map(Loc::from_attr));
            }
            Some(AttrKind::Location(Location::Fused { parts, .. })) => {
                pending.extend(parts.iter().copied().map(Loc::from_attr));
            }
            _ => {
                lines.extend(loc.position(ctx).filter(|at| at.file == request.name() && at.line > 0).map(|at| at.line))
            }
        }
    }
}
