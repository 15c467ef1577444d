//! What the lanes of a warp do together.

use cudarc::driver::sys::CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION;

use crate::instruction::{Action, Instruction};
use crate::memory::{JUNK, from_bytes};
use crate::thread::{Surroundings, Thread};
use crate::{Outcome, matrix};

pub const LANES: usize = 32;

pub enum Collective {
    Meet,
    Vote(Vote),
    Shuffle(Shuffle),
    Matrix(matrix::Operation),
}

#[derive(Clone, Copy)]
pub enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
    Count,
}

impl Vote {
    /// Takes each voter's position and predicate.
    pub fn result(self, voters: &[(usize, u64)]) -> u64 {
        let ayes = voters.iter().filter(|(_, predicate)| predicate & 1 == 1);
        let count = ayes.clone().count();
        match self {
            Self::All => (count == voters.len()).into(),
            Self::Any => (count > 0).into(),
            Self::Uniform => (count == 0 || count == voters.len()).into(),
            Self::Ballot => ayes.map(|(lane, _)| 1 << lane).sum(),
            Self::Count => count as u64,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

impl Shuffle {
    pub fn parse(word: &str) -> Option<Self> {
        let modes = [("up", Self::Up), ("down", Self::Down), ("bfly", Self::Butterfly), ("idx", Self::Index)];
        modes.into_iter().find_map(|(name, mode)| (name == word).then_some(mode))
    }

    /// The lane that `lane` reads, if it is in range.
    fn source(self, lane: i64, offset: i64, bounds: i64) -> Option<usize> {
        let (offset, clamp, segment) = (offset & 31, bounds & 31, bounds >> 8 & 31);
        let limit = lane & segment | clamp & !segment;
        let source = match self {
            Self::Up => lane - offset,
            Self::Down => lane + offset,
            Self::Butterfly => lane ^ offset,
            Self::Index => lane & segment | offset & !segment,
        };
        (if self == Self::Up { source >= limit } else { source <= limit }).then_some(source as usize)
    }
}

/// Carries out one instruction at which all its lanes have arrived. Returns whether there was one.
pub fn advance(warp: &mut [Thread<'_>], around: &mut Surroundings<'_>) -> Outcome<bool> {
    for leader in 0..warp.len() {
        let Some(instruction @ Instruction { action: Action::Warp(collective), operands, .. }) = warp[leader].waits_at
        else {
            continue;
        };
        let is_aligned = matches!(collective, Collective::Matrix(_));
        let mask = if is_aligned { u64::MAX } else { warp[leader].sum(&operands[operands.len() - 1]) };
        let members = (0..warp.len()).filter(|&lane| mask >> lane & 1 == 1 && !warp[lane].has_ended);
        let is_like =
            |other: &&Instruction| std::ptr::eq(*other, instruction) || !is_aligned && other.name == instruction.name;
        let arrived = members.map(|lane| Some((lane, warp[lane].waits_at.filter(is_like)?)));
        let Some(arrived) = arrived.collect::<Option<Vec<_>>>() else { continue };
        if mask >> leader & 1 == 0 || is_aligned && arrived.len() != LANES {
            return Err(CUDA_ERROR_ILLEGAL_INSTRUCTION);
        }
        let inputs = |warp: &[Thread<'_>]| -> Vec<_> {
            arrived.iter().map(|&(lane, at)| (lane, warp[lane].sum(&at.operands[1]))).collect()
        };
        match collective {
            Collective::Meet => {}
            Collective::Vote(vote) => {
                let result = vote.result(&inputs(warp));
                arrived.iter().for_each(|&(lane, at)| warp[lane].set(&at.operands[0], [result]));
            }
            Collective::Shuffle(mode) => {
                let mut values = [from_bytes(&[JUNK; 4]); LANES];
                inputs(warp).into_iter().for_each(|(lane, value)| values[lane] = value);
                for &(lane, at) in &arrived {
                    let [offset, bounds] = [2, 3].map(|index| warp[lane].sum(&at.operands[index]) as i64);
                    let source = mode.source(lane as i64, offset, bounds);
                    warp[lane].set(&at.operands[0], [values[source.unwrap_or(lane)], source.is_some().into()]);
                }
            }
            Collective::Matrix(operation) => operation.run(operands, warp, around)?,
        }
        arrived.iter().for_each(|&(lane, _)| warp[lane].waits_at = None);
        return Ok(true);
    }
    Ok(false)
}
