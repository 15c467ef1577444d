//! The flags and predicates of arithmetic ops.

use std::cmp::Ordering;

use terrace_ir::ApInt;
use terrace_ir::decl::prelude::*;

flag_set! {
    /// The liberties that may be taken with a float op.
    pub struct FastMath: I32, separator "," {
        NONE = 0 => "none",
        FAST = 127 => "fast",
        REASSOC = 1 => "reassoc",
        NNAN = 2 => "nnan",
        NINF = 4 => "ninf",
        NSZ = 8 => "nsz",
        ARCP = 16 => "arcp",
        CONTRACT = 32 => "contract",
        AFN = 64 => "afn",
    }
}

flag_set! {
    /// The kinds of wrap-around that make an integer op's result poison.
    pub struct Overflow: I32, separator ", " { NONE = 0 => "none", NSW = 1 => "nsw", NUW = 2 => "nuw" }
}

attrs! {
    /// The liberties that may be taken with a float op.
    FastMathAttr = "arith.fastmath" { params: { flags: FastMath }, format: "<$flags>", transparent: true }

    /// The kinds of wrap-around that make an integer op's result poison.
    OverflowAttr = "arith.overflow" { params: { flags: Overflow }, format: "<$flags>", transparent: true }
}

keyword_enum! {
    /// Which float is chosen for a number that lies between two.
    pub enum RoundingMode: I32 {
        ToNearestEven = 0 => "to_nearest_even",
        Downward = 1 => "downward",
        Upward = 2 => "upward",
        TowardZero = 3 => "toward_zero",
        ToNearestAway = 4 => "to_nearest_away",
    }
}

keyword_enum! {
    /// How two integers are compared.
    pub enum CmpIPredicate: I64 {
        Eq = 0 => "eq",
        Ne = 1 => "ne",
        Slt = 2 => "slt",
        Sle = 3 => "sle",
        Sgt = 4 => "sgt",
        Sge = 5 => "sge",
        Ult = 6 => "ult",
        Ule = 7 => "ule",
        Ugt = 8 => "ugt",
        Uge = 9 => "uge",
    }
}

impl CmpIPredicate {
    /// Whether it orders its operands as signed numbers.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// The predicate that holds just when this one does not.
    pub fn inverted(self) -> Self {
        use CmpIPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that says the same of the operands in the other order.
    pub fn swapped(self) -> Self {
        use CmpIPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// Whether it holds for operands in this order.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// What comparing these two constants gives.
    pub fn holds(self, lhs: &ApInt, rhs: &ApInt) -> bool {
        self.accepts(lhs.compare(rhs, self.is_signed()))
    }
}

keyword_enum! {
    /// How two floats are compared. With a NaN, the ordered predicates (`o`) fail and the unordered ones (`u`) hold.
    pub enum CmpFPredicate: I64 {
        False = 0 => "false",
        Oeq = 1 => "oeq",
        Ogt = 2 => "ogt",
        Oge = 3 => "oge",
        Olt = 4 => "olt",
        Ole = 5 => "ole",
        One = 6 => "one",
        Ord = 7 => "ord",
        Ueq = 8 => "ueq",
        Ugt = 9 => "ugt",
        Uge = 10 => "uge",
        Ult = 11 => "ult",
        Ule = 12 => "ule",
        Une = 13 => "une",
        Uno = 14 => "uno",
        True = 15 => "true",
    }
}

impl CmpFPredicate {
    /// Whether it holds for operands in this order; None if either is a NaN.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self as u8 >= Self::Ueq as u8 };
        match self {
            Self::False | Self::Uno => false,
            Self::Oeq | Self::Ueq => order.is_eq(),
            Self::Ogt | Self::Ugt => order.is_gt(),
            Self::Oge | Self::Uge => order.is_ge(),
            Self::Olt | Self::Ult => order.is_lt(),
            Self::Ole | Self::Ule => order.is_le(),
            Self::One | Self::Une => order.is_ne(),
            Self::Ord | Self::True => true,
        }
    }
}

keyword_enum! {
    /// How an atomic update or a reduction combines two values.
    pub enum AtomicRMWKind: I64 {
        AddF = 0 => "addf",
        AddI = 1 => "addi",
        AndI = 2 => "andi",
        Assign = 3 => "assign",
        MaximumF = 4 => "maximumf",
        MaxNumF = 5 => "maxnumf",
        MaxS = 6 => "maxs",
        MaxU = 7 => "maxu",
        MinimumF = 8 => "minimumf",
        MinNumF = 9 => "minnumf",
        MinS = 10 => "mins",
        MinU = 11 => "minu",
        MulF = 12 => "mulf",
        MulI = 13 => "muli",
        OrI = 14 => "ori",
        XOrI = 15 => "xori",
    }
}

impl AtomicRMWKind {
    /// Whether it combines floats. `Assign` takes any value.
    pub fn is_float(self) -> bool {
        matches!(self, Self::AddF | Self::MulF | Self::MaximumF | Self::MinimumF | Self::MaxNumF | Self::MinNumF)
    }
}
