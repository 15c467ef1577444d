//! The options of a pass: `name=value` pairs with spaces between them.

use std::fmt;

use terrace_ir::closest_match;

use super::pipeline_text::split_outside_brackets;
use super::{PassDef, PipelineError, mlir_names};

/// What an option's value may be, with its default.
#[derive(Clone, Copy, Debug)]
pub enum OptionKind {
    /// `true`, `false`, `1` or `0`. The name alone means true.
    Bool(bool),
    /// A decimal integer.
    Int(i64),
    /// One of these words; the first is the default.
    Choice(&'static [&'static str]),
    /// Any text; lists have commas between their items.
    Text(&'static str),
}

/// An option of a pass, written `name=value`.
#[derive(Clone, Copy, Debug)]
pub struct OptionDef {
    /// What stands before the `=`.
    pub name: &'static str,
    /// Its values and its default.
    pub kind: OptionKind,
    /// One line for `--help` and the reference.
    pub doc: &'static str,
}

impl OptionDef {
    /// An option for [`PassDef::options`].
    pub const fn new(name: &'static str, kind: OptionKind, doc: &'static str) -> Self {
        Self { name, kind, doc }
    }

    /// The default, as it would be written.
    pub fn default_text(&self) -> String {
        match self.kind {
            OptionKind::Bool(default) => default.to_string(),
            OptionKind::Int(default) => default.to_string(),
            OptionKind::Choice(words) => words[0].to_owned(),
            OptionKind::Text(default) => default.to_owned(),
        }
    }

    /// The value in its one spelling, or what it should have been.
    fn normalize(&self, value: Option<&str>) -> Result<String, String> {
        match (self.kind, value) {
            (OptionKind::Bool(_), None | Some("true" | "True" | "TRUE" | "1")) => Ok("true".into()),
            (OptionKind::Bool(_), Some("false" | "False" | "FALSE" | "0")) => Ok("false".into()),
            (OptionKind::Bool(_), _) => Err("true or false".into()),
            (OptionKind::Int(_), _) => value
                .and_then(|text| text.parse::<i64>().ok())
                .map(|number| number.to_string())
                .ok_or("an integer".into()),
            (OptionKind::Choice(words), Some(word)) if words.contains(&word) => Ok(word.into()),
            (OptionKind::Choice(words), _) => Err(format!("one of: {}", words.join(", "))),
            (OptionKind::Text(_), _) => Ok(value.unwrap_or("").into()),
        }
    }
}

/// The checked options of one pass. The getters panic on a name that the pass does not declare with that kind.
#[derive(Clone)]
pub struct Options {
    values: Vec<(&'static OptionDef, String)>,
}

fn unquote(text: &str) -> &str {
    let inside = |(open, close): (char, char)| text.strip_prefix(open)?.strip_suffix(close);
    [('"', '"'), ('\'', '\''), ('{', '}')].into_iter().find_map(inside).unwrap_or(text)
}

impl Options {
    pub(super) fn parse(pass: &PassDef, text: &str) -> Result<Self, PipelineError> {
        let mut values: Vec<_> = pass.options.iter().map(|def| (def, def.default_text())).collect();
        for item in split_outside_brackets(unquote(text.trim()), char::is_whitespace)?
            .into_iter()
            .filter(|item| !item.is_empty())
        {
            let (name, value) = item.split_once('=').map_or((item, None), |(name, value)| (name, Some(unquote(value))));
            let Some((def, slot)) = values.iter_mut().find(|(def, _)| def.name == name) else {
                if mlir_names::has_option(pass.name, name) {
                    let message =
                        format!("Terrace does not support MLIR's option '{name}' of the pass '{}'", pass.name);
                    return Err(PipelineError(message));
                }
                let names: Vec<_> = pass.options.iter().map(|def| def.name).collect();
                let hint = match closest_match(name, names.iter().copied()) {
                    Some(right) => format!("did you mean '{right}'?"),
                    None if names.is_empty() => "it takes none".into(),
                    None => format!("it takes {}", names.join(", ")),
                };
                return Err(PipelineError(format!("the pass '{}' has no option '{name}'; {hint}", pass.name)));
            };
            let invalid = |wanted| PipelineError(format!("the option '{name}' of '{}' must be {wanted}", pass.name));
            *slot = def.normalize(value).map_err(invalid)?;
        }
        Ok(Self { values })
    }

    /// Whether the pass declares this option, for code that several passes share.
    pub fn has(&self, name: &str) -> bool {
        self.values.iter().any(|(def, _)| def.name == name)
    }

    /// The value of a `Text` or `Choice` option.
    pub fn text(&self, name: &str) -> &str {
        let found = self.values.iter().find(|(def, _)| def.name == name);
        &found.unwrap_or_else(|| panic!("the pass declares no option '{name}'")).1
    }

    /// The value of a `Bool` option. It panics if the pass declares no such option.
    pub fn bool(&self, name: &str) -> bool {
        self.text(name).parse().expect("the option is declared as a boolean")
    }

    /// The value of an `Int` option. It panics if the pass declares no such option.
    pub fn int(&self, name: &str) -> i64 {
        self.text(name).parse().expect("the option is declared as an integer")
    }

    /// The items of a `Text` option.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.text(name).split(',').map(str::trim).filter(|item| !item.is_empty())
    }
}

/// `{name=value ...}` for the options that are not at their defaults, or nothing.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |(def, value): &(&OptionDef, String)| match value.contains(char::is_whitespace) {
            true => format!("{}={{{value}}}", def.name),
            false => format!("{}={value}", def.name),
        };
        let changed: Vec<_> =
            self.values.iter().filter(|(def, value)| def.default_text() != *value).map(show).collect();
        if changed.is_empty() { Ok(()) } else { write!(f, "{{{}}}", changed.join(" ")) }
    }
}
