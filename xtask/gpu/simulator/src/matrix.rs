//! `ldmatrix`, `mma` and `wmma`.

use cudarc::driver::sys::CUresult::CUDA_ERROR_MISALIGNED_ADDRESS;

use crate::Outcome;
use crate::instruction::{Modifiers, Operand};
use crate::memory::{Space, from_bytes, to_bytes};
use crate::thread::{Surroundings, Thread};
use crate::types::{Type, low_bits};
use crate::warp::LANES;

pub enum Operation {
    LoadMatrix {
        space: Space,
        transposes: bool,
    },
    /// `wmma.load` or `wmma.store`. Memory has `lines` of `length` elements, which the fragment lists in its own order.
    Transfer {
        space: Space,
        stores: bool,
        lines: usize,
        length: usize,
        fragment: Fragment,
    },
    Multiply(Box<Product>),
}

/// How a matrix is spread over a warp.
pub struct Fragment {
    ty: Type,
    /// For each lane in turn, the positions in the matrix of the elements that it has.
    positions: Vec<usize>,
}

pub struct Product {
    shape: [usize; 3],
    /// Of D, A, B and C. Positions go by rows, and from one product to the next where a warp works out four.
    fragments: [Fragment; 4],
    saturates: bool,
    counts_differences: bool,
}

/// An axis of a layout: how many steps it has, and how far each goes in a matrix.
type Axis = (usize, usize);

impl Fragment {
    /// The first axis changes fastest. Those of a lane's elements come before those of the lanes.
    fn new(ty: Type, axes: &[Axis]) -> Self {
        let extend = |inner: Vec<usize>, &(count, stride): &Axis| {
            (0..count).flat_map(|step| inner.iter().map(move |position| position + step * stride)).collect()
        };
        Self { ty, positions: axes.iter().fold(vec![0], extend) }
    }

    /// PTX does not say where `wmma` keeps an element. Here A and B keep their order in memory, so that a product that is
    /// told another layout than its loads goes wrong.
    fn opaque(ty: Type, [rows, columns]: [usize; 2], is_transposed: bool) -> Self {
        Self::new(ty, &if is_transposed { [(rows, columns), (columns, 1)] } else { [(columns, 1), (rows, columns)] })
    }

    fn per_register(&self) -> usize {
        (32 / self.ty.bits as usize).max(1)
    }

    /// Each element's lane, register, first bit and position.
    fn places(&self) -> impl Iterator<Item = (usize, usize, u32, usize)> {
        let (per_register, bits) = (self.per_register(), self.ty.bits);
        self.positions.chunks(self.positions.len() / LANES).enumerate().flat_map(move |(lane, own)| {
            own.chunks(per_register).enumerate().flat_map(move |(register, packed)| {
                packed.iter().zip(0..).map(move |(&position, at)| (lane, register, at * bits, position))
            })
        })
    }

