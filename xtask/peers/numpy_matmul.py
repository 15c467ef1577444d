"""Does in NumPy what `benches/matmul.mlir` does, and prints the same two numbers."""

import importlib
import time

SIZE = 1024
ROUNDS = 50


def main() -> None:
    numpy = importlib.import_module("numpy")
    i, j = numpy.indices((SIZE, SIZE))
    a, b = ((i * 3 + j * 5) % 7 - 2).astype("float32"), ((i * 7 + j * 2) % 11 - 4).astype("float32")
    c = numpy.empty_like(a)
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        numpy.matmul(a, b, out=c)
        times.append(time.perf_counter() - start)
    print(c.astype("int64").sum(), min(times))


if __name__ == "__main__":
    main()
