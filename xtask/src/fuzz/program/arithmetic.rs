//! The `arith`, `math` and `index` dialects, with guards around what is undefined or may vary.

use std::cmp::Ordering;

use super::Generator;
use super::types::{BOOL, Element, Kind, Type};

const TOTAL_ON_INTEGERS: [&str; 12] =
    ["addi", "addi", "subi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"];
const TOTAL_ON_FLOATS: [&str; 8] = ["addf", "addf", "subf", "mulf", "mulf", "divf", "minimumf", "maximumf"];
const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"];

impl Generator<'_> {
    pub(super) fn arithmetic(&mut self, ty: &Type) -> Option<String> {
        if ty.element == BOOL && self.chance(70) {
            return Some(self.comparison(ty));
        }
        match self.rng.u32(..20) {
            0..6 => {
                let (a, b) = (self.value(ty), self.value(ty));
                Some(self.combined(&a, &b, ty))
            }
            6..10 => self.conversion(ty),
            10 | 11 => {
                let condition = if ty.kind == Kind::Vector && self.chance(30) { BOOL.scalar() } else { ty.of(BOOL) };
                let (c, a, b) = (self.value(&condition), self.value(ty), self.value(ty));
                Some(self.select(&c, &condition, &a, &b, ty))
            }
            _ if ty.element.is_float() => self.float_function(ty),
            12..15 => self.division(ty),
            15 | 16 => Some(self.shift(ty)),
            _ => self.integer_function(ty),
        }
    }

    /// A random op that is defined for all operands.
    pub(super) fn combined(&mut self, a: &str, b: &str, ty: &Type) -> String {
        let name = self.one_of(if ty.element.is_float() { &TOTAL_ON_FLOATS[..] } else { &TOTAL_ON_INTEGERS });
        self.binary(name, a, b, ty)
    }

    /// An op of `arith`, or now and then its twin in `index`.
    fn binary(&mut self, name: &str, a: &str, b: &str, ty: &Type) -> String {
        // MLIR gets these two wrong at the limits, and `index.sub` under a comparison.
        let is_avoided = self.program.suits_mlir() && ["ceildivsi", "floordivsi", "subi"].contains(&name);
        if *ty == Element::Index.scalar() && self.chance(50) && !is_avoided {
            return self.op(format!("index.{} {a}, {b}", &name[..name.len() - 1]));
        }
        self.op(format!("arith.{name} {a}, {b} : {ty}"))
    }

    fn select(&mut self, condition: &str, condition_type: &Type, a: &str, b: &str, ty: &Type) -> String {
        let types = if condition_type.rank() == 0 { ty.to_string() } else { format!("{condition_type}, {ty}") };
        self.op(format!("arith.select {condition}, {a}, {b} : {types}"))
    }

    fn comparison(&mut self, result: &Type) -> String {
        let ty = result.of(self.element());
        let (a, b) = (self.value(&ty), self.value(&ty));
        if !ty.element.is_float() {
            let predicate = self.one_of(&INTEGER_PREDICATES);
            if ty == Element::Index.scalar() && self.chance(50) {
                return self.op(format!("index.cmp {predicate}({a}, {b})"));
            }
            return self.op(format!("arith.cmpi {predicate}, {a}, {b} : {ty}"));
        }
        let classes = &["isnan", "isfinite", "isinf", "isnormal"][..if self.program.suits_mlir() { 2 } else { 4 }];
        let (class, predicate) = (self.one_of(classes), self.one_of(&FLOAT_PREDICATES));
        let classifies = self.chance(15) && self.may_have_shape(&ty);
        self.op(if classifies {
            format!("math.{class} {a} : {ty}")
        } else {
            format!("arith.cmpf {predicate}, {a}, {b} : {ty}")
        })
    }

    fn equals(&mut self, value: &str, literal: &str, ty: &Type) -> String {
        let constant = self.constant(literal, ty);
        self.op(format!("arith.cmpi eq, {value}, {constant} : {ty}"))
    }

    fn division(&mut self, ty: &Type) -> Option<String> {
        (ty.element != BOOL).then_some(())?;
        let name = self.one_of(&["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]);
        // MLIR's expansion adds 2^64 - 1 where it means -1.
        (name != "floordivsi" || ty.element.bits() <= 64 || !self.program.suits_mlir()).then_some(())?;
        let (a, edge, flags) = (self.value(ty), self.chance(50), ty.of(BOOL));
        let literal = ty.element.literal(&mut self.rng, edge);
        let b = if self.chance(50) && literal != "0" && literal != "-1" {
            self.constant(literal, ty)
        } else {
            let b = self.value(ty);
            let mut undefined = self.equals(&b, "0", ty);
            if name.ends_with("si") {
                let (least, negates) = (self.equals(&a, &ty.element.minimum(), ty), self.equals(&b, "-1", ty));
                let overflows = self.binary("andi", &least, &negates, &flags);
                undefined = self.binary("ori", &undefined, &overflows, &flags);
            }
            let one = self.constant(1, ty);
            self.select(&undefined, &flags, &one, &b, ty)
        };
        Some(self.binary(name, &a, &b, ty))
    }

    fn shift(&mut self, ty: &Type) -> String {
        let (name, a, bits) = (self.one_of(&["shli", "shrsi", "shrui"]), self.value(ty), ty.element.bits());
        let amount = if bits < 3 || self.chance(50) {
            let any = self.rng.u32(..bits);
            let amount = self.one_of(&[any, any, bits - 1]);
            self.constant(amount, ty)
        } else {
            let (any, bits) = (self.value(ty), self.constant(bits, ty));
            self.binary("remui", &any, &bits, ty)
        };
        self.binary(name, &a, &amount, ty)
    }

    /// MLIR lowers some ops only on scalars and on vectors of one dimension.
    fn may_have_shape(&self, ty: &Type) -> bool {
        !self.program.suits_mlir() || (ty.kind != Kind::Tensor && ty.rank() <= 1)
    }

    fn integer_function(&mut self, ty: &Type) -> Option<String> {
        let Element::Int(bits) = ty.element else { return None };
        match self.rng.u32(..7) {
            0..3 if self.may_have_shape(ty) => {
                let (name, a) = (self.one_of(&["absi", "ctlz", "cttz", "ctpop"]), self.value(ty));
                Some(self.op(format!("math.{name} {a} : {ty}")))
            }
            3 if self.may_have_shape(ty) => {
                let (name, a, b) = (self.one_of(&["mulsi", "mului"]), self.value(ty), self.value(ty));
                let halves = self.op_with_results(2, format!("arith.{name}_extended {a}, {b} : {ty}"));
                self.offer(&halves[0], ty);
                Some(halves[1].clone())
            }
            4 if self.may_have_shape(ty) => {
                let (a, b, flags) = (self.value(ty), self.value(ty), ty.of(BOOL));
                let results = self.op_with_results(2, format!("arith.addui_extended {a}, {b} : {ty}, {flags}"));
                let carry = self.resized(&results[1], &flags, ty.element, false);
                Some(self.combined(&results[0], &carry, ty))
            }
            5 if bits > 4 && ty.kind == Kind::Scalar => {
                let (a, any, seven) = (self.value(ty), self.value(ty), self.constant(7, ty));
                let exponent = self.binary("andi", &any, &seven, ty);
                Some(self.op(format!("math.ipowi {a}, {exponent} : {ty}")))
            }
            // Operands of half the width cannot overflow, so the op may promise that.
            6 if bits >= 4 => {
                let (narrow, signed) = (ty.of(Element::Int(bits / 2)), self.chance(50));
                let [a, b] = [(); 2].map(|()| {
                    let value = self.value(&narrow);
                    self.resized(&value, &narrow, ty.element, signed)
                });
                let name = self.one_of(&["addi", "muli", if signed { "subi" } else { "addi" }]);
                Some(self.op(format!("arith.{name} {a}, {b} overflow<{}> : {ty}", if signed { "nsw" } else { "nuw" })))
            }
            _ => None,
        }
    }

    /// Only those whose result is exact or correctly rounded.
    fn float_function(&mut self, ty: &Type) -> Option<String> {
        let a = self.value(ty);
        Some(match self.rng.u32(..12) {
            0 | 1 => self.op(format!("arith.negf {a} : {ty}")),
            2 => {
                let sign = self.value(ty);
                let sign = self.without_nan(&sign, ty);
                self.op(format!("math.copysign {a}, {sign} : {ty}"))
            }
            3 if ty.element.bits() > 16 => {
                let (b, c) = (self.value(ty), self.value(ty));
                let dialect = if ty.kind == Kind::Vector && self.chance(50) { "vector" } else { "math" };
                self.op(format!("{dialect}.fma {a}, {b}, {c} : {ty}"))
            }
            4 => {
                let (name, b) = (self.one_of(&["minnumf", "maxnumf"]), self.value(ty));
                let result = self.binary(name, &a, &b, ty);
                self.without_negative_zero(&result, ty)
            }
            5 => {
                let b = self.value(ty);
                self.binary("remf", &a, &b, ty)
            }
            _ => {
                let name = self.one_of(&["absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"]);
                self.op(format!("math.{name} {a} : {ty}"))
            }
        })
    }

    /// The sign and the payload of a NaN may vary, so no op may look at them.
    fn without_nan(&mut self, value: &str, ty: &Type) -> String {
        let (is_nan, other) = (self.op(format!("arith.cmpf uno, {value}, {value} : {ty}")), self.constant("1.5", ty));
        self.select(&is_nan, &ty.of(BOOL), &other, value, ty)
    }

    pub(super) fn without_negative_zero(&mut self, value: &str, ty: &Type) -> String {
        let zero = self.constant("0.0", ty);
        self.binary("addf", value, &zero, ty)
    }

    /// An integer at another width.
    pub(super) fn resized(&mut self, value: &str, from: &Type, to: Element, signed: bool) -> String {
        let name = match to.bits().cmp(&from.element.bits()) {
            Ordering::Equal => return value.to_owned(),
            Ordering::Less => "trunci",
            Ordering::Greater if signed => "extsi",
            Ordering::Greater => "extui",
        };
        self.op(format!("arith.{name} {value} : {from} to {}", from.of(to)))
    }

    fn conversion(&mut self, to: &Type) -> Option<String> {
        let source =
            if self.chance(70) { self.element() } else { Element::random(&mut self.rng, self.program.suits_mlir()) };
        let (from, signed) = (to.of(source), self.chance(50));
        let name = match (source, to.element) {
            (Element::Int(a), Element::Int(b)) if a != b => {
                let value = self.value(&from);
                return Some(self.resized(&value, &from, to.element, signed));
            }
            (Element::Int(_), Element::Index) | (Element::Index, Element::Int(_)) => {
                let in_index = to.kind == Kind::Scalar && self.chance(30);
                [["arith.index_castui", "arith.index_cast"], ["index.castu", "index.casts"]][usize::from(in_index)]
                    [usize::from(signed)]
            }
            (Element::Index, _) | (_, Element::Index) | (Element::Int(_), Element::Int(_)) => return None,
            (Element::Int(bits), _) if bits == to.element.bits() && self.chance(40) => {
                let value = self.value(&from);
                let value = self.op(format!("arith.bitcast {value} : {from} to {to}"));
                return Some(self.without_nan(&value, to));
            }
            (Element::Int(_), _) => ["arith.uitofp", "arith.sitofp"][usize::from(signed)],
            (_, Element::Int(_)) => return Some(self.float_to_integer(&from, to, signed)),
            _ if source.bits() < to.element.bits() => "arith.extf",
            _ if source.bits() > to.element.bits() => "arith.truncf",
            _ => return None,
        };
        let value = self.value(&from);
        Some(self.op(format!("{name} {value} : {from} to {to}")))
    }

    fn float_to_integer(&mut self, from: &Type, to: &Type, signed: bool) -> String {
        let value = self.value(from);
        if from.element.bits() == to.element.bits() && self.chance(40) {
            let value = self.without_nan(&value, from);
            return self.op(format!("arith.bitcast {value} : {from} to {to}"));
        }
        let places = (to.element.bits() - u32::from(signed)).min(if from.element == Element::F16 { 15 } else { 127 });
        let (size, limit) =
            (self.op(format!("math.absf {value} : {from}")), self.constant(format!("{}.0", 1u128 << places), from));
        let (fits, other) = (self.op(format!("arith.cmpf olt, {size}, {limit} : {from}")), self.constant("0.0", from));
        let value = self.select(&fits, &from.of(BOOL), if signed { &value } else { &size }, &other, from);
        self.op(format!("arith.{} {value} : {from} to {to}", if signed { "fptosi" } else { "fptoui" }))
    }
}
