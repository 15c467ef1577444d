"""Runs the GPU tests in this folder, which `cargo xtask gpu` has built.

A program's source says what it must print in `//> text` lines, or where it must fail in an `// error: text` comment.
The matrix instructions are checked against products worked out here, from PTX's own account of which lane holds what.
"""

import importlib
import random
import re
import statistics
import struct
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
TRIALS = 8
SLOT = 2048
LEAST_SHARE_OF_CUBLAS = 0.4
BITS = {"b1": 1, "s4": 4, "u4": 4, "s8": 8, "u8": 8, "f16": 16, "bf16": 16, "tf32": 32, "f32": 32, "s32": 32, "f64": 64}

# Which of a warp's products an element belongs to, its row and its column.
Place = tuple[int, int, int]
Matrix = dict[Place, float]


def encode(value: float, element: str) -> int:
    """The bits of a value that the type holds exactly."""
    if element[0] in "su" or element == "b1":
        return int(value) & ((1 << BITS[element]) - 1)
    packed = struct.pack({"f16": "<e", "f64": "<d"}.get(element, "<f"), value + 0.0)
    return int.from_bytes(packed, "little") >> (16 if element == "bf16" else 0)


@dataclass
class Instruction:
    """A matrix instruction, as its name in PTX describes it."""

    name: str

    def __post_init__(self) -> None:
        words = self.name.split(".")
        self.m, self.n, self.k = map(int, re.findall(r"m(\d+)n(\d+)k(\d+)", self.name)[0])
        self.layouts = [word for word in words if word in ("row", "col")]
        types = [word for word in words if word in BITS]
        d, a, b, c = types if len(types) == 4 else (types[0], "f16", "f16", types[1])
        self.types = [a, b, c, d]
        self.is_quartered = words[0] == "mma" and (self.m, self.k, a) == (8, 4, "f16")

    def place(self, slot: int, lane: int, i: int) -> Place:
        """Where the `i`th of a lane's elements of A, B, C or D belongs in an mma.sync."""
        group, member = divmod(lane, 4)
        if self.is_quartered:
            high = lane // 16 * 4
            if slot == 0:
                row, column = (member + high, i) if self.layouts[0] == "row" else (i + high, member)
            elif slot == 1:
                row, column = (member, i + high) if self.layouts[1] == "row" else (i, member + high)
            elif self.types[slot] == "f16":
                row, column = member + high, i
            else:
                row, column = (lane & 1) + (i & 2) + high, (i & 4) + (lane & 2) + (i & 1)
            return group % 4, row, column
        if slot >= 2:
            return 0, group + i // 2 * 8, member * 2 + i % 2
        packed = max(32 // BITS[self.types[slot]], 1)
        register, within = divmod(i, packed)
        if slot == 1:
            return 0, (register * 4 + member) * packed + within, group
        step, half = divmod(register, self.m // 8)
        return 0, group + half * 8, (step * 4 + member) * packed + within

    def positions(self, slot: int) -> dict[Place, int]:
        """The first bit of each element in its slot."""
        rows, columns = [(self.m, self.k), (self.k, self.n), (self.m, self.n)][min(slot, 2)]
        bits = BITS[self.types[slot]]
        if self.name.startswith("wmma"):
            least = 128 // bits
            by_rows = self.layouts[slot == 1] == "row"
            down, across = (max(columns, least), 1) if by_rows else (1, max(rows, least))
            return {(0, r, c): (r * down + c * across) * bits for r in range(rows) for c in range(columns)}
        packed, each = max(32 // bits, 1), rows * columns // (8 if self.is_quartered else 32)
        return {
            self.place(slot, lane, i): (i // packed * 32 + lane) * 64 + i % packed * bits
            for lane in range(32)
            for i in range(each)
        }

    def random_element(self, slot: int, trial: int) -> float:
        """Floats are such that every sum is exact. In odd trials, integer sums start next to their limits."""
        element = self.types[slot]
        if element == "s32":
            near = random.randrange(1 << BITS[self.types[0]] * 2)
            return random.choice([2**31 - 1 - near, near - 2**31]) if trial % 2 else random.randrange(-9999, 9999)
        if element[0] in "su" or element == "b1":
            return random.getrandbits(BITS[element]) - (1 << BITS[element] - 1 if element[0] == "s" else 0)
        if element == "f64":
            return random.randint(-(2**22), 2**22) / 1024
        return random.randint(-8, 8) if "f16" in self.types[2:] else random.randint(-127, 127) / 8

    def result(self, a: Matrix, b: Matrix, c: Matrix) -> tuple[Matrix, int]:
        """D, and how many of its sums overflow."""
        d: Matrix = {}
        overflows = 0
        for (p, i, j), start in c.items():
            pairs = [(a[p, i, k], b[p, k, j]) for k in range(self.k)]
            total = start + sum(x != y if ".xor." in self.name else x * y for x, y in pairs)
            if self.types[3] == "s32" and not -(2**31) <= total < 2**31:
                overflows += 1
                total = min(max(total, -(2**31)), 2**31 - 1) if "satfinite" in self.name else total
            d[p, i, j] = total
        return d, overflows

    def pack(self, slot: int, matrix: Matrix) -> bytes:
        """The contents of a slot."""
        bits = sum(encode(matrix[place], self.types[slot]) << at for place, at in self.positions(slot).items())
        return bits.to_bytes(SLOT, "little")


def run(program: Path, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Runs an executable to its end."""
    return subprocess.run([program], input=given, capture_output=True, timeout=300, check=False)


def check_matrices(program: Path) -> list[str]:
    """Runs every matrix instruction, and returns what is wrong."""
    random.seed(1)
    names = re.findall(r"// KERNEL: (\S+)", program.with_suffix(".mlir").read_text())
    given, wanted, problems = bytearray(), [], []
    for instruction in map(Instruction, names):
        overflows = 0
        for trial in range(TRIALS):
            inputs = [{at: instruction.random_element(s, trial) for at in instruction.positions(s)} for s in range(3)]
            d, count = instruction.result(*inputs)
            overflows += count
            given += b"".join(instruction.pack(slot, matrix) for slot, matrix in enumerate(inputs)) + bytes(SLOT)
            wanted.append((instruction.name, trial, instruction.pack(3, d)))
        if instruction.types[3] == "s32" and overflows == 0:
            problems.append(f"no sum of {instruction.name} overflows")
    finished = run(program, bytes(given))
    if finished.returncode != 0 or not names:
        return [finished.stderr.decode()]
    for index, (name, trial, expected) in enumerate(wanted):
        if finished.stdout[(4 * index + 3) * SLOT :][:SLOT] != expected:
            problems.append(f"{name} is wrong in trial {trial}")
    print(f"{len(names)} matrix instructions, with {TRIALS} sets of data each")
    return problems


def cublas_speed() -> float:
    """TFLOP/s of the example's product through PyTorch, on like data and timed in the same way."""
    torch = importlib.import_module("torch")
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    a, b, c = ((torch.rand(4096, 4096, device="cuda") * 2 - 1).half() for _ in range(3))

    def repeat(count: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            torch.matmul(a, b, out=c)
        torch.cuda.synchronize()
        return time.perf_counter() - start

    repeat(20)
    return 100 * 2 * 4096**3 / repeat(100) / 1e12


def check_matmul(program: Path) -> list[str]:
    """Takes turns with cuBLAS three times, and compares the medians."""
    ours, theirs = [], []
    for _ in range(3):
        finished = run(program)
        found = re.fullmatch(r"TFLOP/s: (\S+)\nall elements are right\n", finished.stdout.decode())
        if finished.returncode != 0 or not found:
            return [(finished.stdout + finished.stderr).decode()]
        ours.append(round(float(found[1])))
        theirs.append(round(cublas_speed()))
    share = statistics.median(ours) / statistics.median(theirs)
    print(f"TFLOP/s: {ours}, and cuBLAS {theirs}: {share:.0%}")
    return [] if share >= LEAST_SHARE_OF_CUBLAS else ["it is too slow"]


def check_output(program: Path) -> list[str]:
    """Compares what a program does with what its source says."""
    source, finished = program.with_suffix(".mlir"), run(program)
    lines = source.read_text().splitlines()
    output, errors = finished.stdout.decode(), finished.stderr.decode()
    is_right = finished.returncode == 0 and output.splitlines() == [x[4:] for x in lines if x.startswith("//> ")]
    for number, line in enumerate(lines, 1):
        if "// error: " in line:
            pattern = f"{source.name}:{number}:\\d+: error: .*{re.escape(line.split('// error: ')[1])}"
            is_right = finished.returncode == 1 and re.search(pattern, errors) is not None
    return [] if is_right else [f"it exited with {finished.returncode} after\n{output}{errors}"]


def main() -> int:
    """Returns the exit status."""
    special = {"matrices": check_matrices, "matmul": check_matmul}
    programs = sorted([*FOLDER.glob("*.cranelift"), *FOLDER.glob("*.llvm")])
    failures = 0
    for program in programs:
        problems = special.get(program.stem, check_output)(program)
        failures += bool(problems)
        print("FAILED" if problems else "ok", program.name, *(f"\n    {problem}" for problem in problems), flush=True)
    print(f"{len(programs) - failures} of {len(programs)} passed")
    return 1 if failures or not programs else 0


if __name__ == "__main__":
    sys.exit(main())
