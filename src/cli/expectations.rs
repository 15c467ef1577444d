//! `--verify-diagnostics`: the comments that say which diagnostics a file must give.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::ir::{Context, Diagnostic, Loc, Result, SourceId, bail};

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$")
        .expect("the expression is well formed")
});

struct Expectation<'a> {
    /// Where it is written.
    loc: Loc,
    level: &'a str,
    /// None for a diagnostic without a position.
    line: Option<i64>,
    text: &'a str,
    /// The text as an expression, if it has `{{...}}` parts that are.
    pattern: Option<Regex>,
    is_met: bool,
}

pub struct Expectations<'a> {
    file: &'a str,
    list: Vec<Expectation<'a>>,
}

fn pattern(loc: Loc, mut text: &str) -> Result<Regex> {
    let mut pattern = String::new();
    while let Some((literal, rest)) = text.split_once("{{") {
        let Some((expression, rest)) = rest.split_once("}}") else { bail!(loc, "a '{{{{' in this text is not closed") };
        pattern += &format!("{}(?:{expression})", regex_lite::escape(literal));
        text = rest;
    }
    Regex::new(&(pattern + &regex_lite::escape(text)))
        .map_err(|error| Diagnostic::error(loc, format!("this is not a regular expression: {error}")))
}

impl<'a> Expectations<'a> {
    /// Those in a part of the source.
    pub fn read(ctx: &'a Context, source: SourceId, part: Range<usize>) -> Result<Self> {
        let first = Loc::at(source, part.start).position(ctx).map_or(1, |at| i64::from(at.line));
        let (mut list, mut offset) = (Vec::<Expectation<'_>>::new(), part.start);
        // `@above` and `@below` pass over lines that hold expectations.
        let (mut plain_above, mut waiting) = (0, Vec::<usize>::new());
        for (number, line) in (first..).zip(ctx.source_text(source)[part].split_inclusive('\n')) {
            let start = offset;
            offset += line.len();
            let Some(found) = line.contains("expected-").then(|| COMMENT.captures(line)).flatten() else {
                plain_above = number;
                waiting.drain(..).for_each(|index| list[index].line = Some(number));
                continue;
            };
            let group = |index| found.get(index).map_or("", |group| group.as_str());
            let loc = Loc::at(source, start + found.get(0).map_or(0, |whole| whole.start()));
            let line = match group(3) {
                "unknown" => None,
                "above" => Some(plain_above),
                "below" => {
                    waiting.push(list.len());
                    Some(0)
                }
                "" => Some(number),
                distance => Some(distance.parse().map_or(0, |distance| number.saturating_add(distance))),
            };
            let pattern = (group(2) == "-re").then(|| pattern(loc, group(4))).transpose()?;
            list.push(Expectation { loc, level: group(1), line, text: group(4), pattern, is_met: false });
        }
        Ok(Self { file: ctx.source_name(source), list })
    }

    /// Marks the expectations that this meets, and says whether there is any.
    fn meet(&mut self, ctx: &Context, level: &str, loc: Loc, message: &str) -> bool {
        let position = loc.position(ctx);
        if position.is_some_and(|at| at.file != self.file) {
            return false;
        }
        let line = position.map(|at| i64::from(at.line));
        let here = self.list.iter_mut().filter(|expected| expected.level == level && expected.line == line);
        here.filter(|it| {
            it.pattern.as_ref().map_or_else(|| message.contains(it.text), |pattern| pattern.is_match(message))
        })
        .map(|expected| expected.is_met = true)
        .count()
            > 0
    }

    /// Fails unless each expectation is met and, with `only_these`, each diagnostic is expected. A note need not be:
    /// Terrace gives notes where MLIR has none.
    pub fn check(mut self, ctx: &Context, diagnostics: &[Diagnostic], only_these: bool) -> Result<()> {
        let mut errors = Vec::new();
        for found in diagnostics.iter().flat_map(Diagnostic::all) {
            let level = found.severity().word();
            if !self.meet(ctx, level, found.loc(), found.message()) && only_these {
                errors.push(Diagnostic::error(found.loc(), format!("unexpected {level}: {}", found.message())));
            }
            found.notes().for_each(|(loc, message)| _ = self.meet(ctx, "note", loc, message));
        }
        errors.extend(self.list.iter().filter(|expected| !expected.is_met).map(|expected| {
            Diagnostic::error(expected.loc, format!("the expected {} did not come: {}", expected.level, expected.text))
        }));
        Diagnostic::join(errors)
    }
}
