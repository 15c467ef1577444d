//! Intrinsics that older versions of LLVM spell otherwise, or lack. A function of the module stands in for those.

use terrace_dialect_llvm::{self as llvm, FuncType};
use terrace_ir::Type;

use super::Writer;
use super::intrinsics::Call;

impl<'a> Writer<'a> {
    pub(super) fn adapt_to_version(&self, call: &mut Call<'a>) {
        match (call.name, self.version) {
            ("stacksave" | "stackrestore", ..18) | ("va_start" | "va_end" | "va_copy" | "eh.typeid.for", ..19) => {
                call.overloads = &[];
            }
            ("coro.end", ..18) => call.arguments.truncate(2),
            ("stepvector", ..20) => call.name = "experimental.stepvector",
            ("vector.interleave2", ..19) => call.name = "experimental.vector.interleave2",
            ("vector.deinterleave2", ..19) => call.name = "experimental.vector.deinterleave2",
            _ => {}
        }
    }

    /// Whether this version cannot generate code for the intrinsic, and [`Self::substitute`] can.
    pub(super) fn lacks(&self, name: &str) -> bool {
        let since = match name {
            "maximum" | "minimum" | "ldexp" | "vector.reduce.fmaximum" | "vector.reduce.fminimum" => 17,
            "exp10" | "frexp" => 18,
            "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "scmp" | "ucmp" => 19,
            "atan2" | "sincos" => 20,
            "ssa.copy" => return self.shared.is_compiled(),
            _ => 0,
        };
        self.version < since
    }

    /// The definition of the function `name`, which does what the intrinsic `stem` does, if that is needed.
    pub(super) fn substitute(&mut self, stem: &str, name: &str, ty: FuncType) -> Option<String> {
        let (ctx, params) = (self.ctx, ty.params(self.ctx));
        let first = *params.first().filter(|_| self.lacks(stem))?;
        if first.is_scalable(ctx) {
            self.refuse(format!("needs a newer LLVM than {} for scalable vectors", self.version));
        }
        let result = self.type_text(ty.result(ctx));
        Some(self.capture(|w| {
            write!(w, "\ndefine internal {result} @{name}");
            w.parameters(ty, |w, index, ty| w.list("", [ty], &format!(" %a{index}"), Self::ty));
            w.put(" alwaysinline {\n");
            let value = match stem.strip_prefix("vector.reduce.f") {
                Some(stem) => w.reduction(stem, first),
                None if stem == "ssa.copy" => "%a0".into(),
                None => w.lanewise(stem, ty),
            };
            write!(w, "  ret {result} {value}\n}}\n");
        }))
    }

    pub(super) fn type_text(&mut self, ty: Type) -> String {
        self.capture(|w| w.ty(ty))
    }

