//! What each instruction does, worked out once from its name.

use crate::arithmetic::{self, Formula};
use crate::matrix;
use crate::memory::Space;
use crate::types::Type;
use crate::warp::{Collective, Shuffle, Vote};

#[rustfmt::skip]
pub const SPECIAL_REGISTERS: [&str; 18] = [
    "%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z",
    "%nctaid.x", "%nctaid.y", "%nctaid.z", "%cluster_nctaid.x", "%cluster_nctaid.y", "%cluster_nctaid.z",
    "%laneid", "%warpid", "%dynamic_smem_size",
];

#[derive(Clone, Copy)]
pub enum Operand {
    Register(usize),
    /// The opposite of a predicate register.
    Not(usize),
    Constant(u64),
    /// The address of a parameter or a local variable.
    Frame(usize),
    /// A position in [`SPECIAL_REGISTERS`].
    Special(usize),
    Clock,
}

pub struct Instruction {
    pub guard: Operand,
    pub name: String,
    pub action: Action,
    /// Each is a list: the registers of a vector, the terms of an address, or the arguments of a call.
    pub operands: Vec<Vec<Operand>>,
}

pub enum Action {
    Compute(Formula),
    /// An addition or a subtraction that takes the carry flag, gives it, or both.
    Carry {
        ty: Type,
        subtracts: bool,
        takes: bool,
        gives: bool,
    },
    /// A comparison of both halves of a register, which sets two predicates.
    ComparePair(Formula),
    /// A `mov` of so many bits, which may join or split registers.
    Move(u32),
    Load(Space, Type),
    Store(Space, Type),
    /// The formula takes the old value and then the operands.
    Atomic(Space, Type, Formula),
    StartCopy,
    CommitCopies,
    AwaitCopies,
    Branch,
    /// Goes to one of the labels that a `.branchtargets` lists.
    Switch,
    Call,
    Return,
    Exit,
    Trap,
    /// A list of labels, or a fence, which has nothing to order since one thread runs at a time.
    Nothing,
    Warp(Collective),
    Barrier(Option<Vote>),
}

/// The parts of an instruction's name that have not been understood yet.
pub struct Modifiers<'a>(Vec<&'a str>);

impl<'a> Modifiers<'a> {
    /// Takes the first that `parse` accepts.
    pub fn take<T>(&mut self, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, found) = self.0.iter().enumerate().find_map(|(index, word)| Some((index, parse(word)?)))?;
        self.0.remove(index);
        Some(found)
    }

    pub fn one_of(&mut self, choices: &[&str]) -> Option<&'a str> {
        self.take(|word| choices.contains(&word).then_some(word))
    }

    pub fn has(&mut self, word: &str) -> bool {
        self.one_of(&[word]).is_some()
    }

    pub fn ignore(&mut self, words: &[&str]) {
        self.0.retain(|word| !words.contains(word));
    }

    pub fn ty(&mut self) -> Option<Type> {
        self.take(Type::parse)
    }

    pub fn space(&mut self) -> Space {
        match self.one_of(&["global", "const", "shared", "local", "param"]) {
            None => Space::Generic,
            Some("global" | "const") => Space::Global,
            Some("shared") => Space::Shared,
            Some(_) => Space::Local,
        }
    }

    fn vote(&mut self) -> Option<Vote> {
        self.take(|word| match word {
            "all" | "and" => Some(Vote::All),
            "any" | "or" => Some(Vote::Any),
            "uni" => Some(Vote::Uniform),
            "ballot" => Some(Vote::Ballot),
            "popc" => Some(Vote::Count),
            _ => None,
        })
    }
}

const ORDERINGS: &[&str] = &["volatile", "relaxed", "acquire", "release", "acq_rel", "sc", "cta", "gpu", "gl", "sys"];

impl Instruction {
    pub fn decode(guard: Operand, name: &str, operands: Vec<Vec<Operand>>) -> Option<Self> {
        let mut words = name.split('.');
        let (opcode, mut modifiers) = (words.next()?, Modifiers(words.collect()));
        let action = action(opcode, &mut modifiers)?;
        modifiers.0.is_empty().then(|| Self { guard, name: name.into(), action, operands })
    }
}

fn action(opcode: &str, modifiers: &mut Modifiers<'_>) -> Option<Action> {
    if matches!(opcode, "ld" | "st" | "atom" | "fence" | "membar") {
        modifiers.ignore(ORDERINGS);
        modifiers.ignore(&["nc", "noftz", "v2", "v4"]);
    }
    if matches!(opcode, "bra" | "call") {
        modifiers.ignore(&["uni"]);
    }
    modifiers.ignore(&["sync", "aligned"]);
    let gives = modifiers.has("cc");
    Some(match opcode {
        "add" | "sub" | "addc" | "subc" if gives || opcode.ends_with('c') => Action::Carry {
            ty: modifiers.ty()?,
            subtracts: opcode.starts_with('s'),
            takes: opcode.ends_with('c'),
            gives,
        },
        _ if gives => return None,
        "mov" => Action::Move(modifiers.ty()?.bits),
        "ld" => Action::Load(modifiers.space(), modifiers.ty()?),
        "st" => Action::Store(modifiers.space(), modifiers.ty()?),
        "atom" => {
            let ty = modifiers.ty()?;
            Action::Atomic(modifiers.space(), ty, arithmetic::atomic(ty, modifiers)?)
        }
        "cp" if modifiers.has("async") => match modifiers.one_of(&["ca", "cg", "commit_group", "wait_group"])? {
            "commit_group" => Action::CommitCopies,
            "wait_group" => Action::AwaitCopies,
            _ => (modifiers.has("shared") && modifiers.has("global")).then_some(Action::StartCopy)?,
        },
        "bra" => Action::Branch,
        "call" => Action::Call,
        "ret" => Action::Return,
        "exit" => Action::Exit,
        "trap" => Action::Trap,
        "fence" | "membar" => Action::Nothing,
        "" if modifiers.has("branchtargets") => Action::Nothing,
        "brx" if modifiers.has("idx") => Action::Switch,
        "bar" | "barrier" if modifiers.has("warp") => Action::Warp(Collective::Meet),
        "bar" | "barrier" if modifiers.has("red") => Action::Barrier(Some(modifiers.ty().and(modifiers.vote())?)),
        "bar" | "barrier" => Action::Barrier(None),
        "vote" => Action::Warp(Collective::Vote(modifiers.ty().and(modifiers.vote())?)),
        "shfl" if modifiers.has("b32") => Action::Warp(Collective::Shuffle(modifiers.take(Shuffle::parse)?)),
        "ldmatrix" | "mma" | "wmma" => Action::Warp(Collective::Matrix(matrix::Operation::decode(opcode, modifiers)?)),
        "setp" if modifiers.0.iter().any(|word| word.ends_with("x2")) => {
            Action::ComparePair(arithmetic::formula(opcode, modifiers)?)
        }
        _ => Action::Compute(arithmetic::formula(opcode, modifiers)?),
    })
}
