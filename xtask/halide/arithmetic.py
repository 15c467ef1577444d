"""Every operator and intrinsic on every type, as scalars and as vectors. Each is one plane of the output."""

import halide as hl
from case import CASES, Case, Expr, c, case, func, x, y

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]


def planes(p: Case, name: str, values: list[Expr], lanes: int) -> None:
    out = func(name, hl.mux(c, values), x, y, c).bound(c, 0, len(values)).unroll(c)
    p.output(out.vectorize(x, lanes) if lanes > 1 else out, p.width, p.height, len(values))


def integers(p: Case, dtype: str, lanes: int) -> None:
    a, b = p.image("a", dtype)[x, y], p.image("b", dtype)[x, y]
    ty, bits = a.type(), a.type().bits()
    small, amount = hl.cast(ty, hl.i8(b) >> 5), hl.cast(ty.with_code(hl.TypeCode.UInt), b) % bits
    values = [a / small, a % small, a / 7, a % 7, a / 8, a % 8, a / b, a % b, hl.min(a, b), hl.max(a, b), a & b, a | b]
    values += [a ^ b, ~a, a >> amount, a >> 3, hl.abs(a), hl.absd(a, b), hl.popcount(a), hl.select(a <= b, a, small)]
    values += [hl.count_leading_zeros(a), hl.count_trailing_zeros(a), hl.saturating_add(a, b), hl.saturating_sub(a, b)]
    values += [hl.halving_add(a, b), hl.halving_sub(a, b), hl.rounding_halving_add(a, b)]
    values += [hl.rounding_shift_right(a, amount), hl.rounding_shift_right(a, 2)]
    values += [hl.div_round_to_zero(a, small | 2 if ty.is_uint() else 5), hl.mod_round_to_zero(a, hl.cast(ty, 5))]
    values += [hl.saturating_cast(other, a) for other in (hl.Int(8), hl.UInt(8), hl.Int(32), hl.UInt(32), hl.UInt(64))]
    values += [
        hl.saturating_cast(ty, hl.f32(b) * 1.5),
        hl.f64(a >> 3) + 0.5,
        hl.cast(hl.Bool(), a & 2),
        (a > b) | (a == 3),
    ]
    if ty.is_int():
        values += [a / -7, a % -7, (a >> 4) << (hl.cast(ty, hl.i8(b)) >> 6)]
        values += [hl.rounding_shift_left(a >> 4, hl.cast(ty, hl.i8(b)) >> 6)]
    if ty.is_uint() or bits < 32:
        values += [a + b, a - b, a * b, a << amount]
    if bits < 64:
        wide = hl.cast(ty.with_bits(2 * bits), a)
        values += [hl.mul_shift_right(a, b, bits), hl.mul_shift_right(a, b, bits - 3)]
        values += [hl.rounding_mul_shift_right(a, b, bits - 1)]
        values += [hl.widening_add(a, b) >> 1, hl.widening_sub(a, b) >> 1, hl.widening_mul(a, b) >> bits]
        values += [hl.widening_shift_left(a, 3) >> 4, hl.widening_shift_right(a, amount), hl.widen_right_add(wide, b)]
        values += [hl.widen_right_sub(wide, b) >> 1, hl.widen_right_mul(wide, b) >> 5]
        values += [hl.lerp(a, b, hl.u8(b)), hl.lerp(a, b, hl.u16(a) * 259), hl.lerp(a, b, hl.f32(hl.u8(a) / 4) / 64)]
    planes(p, "out", [hl.cast(ty, value) for value in values], lanes)


