//! Integers and floats against Rust's own, and literals that must read back.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace_ir::{ApInt, Context, Float, FloatKind, parse_attr};

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1000) }
}

fn edgy() -> impl Strategy<Value = i128> {
    prop_oneof![
        any::<i128>(),
        -3i128..4,
        (0..128u32, -1i128..2).prop_map(|(bit, near)| (1i128 << bit).wrapping_add(near))
    ]
}

fn signed(value: i128, width: u32) -> i128 {
    value << (128 - width) >> (128 - width)
}

fn unsigned(value: i128, width: u32) -> u128 {
    (value as u128) << (128 - width) >> (128 - width)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn integers_wrap_like_machine_words(width in 1..=128u32, x in edgy(), y in edgy(), shift in 0..128u32) {
        let int = |value| ApInt::from_i128(width, value);
        let (a, b, shift) = (int(x), int(y), shift % width);
        let ((sx, sy), (ux, uy)) = ((signed(x, width), signed(y, width)), (unsigned(x, width), unsigned(y, width)));
        prop_assert_eq!((a.to_i128(), a.to_u128()), (Some(sx), Some(ux)));
        prop_assert_eq!(a.add(&b), int(x.wrapping_add(y)));
        prop_assert_eq!(a.sub(&b), int(x.wrapping_sub(y)));
        prop_assert_eq!(a.mul(&b), int(x.wrapping_mul(y)));
        prop_assert_eq!(a.div(&b, false), ux.checked_div(uy).map(|value| int(value as i128)));
        prop_assert_eq!(a.div(&b, true), sx.checked_div(sy).filter(|&value| signed(value, width) == value).map(int));
        prop_assert_eq!(a.rem(&b, true), (sy != 0).then(|| int(sx.wrapping_rem(sy))));
        prop_assert_eq!((a.shl(shift), a.shr(shift, true)), (int(x << shift), int(sx >> shift)));
        prop_assert_eq!(a.shr(shift, false), int((ux >> shift) as i128));
        prop_assert_eq!((a.compare(&b, true), a.compare(&b, false)), (sx.cmp(&sy), ux.cmp(&uy)));
        prop_assert_eq!(a.resize(300, true).resize(width, false), a.clone());
        prop_assert_eq!(a.leading_zeros(), ux.leading_zeros() - (128 - width));
    }

    #[test]
    fn floats_round_like_the_hardware(x in any::<u32>(), y in any::<u32>(), n in edgy()) {
        let (float, (a, b)) = (|value: f32| Float::from_bits(FloatKind::F32, value.to_bits().into()), (f32::from_bits(x), f32::from_bits(y)));
        let (soft_a, soft_b) = (float(a), float(b));
        for (soft, hard) in [(soft_a.add(soft_b), a + b), (soft_a.mul(soft_b), a * b), (soft_a.div(soft_b), a / b), (soft_a.rem(soft_b), a % b)] {
            prop_assert!(soft == float(hard) || (soft.is_nan() && hard.is_nan()));
        }
        prop_assert_eq!(Float::from_int(FloatKind::F32, &ApInt::from_i128(128, n), true), float(n as f32));
        let fits = f64::from(a) > -2_147_483_649.0 && f64::from(a) < 2_147_483_648.0;
        prop_assert_eq!(soft_a.to_int(32, true), fits.then(|| ApInt::from_i64(32, a as i64)));
    }

    #[test]
    fn every_float_reads_back_as_it_is_printed(kind in proptest::sample::select(FloatKind::ALL), bits in any::<u128>(), plain in -999..999) {
        let ctx = Context::new();
        // An x87 float has encodings that stand for no value.
        let random = Some(Float::from_bits(kind, bits)).filter(|_| kind != FloatKind::F80);
        for value in random.into_iter().chain([Float::from_f64(kind, f64::from(plain) / 10.0)]) {
            let attr = ctx.ap_float(value);
            prop_assert_eq!(parse_attr(&ctx, &attr.display(&ctx)), Ok(attr), "{}", attr.display(&ctx));
        }
    }
}

#[test]
fn narrow_formats_have_their_published_limits() {
    use FloatKind::{F4E2M1FN, F6E3M2FN, F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E8M0FNU};
    let rounded = |kind, value| Float::from_f64(kind, value).to_f64();
    assert_eq!(rounded(F8E4M3FN, 460.0), 448.0);
    assert!(rounded(F8E4M3FN, 480.0).is_nan());
    assert_eq!(rounded(F8E4M3FNUZ, 240.0), 240.0);
    assert_eq!(Float::from_f64(F8E4M3FNUZ, -0.0).bits(), 0);
    assert_eq!(rounded(F8E5M2, 61440.0), f64::INFINITY);
    assert_eq!(rounded(F6E3M2FN, 1e9), 28.0);
    assert_eq!([2.5, 3.5, -0.25].map(|value| rounded(F4E2M1FN, value)), [2.0, 4.0, -0.0]);
    assert_eq!(Float::from_bits(F8E8M0FNU, 127).to_f64(), 1.0);
}