    fn gather(&self, registers: &[Operand], warp: &[Thread<'_>]) -> Vec<u64> {
        let mut matrix = vec![0; self.positions.len()];
        self.places().for_each(|(lane, register, bit, at)| matrix[at] = warp[lane].get(registers[register]) >> bit);
        matrix
    }

    fn scatter(&self, matrix: &[u64], registers: &[Operand], warp: &mut [Thread<'_>]) {
        for (lane, register, bit, at) in self.places() {
            let value = low_bits(warp[lane].get(registers[register]), bit) | low_bits(matrix[at], self.ty.bits) << bit;
            warp[lane].set(&registers[register..], [value]);
        }
    }
}

fn shape(word: &str) -> Option<[usize; 3]> {
    let sizes = word.strip_prefix('m')?.split(['n', 'k']).map(|size| size.parse().ok());
    sizes.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn is_by_columns(modifiers: &mut Modifiers<'_>) -> Option<bool> {
    modifiers.one_of(&["row", "col"]).map(|layout| layout == "col")
}

/// Where `mma` keeps D, A, B and C: four neighbouring lanes share a row, or for B a column.
fn fragments([m, n, k]: [usize; 3], [d, a, b, c]: [Type; 4]) -> [Fragment; 4] {
    let packed = (32 / a.bits as usize).max(1);
    let steps = k / packed / 4;
    let sums = [(2, 1), (m / 8, 8 * n), (4, 2), (8, n)];
    [
        Fragment::new(d, &sums),
        Fragment::new(a, &[(packed, 1), (m / 8, 8 * k), (steps, 4 * packed), (4, packed), (8, k)]),
        Fragment::new(b, &[(packed, n), (steps, 4 * packed * n), (4, packed * n), (8, 1)]),
        Fragment::new(c, &sums),
    ]
}

/// The same for `m8n8k4` on `f16`, where lanes 0 to 3 and 16 to 19 work out the first of four products.
fn quartered_fragments([d, a, b, c]: [Type; 4], by_columns: [bool; 2]) -> [Fragment; 4] {
    let multiplicand = |ty, [along_k, across]: [usize; 2], lane_spans_k| {
        let (own, lanes) = if lane_spans_k { (along_k, across) } else { (across, along_k) };
        Fragment::new(ty, &[(4, own), (4, lanes), (4, 32), (2, 4 * across)])
    };
    let sums = |ty: Type| match ty.bits {
        16 => Fragment::new(ty, &[(8, 1), (4, 8), (4, 64), (2, 32)]),
        _ => Fragment::new(ty, &[(2, 1), (2, 16), (2, 4), (2, 8), (2, 2), (4, 64), (2, 32)]),
    };
    [sums(d), multiplicand(a, [1, 4], !by_columns[0]), multiplicand(b, [8, 1], by_columns[1]), sums(c)]
}

impl Operation {
    pub fn decode(opcode: &str, modifiers: &mut Modifiers<'_>) -> Option<Self> {
        if opcode == "ldmatrix" {
            modifiers.one_of(&["x1", "x2", "x4"]).and(modifiers.one_of(&["m8n8"])).and(modifiers.one_of(&["b16"]))?;
            return Some(Self::LoadMatrix { space: modifiers.space(), transposes: modifiers.has("trans") });
        }
        let shape @ [m, n, k] = modifiers.take(shape)?;
        if opcode == "wmma" && !modifiers.has("mma") {
            let (stores, matrix) =
                (modifiers.one_of(&["load", "store"])? == "store", modifiers.one_of(&["a", "b", "c", "d"])?);
            let ([rows, columns], is_sum) = match matrix {
                "a" => ([m, k], false),
                "b" => ([k, n], false),
                _ => ([m, n], true),
            };
            let by_columns = is_by_columns(modifiers)?;
            let [lines, length] = if by_columns { [columns, rows] } else { [rows, columns] };
            let fragment = Fragment::opaque(modifiers.ty()?, [lines, length], by_columns && is_sum);
            return Some(Self::Transfer { space: modifiers.space(), stores, lines, length, fragment });
        }
        let by_columns = [is_by_columns(modifiers)?, is_by_columns(modifiers)?];
        let types @ [d, a, b, c] = match [(); 4].map(|()| modifiers.ty()) {
            [d, c, None, None] => [d?, Type::parse("f16")?, Type::parse("f16")?, c?],
            [d, a, b, c] => [d?, a?, b?, c?],
        };
        let fragments = if opcode == "wmma" {
            let parts =
                [(d, [m, n], false), (a, [m, k], by_columns[0]), (b, [k, n], by_columns[1]), (c, [m, n], false)];
            parts.map(|(ty, sizes, is_transposed)| Fragment::opaque(ty, sizes, is_transposed))
        } else if shape == [8, 8, 4] && a.bits == 16 {
            quartered_fragments(types, by_columns)
        } else {
            (by_columns == [false, true]).then(|| fragments(shape, types))?
        };
        let counts_differences = modifiers.has("popc") && modifiers.one_of(&["and", "xor"])? == "xor";
        Some(Self::Multiply(Box::new(Product {
            shape,
            fragments,
            saturates: modifiers.has("satfinite"),
            counts_differences,
        })))
    }

    pub fn run(&self, operands: &[Vec<Operand>], warp: &mut [Thread<'_>], around: &mut Surroundings<'_>) -> Outcome {
        match *self {
            Self::LoadMatrix { space, transposes } => {
                let mut rows = [[0; 16]; LANES];
                for (row, thread) in rows.iter_mut().zip(&mut *warp).take(8 * operands[0].len()) {
                    row.copy_from_slice(thread.memory(around, space, thread.sum(&operands[1]), 16)?);
                }
                for (lane, thread) in warp.iter_mut().enumerate() {
                    let element = |matrix: &[[u8; 16]], half: usize| {
                        let (line, place) = (lane / 4, lane % 4 * 2 + half);
                        let (row, column) = if transposes { (place, line) } else { (line, place) };
                        from_bytes(&matrix[row][2 * column..][..2])
                    };
                    thread
                        .set(&operands[0], rows.chunks(8).map(|matrix| element(matrix, 0) | element(matrix, 1) << 16));
                }
            }
            Self::Transfer { space, stores, lines, length, ref fragment } => {
                let (registers, bytes) = (&operands[usize::from(stores)], fragment.ty.bytes());
                let start = warp[0].sum(&operands[usize::from(!stores)]);
                let stride = operands.get(2).map_or(length, |stride| warp[0].sum(stride) as u32 as usize) * bytes;
                if !start.is_multiple_of(32) || !stride.is_multiple_of(16) {
                    return Err(CUDA_ERROR_MISALIGNED_ADDRESS);
                }
                let mut matrix = if stores { fragment.gather(registers, warp) } else { vec![0; lines * length] };
                for (at, element) in matrix.iter_mut().enumerate() {
                    let address = start + (at / length * stride + at % length * bytes) as u64;
                    let cell = warp[0].memory(around, space, address, bytes)?;
                    if stores { to_bytes(*element, cell) } else { *element = from_bytes(cell) }
                }
                if !stores {
                    fragment.scatter(&matrix, registers, warp);
                }
            }
            Self::Multiply(ref product) => {
                let inputs = [1, 2, 3].map(|index| product.fragments[index].gather(&operands[index], warp));
                product.fragments[0].scatter(&product.of(inputs), &operands[0], warp);
            }
        }
        Ok(())
    }
}

impl Product {
    /// Sums are worked in `f64`, which holds those of integers exactly. A GPU rounds those of floats in its own way.
    fn of(&self, inputs: [Vec<u64>; 3]) -> Vec<u64> {
        let ([m, n, k], result) = (self.shape, self.fragments[0].ty);
        let [a, b, mut sums]: [Vec<f64>; 3] = std::array::from_fn(|index| {
            let ty = self.fragments[index + 1].ty;
            inputs[index]
                .iter()
                .map(|&value| if ty.is_float() { ty.float(value) } else { ty.int(value) as f64 })
                .collect()
        });
        for (row, (sums, a)) in sums.chunks_mut(n).zip(a.chunks(k)).enumerate() {
            for (x, b) in a.iter().zip(b[row / m * k * n..].chunks(n)) {
                let term = |y: f64| if self.counts_differences { (x - y).abs() } else { x * y };
                sums.iter_mut().zip(b).for_each(|(sum, &y)| *sum += term(y));
            }
        }
        let finish = |sum: f64| match (result.is_float(), self.saturates) {
            (true, _) => result.round(sum),
            (false, true) => result.saturate(sum as i128),
            (false, false) => result.wrap(sum as i128),
        };
        sums.into_iter().map(finish).collect()
    }
}
