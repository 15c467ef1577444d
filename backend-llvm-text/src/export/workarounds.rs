//! Ways round faults in LLVM 22, for code that Terrace itself has compiled. An op that would meet one is written as a call
//! of a function that does the same by other means.

use terrace_dialect_llvm as llvm;
use terrace_ir::{ApInt, Attr, Op, Type, Value};

use super::Writer;

/// The lines that make `%hidden` of `%a`, through volatile memory, so that LLVM cannot tell that it is constant.
fn hiding(ty: &str) -> String {
    format!("%cell = alloca {ty}\n  store volatile {ty} %a, ptr %cell\n  %hidden = load volatile {ty}, ptr %cell")
}

impl Writer<'_> {
    /// LLVM folds a cast of a constant vector wrongly when neither width of lane divides the other, and may crash on one
    /// from a comparison to [a lone lane](Self::odd_lone_lane).
    #[inline]
    pub(super) fn must_hide_cast(&self, op: Op) -> bool {
        let (ctx, body) = (self.ctx, self.body);
        let lane = |ty: Type| ty.as_vector(ctx).filter(|it| !it.is_scalable())?.element.scalar_width(ctx);
        if !self.shared.is_compiled() || !body.is::<llvm::Bitcast>(op) {
            return false;
        }
        let [from, to] = [body.operand(op, 0), body.result(op, 0)].map(|value| body.type_of(value));
        let are_uneven = |(from, to): (u32, u32)| !from.max(to).is_multiple_of(from.min(to));
        lane(from).zip(lane(to)).is_some_and(are_uneven) || (lane(from) == Some(1) && self.odd_lone_lane(to).is_some())
    }

    /// Hides the operand of such a cast, or makes the lone lane as an integer.
    #[inline]
    pub(super) fn hidden_cast(&mut self, op: Op) -> bool {
        let is_needed = self.must_hide_cast(op);
        if is_needed {
            let lane = self.odd_lone_lane(self.body.type_of(self.body.result(op, 0)));
            self.call_stand_in(op, |_, from, to| match lane {
                Some(bits) => format!(
                    "%lane = bitcast {from} %a to i{bits}\n  %result = insertelement {to} poison, i{bits} %lane, i32 0"
                ),
                None => format!("{}\n  %result = bitcast {from} %hidden to {to}", hiding(from)),
            });
        }
        is_needed
    }

    /// With AVX-512, LLVM merges a truncation into a masked store, and if it then finds that the mask has one lane set,
    /// stores that lane at its old width. This writes a line that hides such a store's mask, and gives its name.
    #[inline]
    pub(super) fn hidden_mask(&mut self, op: Op) -> Option<(Value, String)> {
        let (ctx, body) = (self.ctx, self.body);
        let store = self.shared.in_process().and(body.cast::<llvm::intr::MaskedStore>(op))?;
        let stored = body.type_of(store.value(body));
        stored.as_vector(ctx).filter(|it| !it.is_scalable())?.element.int_width(ctx).filter(|&bits| bits < 64)?;
        let (mask, mut name) = (store.mask(body), "terrace.hide.".to_owned());
        self.mangle(body.type_of(mask), &mut name);
        let (ty, hidden) = (self.type_text(body.type_of(mask)), format!("%mask{}", op.index()));
        self.define_once(&name, |_| {
            format!("{ty} @{name}({ty} %a) alwaysinline {{\n  {}\n  ret {ty} %hidden", hiding(&ty))
        });
        self.list(&format!("  {hidden} = call {ty} @{name}("), [mask], ")\n", Self::typed_value);
        Some((mask, hidden))
    }

    pub(super) fn may_pass_vectors(&self, call: Op) -> bool {
        let is_scalar = |ty: Type| ty.scalar_width(self.ctx).is_some() || llvm::is_pointer(self.ctx, ty);
        self.shared.in_process().is_some()
            && !self.body.operands(call).iter().all(|&it| is_scalar(self.body.type_of(it)))
    }

    /// LLVM passes wide vectors on the stack with aligned stores, but leaves it aligned to only 16 bytes after an
    /// `alloca` that is not part of the frame. One that asks for more leaves it so.
    pub(super) fn alignment_for_calls(&self, op: llvm::Alloca) -> Option<i64> {
        let (ctx, body) = (self.ctx, self.body);
        let is_first_block = || body.parent_block(op.0) == body.parent_region(op.0).and_then(|it| body.entry_block(it));
        let is_in_frame = || is_first_block() && self.locals.constant(body.operand(op.0, 0)).is_some();
        let natural = || llvm::DataLayout::default().preferred_alignment(ctx, op.element_type(ctx, body));
        (self.locals.passes_vectors && !is_in_frame()).then(|| natural().clamp(64, 1 << 32) as i64)
    }

    /// LLVM gives any float, not an infinity, for an integer beyond the range of `f32` or `f64`. Halves go through `f32`.
    #[inline]
    pub(super) fn overflowing_conversion(&mut self, op: Op) -> bool {
        let (ctx, body, is_signed) = (self.ctx, self.body, self.body.is::<llvm::SIToFP>(op));
        if !self.shared.is_compiled() || !(is_signed || body.is::<llvm::UIToFP>(op)) {
            return false;
        }
        let [from, to] = [body.operand(op, 0), body.result(op, 0)].map(|value| body.type_of(value));
        let [integer, float] = [from, to].map(|ty| ty.element_or_self(ctx));
        let range = match float.scalar_width(ctx) {
            Some(..=32) => 128,
            Some(64) => 1024,
            _ => return false,
        };
        let Some(bits) = integer.int_width(ctx).filter(|&bits| bits > range + u32::from(is_signed)) else {
            return false;
        };
        self.call_stand_in(op, |w, from_text, to_text| {
            let flags = w.type_text(terrace_ir::decl::constraints::bool_like(ctx, from).unwrap_or(Type::I1));
            let limit = ApInt::from_u64(bits, 1).shl(range);
            let [least, most] = [limit.neg(), limit].map(|limit| w.splat_text(from, ctx.ap_int(integer, limit)));
            let [below, above] = [-f64::INFINITY, f64::INFINITY].map(|end| w.splat_text(to, ctx.float(float, end)));
            let (sign, lower_part) = if is_signed { ('s', "%low") } else { ('u', "%plain") };
            format!(
                "%plain = {sign}itofp {from_text} %a to {to_text}
  %is_low = icmp sge {least}, %a
  %low = select {flags} %is_low, {below}, {to_text} %plain
  %is_high = icmp {sign}le {most}, %a
  %result = select {flags} %is_high, {above}, {to_text} {lower_part}"
            )
        });
        true
    }

    /// The type, and a constant of it that has this in every lane.
    fn splat_text(&mut self, ty: Type, lane: Attr) -> String {
        let constant =
            self.attr_constant(if ty.as_vector(self.ctx).is_some() { self.ctx.splat(ty, lane) } else { lane }, ty);
        self.capture(|w| w.typed_constant(&constant, ty))
    }

    /// The width of a vector's only lane, if no register has it. On those LLVM divides wrongly, or crashes as it adds.
    fn odd_lone_lane(&self, ty: Type) -> Option<u32> {
        let vector = ty.as_vector(self.ctx).filter(|vector| vector.shape[..] == [1] && !vector.is_scalable())?;
        vector.element.int_width(self.ctx).filter(|bits| !matches!(bits, 1 | 8 | 16 | 32 | 64))
    }

    /// Does arithmetic on such a vector as on an integer.
    #[inline]
    pub(super) fn lone_lane_arithmetic(&mut self, op: Op) -> bool {
        let (body, ty) = (self.body, self.body.type_of(self.body.result(op, 0)));
        let is_needed = self.shared.is_compiled() && self.odd_lone_lane(ty).is_some();
        if is_needed {
            self.call_stand_in(op, |w, _, _| w.binary_lines(&body.def(op).name["llvm.".len()..], ty));
        }
        is_needed
    }

    /// The lines that make `%result` of `%a` and `%b`.
    pub(super) fn binary_lines(&mut self, instruction: &str, ty: Type) -> String {
        let (lane, ty) = (self.odd_lone_lane(ty), self.type_text(ty));
        let Some(bits) = lane else { return format!("%result = {instruction} {ty} %a, %b") };
        format!(
            "%x = extractelement {ty} %a, i32 0
  %y = extractelement {ty} %b, i32 0
  %lane = {instruction} i{bits} %x, %y
  %result = insertelement {ty} poison, i{bits} %lane, i32 0"
        )
    }

    /// The function has the op's one or two operands as `%a` and `%b`. `lines` gets their type and that of `%result`.
    fn call_stand_in(&mut self, op: Op, lines: impl FnOnce(&mut Self, &str, &str) -> String) {
        let (body, operands) = (self.body, self.body.operands(op));
        let mut name = format!("terrace.instead.{}", body.def(op).name);
        let [from, to] = [operands[0], body.result(op, 0)].map(|value| {
            name.push('.');
            self.mangle(body.type_of(value), &mut name);
            self.type_text(body.type_of(value))
        });
        self.define_once(&name, |w| {
            let second = if operands.len() > 1 { format!(", {from} %b") } else { String::new() };
            format!("{to} @{name}({from} %a{second}) alwaysinline {{\n  {}\n  ret {to} %result", lines(w, &from, &to))
        });
        self.list(&format!("call {to} @{name}("), operands.iter().copied(), ")", Self::typed_value);
    }

    /// `text` gives what stands between `define internal` and the function's closing brace.
    fn define_once(&mut self, name: &str, text: impl FnOnce(&mut Self) -> String) {
        if self.declared.insert(name.to_owned()) {
            let definition = format!("\ndefine internal {}\n}}\n", text(self));
            self.piece.declarations.push((name.to_owned(), definition));
        }
    }
}