def floats(p: Case, dtype: str, lanes: int) -> None:
    unit, other = p.image("a", dtype)[x, y], p.image("b", dtype)[x, y]
    a, b, ty = unit * 8 - 4, other + 0.5, unit.type()
    values = [a + b, a * b, a / b, a % b, hl.min(a, b), hl.max(a, b), hl.abs(a), hl.absd(a, b), hl.lerp(a, b, unit)]
    values += [hl.floor(a), hl.ceil(a), hl.round(hl.floor(a * 2) / 2), hl.trunc(a), hl.sqrt(b), hl.pow(b, a)]
    values += [f(a) for f in (hl.sin, hl.cos, hl.atan, hl.sinh, hl.cosh, hl.tanh, hl.asinh, hl.exp)]
    values += [hl.tan(unit), hl.asin(unit), hl.acos(unit), hl.atanh(unit / 2), hl.acosh(b + 1), hl.log(b)]
    values += [hl.atan2(a, b), hl.i16(a * 100), hl.u32(b * 1000), hl.i8_sat(a * 100), hl.select(a < b, a, -b)]
    values += [hl.strict_float(a * b + unit), hl.strict_float(hl.select(a / b <= unit, hl.min(a, b), hl.max(a, b) - b))]
    values += [hl.strict_float(test(hl.sqrt(a) / hl.floor(b))) for test in (hl.is_nan, hl.is_inf, hl.is_finite)]
    values += [hl.reinterpret(hl.UInt(ty.bits()), unit) >> (ty.bits() - 8), hl.min(a, ty.max()), hl.pow(-b, 3)]
    planes(p, "out", [hl.cast(ty, value) for value in values], lanes)


def halves(p: Case, dtype: str, lanes: int) -> None:
    ty = hl.BFloat(16) if dtype == "bfloat16" else hl.Float(16)
    a, b = hl.cast(ty, p.image("a", "float32")[x, y] * 8 - 4), hl.cast(ty, p.image("b", "float16")[x, y])
    stored = func("stored", a * hl.cast(ty, 1.5)).compute_root()
    values = [stored[x, y], a + b, a * b, hl.max(a, b), hl.abs(a), hl.select(a < b, a, b), hl.floor(a)]
    planes(p, "out", [hl.f32(value) for value in values], lanes)


@case
def fixed_point(p: Case) -> None:
    """A few of them in one statement, which is short enough to keep."""
    a, b = p.image("a", "uint8")[x, y], p.image("b", "uint8")[x, y]
    signed, small = hl.i16(hl.i8(a)) * 250, hl.i16(hl.i8(b) >> 5)
    values = [signed / small, signed % small, signed / -7, signed % 8, hl.saturating_add(signed, signed)]
    values += [hl.lerp(a, b, a ^ b), hl.rounding_halving_add(a, b), hl.halving_sub(a, b), hl.saturating_sub(a, b)]
    values += [hl.absd(a, b), hl.u8_sat(signed / 64), hl.rounding_shift_right(signed, small), hl.popcount(a)]
    values += [hl.rounding_mul_shift_right(signed, signed, 15), hl.i8_sat(hl.f32(signed) / 64), a / b, a % b]
    total = sum(hl.i32(value) * (2 * at + 1) for at, value in enumerate(values))
    p.output(func("out", total).vectorize(x, 8))


@case
def float_functions(p: Case) -> None:
    a, gain = p.image("a", "float32")[x, y], p.scalar("gain", hl.Float(32), 2.5)
    values = [hl.sqrt(a), hl.pow(a + 1, gain), hl.exp(a), hl.atan2(a, gain), hl.round(hl.floor(a * 16) / 2)]
    values += [(a - 2) % gain, hl.lerp(a, gain, a), hl.clamp(a, 0.25, 0.5), hl.f32(hl.cast(hl.Float(16), a) * 3)]
    p.output(func("out", sum(value * (at + 1) for at, value in enumerate(values))))


for define, dtypes in [(integers, INTEGERS), (floats, ["float32", "float64"]), (halves, ["float16", "bfloat16"])]:
    for dtype in dtypes:
        for lanes in (1, 8):
            CASES[f"{dtype}x{lanes}"] = lambda p, f=define, dtype=dtype, n=lanes: f(p, dtype, n)  # type: ignore[misc]
