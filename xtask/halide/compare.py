"""Runs pipelines through Halide and through Terrace, and compares results or times. `cargo xtask halide` starts it."""

import argparse
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import textwrap
import timeit
from pathlib import Path

import arithmetic  # noqa: F401
import halide as hl
import images  # noqa: F401
import numpy as np
import schedules  # noqa: F401
from case import CASES, Array, Case, buffer_of, dtype_of

BACKENDS = ["cranelift", "llvm"]
KEPT = Path(__file__).parents[2] / "tests" / "halide"
KEPT_NAMES = ["blur_scheduled", "equalise", "lookup_scheduled", "matmul_scheduled", "interleaved", "atomics"]
KEPT_NAMES += [
    "reductions",
    "tail_predicatestores",
    "tuples",
    "fixed_point",
    "float_functions",
    "tone_scheduled",
    "smooth_scheduled",
    "playground",
]
EXAMPLE = Path(__file__).parents[2] / "www/src/playground/examples/halide.mlir"
EXAMPLE_MARK = "// The rest is imported.\n"


class Failure(Exception):
    pass


def run(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=600)
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))}\n{done.stderr[-2000:]}")
    return done.stdout


class Trial:
    """One pipeline at one size, with its files in a folder."""

    def __init__(self, name: str, terrace: Path, folder: Path, width: int, height: int) -> None:
        self.name, self.terrace, self.folder, self.case = name, terrace, folder, Case(width, height)
        CASES[name](self.case)
        self.pipeline = hl.Pipeline([func for func, _ in self.case.outputs])
        self.parameters = [parameter for parameter, _ in self.case.arguments]
        self.values = [value for _, value in self.case.arguments]
        self.outputs = [np.zeros(sizes[::-1], dtype_of(ty)) for func, sizes in self.case.outputs for ty in func.types()]
        self.stmt, self.ir = folder / f"{name}.stmt", folder / f"{name}.mlir"
        self.pipeline.compile_to_lowered_stmt(str(self.stmt), self.parameters)
        header = next(line for line in self.stmt.read_text().splitlines() if line.startswith("external"))
        _, _, self.entry, *self.names = header.translate(str.maketrans("(,){", "    ")).split()

    def translate(self, *flags: str) -> None:
        for name, contents in self.case.embedded.items():
            np.save(self.folder / f"{name}.npy", contents)
            flags += (f"--halide-buffer={name}={self.folder / name}.npy",)
        run(self.terrace, "translate", "--import-halide", self.stmt, "-o", self.ir, *flags)

    def realize(self) -> None:
        for parameter, value in zip(self.parameters, self.values, strict=True):
            parameter.set(buffer_of(value) if isinstance(value, np.ndarray) else value)
        self.pipeline.realize([buffer_of(output) for output in self.outputs])

    def main_flags(self) -> list[str]:
        """Has Terrace's main use these sizes and scalars."""
        flags = ["--with-main"]
        for name, value in zip(self.names, self.values + self.outputs, strict=True):
            if not isinstance(value, np.ndarray):
                flags.append(f"--main-value={name}={float(value)}")
            elif value.shape:
                flags.append(f"--main-size={name}={'x'.join(map(str, value.shape[::-1]))}")
        return flags

    def use_main_inputs(self) -> None:
        """The inputs that Terrace's main makes."""
        for at, value in enumerate(self.values):
            if isinstance(value, np.ndarray):
                mixed = (np.arange(value.size, dtype="uint32") + ((at + 1) << 24)) * 0x9E3779B1
                byte = ((mixed ^ (mixed >> 15)) * 0x9E3779B1 >> 24).reshape(value.shape)
                self.values[at] = (byte / 256 if value.dtype.kind == "f" else byte).astype(value.dtype)

    def compare(self) -> str:
        self.realize()
        self.translate()
        if shutil.which("mlir-opt-22"):
            run("mlir-opt-22", self.ir, "-o", self.folder / "accepted.mlir")
        for backend in BACKENDS:
            arguments = []
            for at, value in enumerate(self.values):
                np.save(self.folder / f"in{at}.npy", value)
                given = self.folder / f"in{at}.npy" if isinstance(value, np.ndarray) else str(value).lower()
                arguments.append(f"--input={given}")
            for at, output in enumerate(self.outputs):
                np.save(self.folder / f"out{at}.npy", np.zeros_like(output))
                arguments.append(f"--inout={self.folder}/out{at}.npy")
            run(self.terrace, "run", self.ir, "-e", self.entry, "--backend", backend, *arguments)
            for at, expected in enumerate(self.outputs):
                require_equal(np.load(self.folder / f"out{at}.npy"), expected, f"output {at} under {backend}")
        return "equal"

    def time(self) -> str:
        self.use_main_inputs()
        call = self.pipeline.compile_to_callable(self.parameters)
        arguments = [buffer_of(x) if isinstance(x, np.ndarray) else x for x in self.values + self.outputs]
        self.translate(*self.main_flags())
        best = dict.fromkeys(["halide", *BACKENDS], float("inf"))
        for _ in range(3):
            best["halide"] = min(
                best["halide"], 1000 * min(timeit.repeat(lambda: call(*arguments), number=1, repeat=20))
            )
            for backend in BACKENDS:
                printed = run(self.terrace, "run", self.ir, "--backend", backend)
                best[backend] = min(best[backend], float(printed.split()[-1]))
        ratios = (f"{backend} {best[backend]:7.3f} ms {best[backend] / best['halide']:5.2f}x" for backend in BACKENDS)
        return f"Halide {best['halide']:7.3f} ms   " + "   ".join(ratios)

    def keep(self) -> str:
        """Writes the statement for the tests, and beside it the flags of a main and the checksums it must print."""
        if self.name == "playground":
            self.translate("--mlir-print-local-scope")
            function = textwrap.dedent("".join(self.ir.read_text().strip().splitlines(keepends=True)[1:-1]))
            EXAMPLE.write_text(EXAMPLE.read_text().partition(EXAMPLE_MARK)[0] + EXAMPLE_MARK + function)
            return "kept"
        self.use_main_inputs()
        self.realize()
        lines = self.main_flags()
        for name, contents in self.case.embedded.items():
            np.save(KEPT / f"{name}.npy", contents)
            lines.append(f"--halide-buffer={name}={name}.npy")
        for name, output in zip(self.names[len(self.values) :], self.outputs, strict=True):
            weighted = output.ravel().astype("float64" if output.dtype.kind == "f" else "int64")
            lines.append(f"checksum of {name}: {(weighted * (np.arange(output.size) % 16 + 1)).sum()}")
        shutil.copy(self.stmt, KEPT)
        (KEPT / f"{self.name}.txt").write_text("\n".join(lines) + "\n")
        return "kept"


