//! Finding the programs of a batch that fail on some route, and making them small.

use std::slice;

use super::program::{self, Program, SEPARATOR};
use super::routes::{Route, Setup, Tools};

/// What a program printed, or why it did not run.
pub type Outcome = Result<String, String>;

/// Runs the programs as one module. If that fails, it is halved until the programs at fault are alone.
pub fn outcomes(tools: &Tools, setup: &Setup, programs: &[Program]) -> Vec<Outcome> {
    let error = match tools.run(setup, &program::module(programs)) {
        Ok(output) if output.matches(SEPARATOR).count() == programs.len() => {
            return output.split(SEPARATOR).skip(1).map(|text| Ok(text.trim().to_owned())).collect();
        }
        Ok(_) => "the programs did not all run".to_owned(),
        Err(error) => format!("{error:#}"),
    };
    if programs.len() == 1 {
        return vec![Err(error)];
    }
    let mut all: Vec<_> =
        programs.chunks(programs.len().div_ceil(2)).flat_map(|half| outcomes(tools, setup, half)).collect();
    if all.iter().all(Result::is_ok) {
        all[0] = Err(format!("only with the next {} programs: {error}", programs.len() - 1));
    }
    all
}

pub struct Failure {
    pub program: Program,
    pub setup: Setup,
    pub reason: String,
}

const DIFFERENCE: &str = "a different output";

/// Why the outcome is wrong, if it is.
pub fn fault(expected: &str, outcome: &Outcome) -> Option<String> {
    let output = match outcome {
        Ok(output) if output == expected => return None,
        Ok(output) => output,
        Err(error) => return Some(error.clone()),
    };
    let line = expected.lines().zip(output.lines()).take_while(|(a, b)| a == b).count();
    let [expected, output] = [expected, output].map(|text| text.lines().nth(line).unwrap_or("nothing"));
    Some(format!("{DIFFERENCE}: line {} is {output}, and at -O0 {expected}", line + 1))
}

impl Failure {
    /// Leaves out parts of the program, and passes, for as long as it fails in the same way.
    pub fn shrink(&mut self, tools: &Tools) {
        loop {
            let size = (self.program.omitted.len(), self.setup.passes.len());
            for part in self.program.parts() {
                let mut smaller = self.program.clone();
                if smaller.parts().contains(&part) {
                    smaller.omitted.insert(part);
                    self.adopt_if_failing(tools, smaller, self.setup.clone());
                }
            }
            for pass in (0..self.setup.passes.len()).rev() {
                let mut shorter = self.setup.clone();
                shorter.passes.remove(pass);
                self.adopt_if_failing(tools, self.program.clone(), shorter);
            }
            if size == (self.program.omitted.len(), self.setup.passes.len()) {
                return;
            }
        }
    }

    fn adopt_if_failing(&mut self, tools: &Tools, program: Program, setup: Setup) {
        let run = |setup| outcomes(tools, setup, slice::from_ref(&program)).remove(0);
        let reason = match run(&setup) {
            Err(error) => Some(error),
            _ if setup.route == Route::Plain || !self.reason.starts_with(DIFFERENCE) => None,
            outcome => run(&Setup::PLAIN).ok().and_then(|expected| fault(&expected, &outcome)),
        };
        if let Some(reason) = reason.filter(|reason| kind(reason) == kind(&self.reason)) {
            *self = Self { program, setup, reason };
        }
    }
}

/// The start of a reason, without the numbers that shrinking changes.
fn kind(reason: &str) -> String {
    if reason.starts_with(DIFFERENCE) {
        return DIFFERENCE.into();
    }
    reason.chars().take_while(|&c| c != '\n').filter(char::is_ascii_alphabetic).take(60).collect()
}
