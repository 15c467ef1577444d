#!/usr/bin/env python3
"""Fills corpus/ with a start for each target, made from the project's tests."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
LONGEST = 16384


def cases(pattern: str) -> Iterator[bytes]:
    """Each case of these test files, without its comments. A long one gives its top-level ops one by one."""
    for path in sorted((ROOT / "tests").glob(pattern)):
        for case in path.read_bytes().split(b"// -----\n"):
            text = re.sub(rb"(?m)^\s*//.*\n| // .*", b"", case)
            yield from [text] if len(text) <= LONGEST // 4 else re.split(rb"(?m)^(?=[a-z])", text)


def pipelines() -> Iterator[bytes]:
    table = (ROOT / "passes/src/default_pipeline.rs").read_bytes()
    yield from re.findall(rb'"([a-z][a-z.-]*[-,({][^"\n]*)"', table)
    for path in sorted((ROOT / "tests/passes").glob("**/*.mlir")):
        for line in re.findall(rb"// TEST: opt (.*)", path.read_bytes()):
            flags = re.findall(rb"--([a-z-]+)(?:=(\S+))?", line)
            yield b"builtin.module(" + b",".join(name + b"{" + options + b"}" for name, options in flags) + b")"


def arrays() -> Iterator[bytes]:
    for element, order, shape, size in [("<f4", False, (2, 3), 24), (">i2", True, (2, 1, 2), 8), ("|b1", False, (), 1)]:
        header = repr({"descr": element, "fortran_order": order, "shape": shape}).encode() + b"\n"
        for version, width in [(1, 2), (2, 4)]:
            yield b"\x93NUMPY" + bytes([version, 0]) + len(header).to_bytes(width, "little") + header + b"\1" * size


SEEDS: dict[str, Iterable[bytes]] = {
    "mlir": cases("**/*.mlir"),
    "older_mlir": cases("older/**/*.mlir"),
    "llvm_ir": cases("**/*.ll"),
    "halide": (path.read_bytes() for path in sorted((ROOT / "tests/halide").glob("*.stmt"))),
    "pipeline": pipelines(),
    "npy": arrays(),
}

for target, seeds in SEEDS.items():
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seed for seed in seeds if len(seed) <= LONGEST):
        (folder / f"seed-{number}").write_bytes(seed)