    /// Writes an instruction, and returns the name of its result.
    fn step(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.out.len());
        writeln!(self, "  {name} = {instruction}");
        name
    }

    fn lane(&mut self, ty: Type, argument: usize, lane: u64) -> String {
        let (text, is_vector) = (self.type_text(ty), ty.as_vector(self.ctx).is_some());
        if is_vector {
            self.step(format!("extractelement {text} %a{argument}, i64 {lane}"))
        } else {
            format!("%a{argument}")
        }
    }

    fn reduction(&mut self, stem: &str, vector: Type) -> String {
        let (element, first) = (vector.element_or_self(self.ctx), self.lane(vector, 0, 0));
        (1..vector.element_count(self.ctx).unwrap_or(1)).fold(first, |so_far, lane| {
            let next = self.lane(vector, 0, lane);
            self.extremum(stem, element, &so_far, &next)
        })
    }

    fn lanewise(&mut self, stem: &str, ty: FuncType) -> String {
        let (ctx, result) = (self.ctx, ty.result(self.ctx));
        let record = llvm::StructType::cast(ctx, result);
        let parts = record.map_or(vec![result], |record| record.fields(ctx).to_vec());
        let scalars: Vec<_> = ty.params(ctx).iter().chain(&parts).map(|ty| ty.element_or_self(ctx)).collect();
        let mut values = vec!["poison".to_owned(); parts.len()];
        for lane in 0..parts[0].element_count(ctx).unwrap_or(1) {
            let inputs: Vec<_> =
                ty.params(ctx).iter().enumerate().map(|(index, &ty)| self.lane(ty, index, lane)).collect();
            for ((value, &part), output) in values.iter_mut().zip(&parts).zip(self.scalar(stem, &scalars, &inputs)) {
                let (whole, element) = (self.type_text(part), self.type_text(part.element_or_self(ctx)));
                let insertion = format!("insertelement {whole} {value}, {element} {output}, i64 {lane}");
                *value = if part.as_vector(ctx).is_some() { self.step(insertion) } else { output };
            }
        }
        if record.is_none() {
            return values.swap_remove(0);
        }
        let whole = self.type_text(result);
        values.iter().zip(parts).enumerate().fold("poison".into(), |so_far, (index, (value, part))| {
            let part = self.type_text(part);
            self.step(format!("insertvalue {whole} {so_far}, {part} {value}, {index}"))
        })
    }

    /// The results for one lane. `types` are those of the inputs and then of the results.
    fn scalar(&mut self, stem: &str, types: &[Type], inputs: &[String]) -> Vec<String> {
        let (ty, last) = (self.type_text(types[0]), self.type_text(types[types.len() - 1]));
        match (stem, inputs) {
            ("maximum" | "minimum", [a, b]) => vec![self.extremum(stem, types[0], a, b)],
            ("scmp" | "ucmp", [a, b]) => {
                let [above, below] =
                    ["gt", "lt"].map(|order| self.step(format!("icmp {}{order} {ty} {a}, {b}", &stem[..1])));
                let above = self.step(format!("zext i1 {above} to {last}"));
                vec![self.step(format!("select i1 {below}, {last} -1, {last} {above}"))]
            }
            ("sincos", _) => ["sin", "cos"].map(|name| self.library_call(name, types[0], inputs, None)).into(),
            ("ldexp", [a, power]) => {
                let power_type = self.type_text(types[1]);
                vec![self.library_call(stem, types[0], std::slice::from_ref(a), Some((&power_type, power)))]
            }
            ("frexp", _) => {
                let slot = self.step("alloca i32".into());
                let fraction = self.library_call(stem, types[0], inputs, Some(("ptr", &slot)));
                vec![fraction, self.step(format!("load i32, ptr {slot}"))]
            }
            _ => vec![self.library_call(stem, types[0], inputs, None)],
        }
    }

    /// The larger or the smaller, where a NaN wins and -0 is below 0.
    fn extremum(&mut self, stem: &str, float: Type, a: &str, b: &str) -> String {
        let (ty, bits) = (self.type_text(float), float.scalar_width(self.ctx).unwrap_or(128));
        let (order, merge) = if stem == "maximum" { ("ogt", "and") } else { ("olt", "or") };
        let [wins, ties, is_nan] = [order, "oeq", "uno"].map(|test| self.step(format!("fcmp {test} {ty} {a}, {b}")));
        let [a_bits, b_bits] = [a, b].map(|value| self.step(format!("bitcast {ty} {value} to i{bits}")));
        let merged = self.step(format!("{merge} i{bits} {a_bits}, {b_bits}"));
        let (tied, nan) =
            (self.step(format!("bitcast i{bits} {merged} to {ty}")), self.step(format!("fadd {ty} {a}, {b}")));
        let cases = [(wins, a), (ties, &tied), (is_nan, &nan)];
        cases
            .into_iter()
            .fold(b.into(), |rest, (test, value)| self.step(format!("select i1 {test}, {ty} {value}, {ty} {rest}")))
    }

    /// Calls a function of C's maths library. Floats narrower than C's are widened for it.
    fn library_call(&mut self, stem: &str, float: Type, inputs: &[String], last: Option<(&str, &str)>) -> String {
        let bits = float.scalar_width(self.ctx).unwrap_or(128);
        let (own, ty) = (self.type_text(float), self.type_text(if bits < 32 { Type::F32 } else { float }));
        let suffix = match bits {
            ..=32 => "f",
            64 => "",
            80 => "l",
            _ => "f128",
        };
        let widen =
            |input: &String| if bits < 32 { self.step(format!("fpext {own} {input} to float")) } else { input.clone() };
        let inputs: Vec<_> = inputs.iter().map(widen).collect();
        let arguments: Vec<_> = inputs.iter().map(|input| (ty.as_str(), input.as_str())).chain(last).collect();
        let types: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let arguments: Vec<_> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        let name = format!("{stem}{suffix}");
        self.piece.declarations.push((name.clone(), format!("\ndeclare {ty} @{name}({})\n", types.join(", "))));
        let result = self.step(format!("call {ty} @{name}({})", arguments.join(", ")));
        if bits < 32 { self.step(format!("fptrunc float {result} to {own}")) } else { result }
    }
}