def require_equal(found: Array, expected: Array, what: str) -> None:
    is_float = expected.dtype.kind == "f"
    differs = ~np.isclose(found, expected, rtol=1e-5, atol=1e-5, equal_nan=True) if is_float else found != expected
    if differs.any():
        at = tuple(int(index) for index in np.argwhere(differs)[0])
        planes = sorted({int(index[0]) for index in np.argwhere(differs)}) if found.ndim == 3 else "all"
        raise Failure(f"{what} has {found[at]} at {at}, and Halide {expected[at]}; wrong planes: {planes}")


def attempt(name: str, options: argparse.Namespace) -> None:
    size = (1921, 1081) if options.action == "time" else (67, 45)
    with tempfile.TemporaryDirectory() as temporary:
        try:
            trial = Trial(name, options.terrace, options.folder or Path(temporary), *size)
            print(f"{name:34}{getattr(trial, options.action)()}", flush=True)
        except Failure as failure:
            sys.exit(f"{name:34}FAILED: {failure}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terrace", type=Path)
    parser.add_argument("action", choices=["compare", "time", "keep"])
    parser.add_argument("filters", nargs="*", help="parts of the pipelines' names")
    parser.add_argument("--folder", type=Path, help="where to leave the statements and the IR")
    options = parser.parse_args()
    usual = {"compare": [""], "time": ["_scheduled"], "keep": KEPT_NAMES}[options.action]
    names = [name for name in CASES if any(part in name for part in options.filters or usual)]
    failed = []
    for name in KEPT_NAMES if options.action == "keep" and not options.filters else names:
        # Halide numbers the names that a process has used before.
        process = multiprocessing.get_context("fork").Process(target=attempt, args=(name, options))
        process.start()
        process.join()
        failed += [name] if process.exitcode else []
    if failed or not names:
        sys.exit(f"failed: {', '.join(failed)}" if failed else "no pipeline has such a name")


if __name__ == "__main__":
    main()
