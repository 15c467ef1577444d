//! One call's text and options, and the stages that the methods share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value as Json;
use terrace::ir::{Body, Context, Diagnostic, Loc, ParseOptions, PrintOptions, Result, bail};
use terrace::older::{self, Syntax};
use terrace::passes::{Message, Observer, Pipeline, Registry};
use terrace::wasm;

use crate::diagnostics::Lines;

pub struct Request<'a> {
    pub ctx: Context,
    pub registry: Registry,
    pub text: &'a str,
    options: Json,
    /// What the passes have said.
    messages: Mutex<Vec<Message>>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Request<'a> {
    pub fn new(text: &'a str, options: Json) -> Self {
        let mut ctx = terrace::context();
        ctx.set_threading(false);
        Self { ctx, registry: Registry::new(), text, options, messages: Mutex::default() }
    }

    pub fn name(&self) -> &str {
        self.options["name"].as_str().unwrap_or("input.mlir")
    }

    pub fn is_set(&self, option: &str) -> bool {
        self.options[option] == true
    }

    fn settings(&self) -> Result<terrace::Settings> {
        let mut settings = match (&self.options["level"], self.options["level"].as_u64()) {
            (Json::Null, _) => terrace::Settings::default(),
            (_, Some(level @ 0..=3)) => terrace::Settings::from(level as u8),
            (level, _) => bail!(Loc::UNKNOWN, "the level must be 0, 1, 2 or 3, but is {level}"),
        };
        (settings.strict_fp, settings.checked) = (self.is_set("strictFp"), self.is_set("checked"));
        Ok(settings)
    }

    pub fn printing(&self) -> PrintOptions {
        let mut options = PrintOptions::default().generic(self.is_set("generic"));
        options.debug_info = self.is_set("debugInfo");
        options
    }

    pub fn building(&self) -> Result<wasm::Options> {
        let mut options = wasm::Options::default();
        (options.settings, options.entry) = (self.settings()?, self.options["entry"].as_str().map(String::from));
        Ok(options)
    }

    pub fn pipeline(&self) -> Result<Pipeline> {
        Ok(Pipeline::parse(&self.registry, self.options["pipeline"].as_str().unwrap_or(""))?)
    }

    pub fn lowering(&self, module: &Body) -> Result<Pipeline> {
        Ok(Pipeline::lowering(&self.ctx, &self.registry, module, self.settings()?)?)
    }

    /// The verified module.
    pub fn parse(&self) -> Result<Body> {
        let source = self.ctx.add_source(self.name(), self.text);
        let mut options = ParseOptions::default().allow_unregistered(self.is_set("allowUnregistered"));
        options.keep_names = self.is_set("keepNames");
        let syntax = if self.is_set("upgrade") { Syntax::Older } else { Syntax::Today };
        older::read(&self.ctx, source, 0..self.ctx.source_text(source).len(), options, syntax)
    }

    /// The module after the caller's own passes.
    pub fn transformed(&self) -> Result<Body> {
        let (pipeline, mut module) = (self.pipeline()?, self.parse()?);
        pipeline.run_observed(&self.ctx, &mut module, self).map(|()| module)
    }

    /// The same, and lowered if the options say so.
    pub fn optimized(&self) -> Result<Body> {
        let mut module = self.transformed()?;
        if self.is_set("lower") {
            self.lower(&mut module)?;
        }
        Ok(module)
    }

    pub fn lower(&self, module: &mut Body) -> Result<()> {
        self.lowering(module)?.run_observed(&self.ctx, module, self)?;
        self.finish_lowering(module)
    }

    pub fn finish_lowering(&self, module: &mut Body) -> Result<()> {
        terrace::finish_lowering(&self.ctx, &self.registry, module, self.settings()?)
    }

    /// An object for each of these diagnostics, and for each that is joined to one.
    pub fn describe<'d>(&self, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> Vec<Json> {
        let lines = self.lines();
        diagnostics.into_iter().flat_map(Diagnostic::all).map(|one| lines.describe(one)).collect()
    }

    pub fn described_messages(&self) -> Vec<Json> {
        let lines = self.lines();
        let describe = |message: &Message| match message {
            Message::Diagnostic(diagnostic) => Some(lines.describe(diagnostic)),
            Message::Text(text) => Some(text.as_str().into()),
            _ => None,
        };
        lock(&self.messages).iter().filter_map(describe).collect()
    }

    fn lines(&self) -> Lines<'_> {
        Lines::new(&self.ctx, self.name(), self.text)
    }
}

impl Observer for Request<'_> {
    fn message(&self, _: &Context, message: Message) {
        lock(&self.messages).push(message);
    }
}
