//! The text of a pipeline: `builtin.module(func.func(cse, canonicalize{max-iterations=2}), ...)`.

use super::{Pipeline, PipelineError, Registry};

const MAX_DEPTH: usize = 64;

/// Splits at the separators that are in no brackets and no quotes.
pub(super) fn split_outside_brackets(text: &str, is_separator: fn(char) -> bool) -> Result<Vec<&str>, PipelineError> {
    let (mut parts, mut closers, mut start) = (Vec::new(), Vec::new(), 0);
    for (at, letter) in text.char_indices() {
        match letter {
            _ if closers.last() == Some(&letter) => drop(closers.pop()),
            _ if matches!(closers.last(), Some('"' | '\'')) => {}
            '(' => closers.push(')'),
            '{' => closers.push('}'),
            '"' | '\'' => closers.push(letter),
            ')' | '}' => return Err(PipelineError(format!("the '{letter}' after '{}' closes nothing", &text[..at]))),
            _ if closers.is_empty() && is_separator(letter) => {
                parts.push(text[start..at].trim());
                start = at + letter.len_utf8();
            }
            _ => {}
        }
        if closers.len() > MAX_DEPTH {
            return Err(PipelineError(format!(
                "the pipeline is nested more deeply than the limit of {MAX_DEPTH} levels"
            )));
        }
    }
    if let Some(closer) = closers.last() {
        return Err(PipelineError(format!("'{text}' lacks a closing {closer}")));
    }
    parts.push(text[start..].trim());
    Ok(parts)
}

/// The op's name and the passes of `name(passes)`.
fn split_nested(item: &str) -> Option<(&str, &str)> {
    let (name, rest) = item.split_once('(').filter(|(name, _)| !name.contains('{'))?;
    Some((name.trim(), rest.strip_suffix(')')?))
}

impl Pipeline {
    /// Reads a pipeline as `--pass-pipeline` takes it. The `builtin.module(...)` around it may be left out.
    pub fn parse(registry: &Registry, text: &str) -> Result<Self, PipelineError> {
        let passes = match split_outside_brackets(text, |letter| letter == ',')?[..] {
            [only] => split_nested(only).filter(|(anchor, _)| matches!(*anchor, "builtin.module" | "any")),
            _ => None,
        };
        let mut pipeline = Self::new();
        pipeline.add_text(registry, passes.map_or(text, |(_, passes)| passes))?;
        Ok(pipeline)
    }

    /// Appends passes and nested pipelines, written with commas between them.
    pub fn add_text(&mut self, registry: &Registry, text: &str) -> Result<(), PipelineError> {
        for item in split_outside_brackets(text, |letter| letter == ',')?.into_iter().filter(|item| !item.is_empty()) {
            if let Some((anchor, passes)) = split_nested(item) {
                let mut nested = Self::new();
                nested.add_text(registry, passes)?;
                self.add_nested(anchor, nested);
            } else {
                let (name, options) = item.split_at(item.find('{').unwrap_or(item.len()));
                self.add(registry, name.trim(), options)?;
            }
        }
        Ok(())
    }
}
