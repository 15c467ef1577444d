//! Seeded nests of every kind, against their plain loops.

use fastrand::Rng;

use super::*;

/// Operands in one buffer.
struct Case {
    nest: Vec<Loop>,
    starts: [usize; 3],
    length: usize,
}

impl Case {
    /// Each operand has some of the loops, in any order and direction, with gaps. A factor may be read by windows.
    fn random(rng: &mut Rng) -> Self {
        let (mut nest, mut products) = (Vec::new(), 1);
        while nest.len() < 6 && products < 30_000 && rng.u8(..12) > 0 {
            let size = [1, 2, 3, 5, 8, 17, 37, 64, 67, 263][rng.usize(..10)].min(600_000 / products);
            nest.push(Loop { size, strides: [0; 3] });
            products *= size;
        }
        let roles = [[1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1], [0, 1, 0], [1, 0, 0]];
        let is_product = rng.bool();
        let role = |index| roles[if is_product && index < 3 { index } else { rng.usize(..roles.len()) }];
        let mut roles: Vec<_> = (0..nest.len()).map(role).collect();
        rng.shuffle(&mut roles);
        let (mut starts, mut length) = ([0; 3], 0);
        for operand in [OUT, A, B] {
            let mut order: Vec<_> = (0..nest.len()).rev().filter(|&index| roles[index][operand] == 1).collect();
            if rng.bool() {
                rng.shuffle(&mut order);
            }
            let (mut extent, mut last, mut start) = (1, 1, length);
            for index in order {
                let slides = operand != OUT && rng.u8(..6) == 0;
                last = if slides { last * rng.i64(1..3) } else { extent + i64::from(rng.u8(..5) == 0) };
                let (reach, is_reversed) = (last * (nest[index].size - 1), rng.u8(..10) == 0);
                nest[index].strides[operand] = if is_reversed { -last } else { last };
                start += if is_reversed { reach as usize } else { 0 };
                extent += reach;
            }
            (starts[operand], length) = (start, length + extent as usize);
        }
        Self { nest, starts, length }
    }

    fn after<T: Real>(&self, data: &[T], run: unsafe fn(Operands<T>, &[Loop])) -> Vec<T> {
        let mut data = data.to_vec();
        let base = data.as_mut_ptr();
        // SAFETY: a case's loops stay inside its buffer.
        unsafe { run(Operands(self.starts.map(|start| base.add(start))), &self.nest) };
        data
    }

    /// Small whole numbers have exact sums in any order.
    fn check<T: Real + From<i8> + PartialEq>(&self, rng: &mut Rng) {
        let data: Vec<T> = (0..self.length).map(|_| rng.i8(-3..4).into()).collect();
        assert!(self.after(&data, contract) == self.after(&data, in_order), "{:?} at {:?}", self.nest, self.starts);
    }
}

fn nest(loops: &[(i64, [i64; 3])]) -> Vec<Loop> {
    loops.iter().map(|&(size, strides)| Loop { size, strides }).collect()
}

#[test]
fn any_nest_gives_the_sums_of_its_loops() {
    let (rng, mut products) = (&mut Rng::with_seed(1), 0);
    for round in 0..600 {
        let case = Case::random(rng);
        products += usize::from(matrices::Product::of(&case.nest).is_some());
        if round % 2 == 0 { case.check::<f32>(rng) } else { case.check::<f64>(rng) }
    }
    assert!((60..540).contains(&products), "both methods must be tried, but {products} nests were matrix products");
}

#[test]
fn large_products_are_tiled_and_shared() {
    let rng = &mut Rng::with_seed(2);
    let matmul = nest(&[(1031, [19, 263, 0]), (19, [1, 0, 1]), (263, [0, 1, 19])]);
    Case { nest: matmul, starts: [0, 20_000, 300_000], length: 305_000 }.check::<f32>(rng);
    // 23 x 23 pixels of 17 filters, over windows of 3 x 3 x 31, into rows with gaps.
    let pixels = [(23, [400, 775, 0]), (23, [17, 31, 0]), (17, [1, 0, 1])];
    let convolution = nest(&[pixels, [(3, [0, 775, 1581]), (3, [0, 31, 527]), (31, [0, 1, 17])]].concat());
    Case { nest: convolution, starts: [0, 10_000, 30_000], length: 35_000 }.check::<f64>(rng);
    let vecmat = nest(&[(4099, [1, 0, 1]), (101, [0, 1, 4099])]);
    Case { nest: vecmat, starts: [0, 4100, 4300], length: 420_000 }.check::<f32>(rng);
}

#[test]
fn small_and_overlapping_nests_keep_every_bit() {
    let rng = &mut Rng::with_seed(3);
    for round in 0..300 {
        let mut case = Case::random(rng);
        let products: i64 = case.nest.iter().map(|each| each.size).product();
        if products >= LEAST_TO_REORDER as i64 || round % 2 == 0 {
            // The first product's factor is then the first element of the output.
            case.starts = [case.length, case.length, case.length + case.starts[B]];
            case.length *= 3;
        }
        let data: Vec<f32> = (0..case.length).map(|_| (rng.f32() - 0.5) / 1024.0).collect();
        assert!(case.after(&data, contract) == case.after(&data, in_order), "{:?}", case.nest);
    }
}

#[test]
fn no_overlap_is_missed() {
    let (rng, mut interleaved) = (&mut Rng::with_seed(4), 0);
    for _ in 0..20_000 {
        let stride = |rng: &mut Rng| [0, 1, 1, -1, 2, 12, 12, -12, 24][rng.usize(..9)];
        let nest = [(); 3].map(|()| Loop { size: rng.i64(1..4), strides: [(); 3].map(|()| stride(rng)) });
        let starts = [(); 3].map(|()| rng.isize(200..240));
        let reached = |loops: &Loops, operand: usize| -> Vec<_> {
            loops.offsets(0..loops.count()).map(|offsets| starts[operand] + offsets[operand]).collect()
        };
        if !overlap::is_possible(&Operands(starts.map(|start| (start * 4) as *mut f32)), &nest) {
            let (written, all) = (reached(&free(&nest, |_| true), OUT), nest.into_iter().collect());
            let read = [reached(&all, A), reached(&all, B)].concat();
            let is_alone = |(index, place)| !written[..index].contains(place) && !read.contains(place);
            assert!(written.iter().enumerate().all(is_alone), "{nest:?} at {starts:?}");
            let is_among = |place| written.iter().min() < Some(place) && Some(place) < written.iter().max();
            interleaved += usize::from(read.iter().any(is_among));
        }
    }
    assert!(interleaved > 100, "blocks of one matrix must be seen to be apart");
}

#[test]
fn an_empty_loop_touches_nothing() {
    let nest = nest(&[(1 << 40, [1, 1, 0]), (0, [0, 1, 1])]);
    Case { nest, starts: [0, 1, 2], length: 3 }.after(&[1.0f32; 3], contract).iter().for_each(|&x| assert_eq!(x, 1.0));
}
