//! `terrace run` with numbers and `.npy` files as arguments and results.

use std::path::Path;

use crate::{Finished, binary, finish};

const PROGRAM: &str = "
func.func private @scale(%factor: f32, %cells: memref<2x?xf32>, %counts: tensor<?xi16>) -> (tensor<?xi16>, f32) {
  linalg.map ins(%cells : memref<2x?xf32>) outs(%cells : memref<2x?xf32>) (%cell: f32, %old: f32) {
    %scaled = arith.mulf %cell, %factor : f32
    linalg.yield %scaled : f32
  }
  %corner = affine.load %cells[0, 1] : memref<2x?xf32>
  %quotients = arith.divui %counts, %counts : tensor<?xi16>
  %sums = arith.addi %quotients, %counts : tensor<?xi16>
  return %sums, %corner : tensor<?xi16>, f32
}
func.func @columns(%cells: memref<2x3xf32, strided<[1, 2]>>, %small: i8) -> (f32, i8) {
  %corner = affine.load %cells[0, 1] : memref<2x3xf32, strided<[1, 2]>>
  affine.store %corner, %cells[1, 2] : memref<2x3xf32, strided<[1, 2]>>
  return %corner, %small : f32, i8
}";

/// A file as `numpy.save` writes it.
fn npy(element: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{element}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [&b"\x93NUMPY\x01\x00\x76\x00"[..], format!("{header:117}\n").as_bytes(), data].concat()
}

fn rows(cells: [f32; 6]) -> Vec<u8> {
    npy("<f4", "False", "2, 3", cells.map(f32::to_le_bytes).as_flattened())
}

fn big_endian_columns([a, b, c, d, e, f]: [f32; 6]) -> Vec<u8> {
    npy(">f4", "True", "2, 3", [a, d, b, e, c, f].map(f32::to_be_bytes).as_flattened())
}

fn run(folder: &Path, flags: &str) -> Finished {
    finish(binary().current_dir(folder).arg("run").args(flags.split(' ')), PROGRAM)
}

const CELLS: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

#[test]
fn arrays_are_read_and_written_back_in_their_own_order() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    std::fs::write(file("counts.npy"), npy("<u2", "False", "2,", &[5, 0, 0, 1])).unwrap();
    for (save, backend) in [(rows as fn(_) -> _, "cranelift"), (big_endian_columns, "llvm")] {
        std::fs::write(file("cells.npy"), save(CELLS)).unwrap();
        let flags =
            format!("-e scale --input -2 --inout cells.npy --input counts.npy --output sums.npy --backend {backend}");
        assert_eq!(run(folder.path(), &flags).output(), "-4.000000e+00\n");
        assert_eq!(std::fs::read(file("cells.npy")).unwrap(), save(CELLS.map(|cell| -2.0 * cell)));
        assert_eq!(std::fs::read(file("sums.npy")).unwrap(), npy("<i2", "False", "2,", &[6, 0, 1, 1]));

        assert_eq!(run(folder.path(), "-e columns --inout cells.npy --input 255 --output corner.npy").output(), "-1\n");
        assert_eq!(std::fs::read(file("cells.npy")).unwrap(), save([-2.0, -4.0, -6.0, -8.0, -10.0, -4.0]));
        assert_eq!(std::fs::read(file("corner.npy")).unwrap(), npy("<f4", "False", "", &(-4f32).to_le_bytes()));
    }
}

#[test]
fn what_does_not_fit_is_named_and_no_file_changes() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("cells.npy", rows(CELLS)),
        ("counts.npy", npy("<i2", "False", "1,", &[1, 0])),
        ("zero.npy", npy("<i2", "False", "1,", &[0, 0])),
        ("tall.npy", npy("<f4", "False", "3, 2", &[0; 24])),
        ("doubles.npy", npy("<f8", "False", "2, 1", &[0; 16])),
        ("short.npy", npy("<f4", "False", "2, 99999999999999", &[0; 8])),
        ("objects.npy", npy("|O", "False", "2,", &[])),
        ("cut.npy", rows(CELLS)[..40].into()),
        ("sums.npy", b"old".into()),
    ];
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let fine = "-e scale --input 2 --inout cells.npy --input counts.npy --output sums.npy";
    for (right, wrong, message) in [
        (" --input counts.npy", "", "takes 3 arguments, but is given 2; argument 3, 'tensor<?xi16>', needs"),
        ("--output", "--input 1 --output", "takes 3 arguments, but is given 4; there is none for '1'"),
        (" --output sums.npy", "", "result 1 of '@scale' is 'tensor<?xi16>', but has no --output"),
        ("sums.npy", "sums.npy --output a --output b", "has 2 results, but is given 3 outputs"),
        ("cells", "tall", "argument 2 of '@scale' is 'memref<2x?xf32>', but is given a 3x2 array of f32"),
        ("cells", "doubles", "argument 2 of '@scale' is 'memref<2x?xf32>', but is given a 2x1 array of f64"),
        ("counts.npy", "3", "argument 3 of '@scale' is 'tensor<?xi16>', but is given the number 3"),
        ("input 2", "input cells.npy", "argument 1 of '@scale' is 'f32', but is given a 2x3 array of f32"),
        ("cells", "short", "'short.npy' cannot be read: it has 8 bytes of data"),
        ("cells", "objects", "its elements are '|O'"),
        ("cells", "cut", "it ends inside its header"),
        ("cells", "sums", "it is not a .npy file"),
        ("cells", "missing", "'missing.npy' cannot be read"),
        ("counts", "zero", "division by zero"),
        ("sums.npy", "sums.npy --output nowhere/corner.npy", "cannot write 'nowhere/corner.npy'"),
    ] {
        run(folder.path(), &fine.replace(right, wrong)).fails(1, message);
        assert_eq!(folder.path().read_dir().unwrap().count(), files.len());
        files.iter().for_each(|(name, bytes)| assert_eq!(&std::fs::read(folder.path().join(name)).unwrap(), bytes));
    }
    run(folder.path(), "-e columns --input cells.npy --input 256").fails(1, "is 'i8', but is given the number 256");
}
