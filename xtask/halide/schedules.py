"""Small pipelines that reach the rest of Halide's statements."""

import random
from pathlib import Path

import halide as hl
import numpy as np
from case import CASES, Case, c, case, func, x, xi, xo, y, yi, yo

edge = hl.BoundaryConditions.repeat_edge


def tail(p: Case, strategy: str) -> None:
    source = p.image("input", "int16")
    inner = func("inner", edge(source)[x + 1, y] * 3 - hl.i16(x))
    if strategy.endswith("Blend"):
        inner[x, y] += 1
    out = func("out", inner[x, y] + inner[x + 1, y] + source[x, y])
    inner.compute_at(out, y)
    if strategy in ("RoundUp", "PredicateLoads", "PredicateStores"):
        inner.vectorize(x, 8, getattr(hl.TailStrategy, strategy))
    elif strategy.endswith("Blend"):
        inner.update().vectorize(x, 8, getattr(hl.TailStrategy, strategy))
    else:
        out.vectorize(x, 8, getattr(hl.TailStrategy, strategy))
    p.output(out)


def boundary(p: Case, name: str) -> None:
    source = p.image("input", "uint8")
    padded = getattr(hl.BoundaryConditions, name)(source, *([7] if name == "constant_exterior" else []))
    p.output(func("out", padded[x - 5, y + 3] + padded[x + 9, y - 40]).vectorize(x, 16))


def add_variants(define: object, prefix: str, variants: str) -> None:
    assert callable(define)
    for variant in variants.split():
        CASES[f"{prefix}_{variant.lower()}"] = lambda p, variant=variant: define(p, variant)  # type: ignore[misc]


add_variants(tail, "tail", "RoundUp GuardWithIf Predicate PredicateLoads PredicateStores ShiftInwards")
add_variants(tail, "tail", "ShiftInwardsAndBlend RoundUpAndBlend")
add_variants(boundary, "boundary", "constant_exterior repeat_image mirror_image")


@case
def tuples(p: Case) -> None:
    source = p.image("input", "int32")
    r = hl.RDom([(0, p.width)])
    best = func("best", (source[0, y], 0, hl.f32(0)), y)
    better = source[r.x, y] > best[y][0]
    best[y] = (hl.max(source[r.x, y], best[y][0]), hl.select(better, r.x, best[y][1]), best[y][2] + 1)
    best.compute_root().vectorize(y, 4).update().vectorize(y, 4, hl.TailStrategy.GuardWithIf)
    p.output(func("pair", (best[y][0] / 2 - source[x, y] / 2, hl.u8(best[y][1]), best[y][2])).parallel(y))
    p.output(func("second", hl.argmin(source[r.x, y])[0], y), p.height)


@case
def argument_order(p: Case) -> None:
    gain = p.scalar("zgain", hl.UInt(8), 200)
    second = p.image("second", "uint8")
    shift = p.scalar("by", hl.Int(32), -3)
    first = p.image("first", "float64")
    on = p.scalar("on", hl.Bool(), True)
    bias = p.scalar("bias", hl.Float(64), 0.1)
    big = p.scalar("big", hl.Int(64), -(2**40))
    value = hl.f64(edge(second)[x + shift, y] * gain) + first[x, y] + bias
    p.output(func("z", hl.select(on, value, -value)).parallel(y))
    p.output(func("a", hl.i64(x) * big + y))


@case
def triangle(p: Case) -> None:
    source = p.image("input", "uint16")
    r = hl.RDom([(0, p.width), (0, p.height)])
    r.where(r.x * r.x + r.y * r.y < 900)
    r.where(r.x >= r.y)
    out = func("out", source[x, y])
    out[r.x, r.y] = out[r.x, r.y] / 2 + hl.u16(r.x)
    out.update().vectorize(r.x, 8)
    p.output(out)


@case
def folded(p: Case) -> None:
    source = edge(p.image("input", "int32"))
    small = func("small", source[x, y] >> 8)
    middle = func("middle", small[x, y - 1] + small[x, y + 1])
    out = func("out", middle[x - 1, y - 2] + middle[x + 1, y + 2])
    small.store_root().compute_at(out, y).fold_storage(y, 3)
    middle.store_root().compute_at(out, y).vectorize(x, 4)
    p.output(out)


@case
def sliding_vectors(p: Case) -> None:
    inner = func("inner", edge(p.image("input", "uint8"))[x, y] / 4)
    out = func("out", inner[x - 1, y] + inner[x, y] + inner[x + 1, y]).vectorize(x, 8)
    inner.store_at(out, y).compute_at(out, x).vectorize(x, 8)
    p.output(out)


@case
def specialised(p: Case) -> None:
    source = p.image("input", "uint8", p.width, p.height, 3)
    mode = p.scalar("mode", hl.Int(32), 2)
    source.dim(0).set_stride(hl.Expr())
    out = func("out", hl.select(mode == 1, source[x, y, c], 255 - source[x, y, 2 - c]), x, y, c)
    out.bound(c, 0, 3).reorder(c, x, y).unroll(c)
    out.specialize(mode == 1).vectorize(x, 8)
    out.specialize(source.dim(0).stride() == 1).vectorize(x, 16).parallel(y)
    out.specialize(mode == 7)
    out.specialize_fail("no such mode")
    p.output(out, p.width, p.height, 3)


@case
def interleaved(p: Case) -> None:
    source = p.image("input", "uint8", 3, p.width, p.height)
    source.dim(0).set_bounds(0, 3).dim(1).set_stride(3)
    out = func("out", hl.mux(c, [source[2, x, y], source[1, x, y] / 2, source[0, x, y] + 1]), c, x, y)
    out.output_buffer().dim(0).set_bounds(0, 3).dim(1).set_stride(3)
    p.output(out.bound(c, 0, 3).unroll(c).vectorize(x, 16), 3, p.width, p.height)


@case
def strided(p: Case) -> None:
    source = p.image("input", "int16", 4 * p.width + 3, p.height)
    flipped = source[p.width - 1 - x, y] + source[x / 3, y]
    out = func("out", source[2 * x, y] - source[2 * x + 1, y] + source[3 * x, y] * source[4 * x + 3, y] + flipped)
    p.output(out.vectorize(x, 8))
    p.output(func("turned", source[y, x]).tile(x, y, xi, yi, 4, 4).vectorize(xi).vectorize(yi), p.height, p.width)
    p.output(func("columns", source[x, y]).vectorize(y, 4))


@case
def atomics(p: Case) -> None:
    source = p.image("input", "uint8")
    r = hl.RDom(source)
    level = hl.i32(source[r.x, r.y])
    counts, weights, highest = func("counts", 0, x), func("weights", hl.f32(0), x), func("highest", hl.u16(0), x)
    counts[level] += 1
    weights[level / 4] += 0.5
    highest[level % 8] = hl.max(highest[level % 8], hl.u16(r.x * r.y))
    counts.update().atomic().parallel(r.y).vectorize(r.x, 8)
    for out in (weights, highest):
        out.update().atomic().parallel(r.y)
    p.output(counts, 256)
    p.output(weights, 64)
    p.output(highest, 8)


@case
def locked(p: Case) -> None:
    source = p.image("input", "uint8")
    r = hl.RDom(source)
    best = func("best", (0, 0), x)
    level, at = hl.i32(source[r.x, r.y]) % 4, r.x + r.y * 1000
    best[level] = (hl.max(best[level][0], at), hl.select(best[level][0] < at, r.x, best[level][1]))
    best.compute_root().update().atomic(True).parallel(r.y)
    p.output(func("out", best[x][0] + best[x][1], x), 4)


@case
def reductions(p: Case) -> None:
    source = p.image("input", "uint8")
    r = hl.RDom([(0, 32)])
    value = source[r.x, y]
    total, least, every = func("total", 0, y), func("least", hl.u8(255), y), func("every", hl.cast(hl.Bool(), 1), y)
    total[y] += hl.i32(value) * hl.i32(hl.i8(source[r.x + 1, y]))
    least[y] = hl.min(least[y], value)
    every[y] = every[y] & (value > 3)
    for out in (total, least, every):
        out.update().atomic().vectorize(r.x, 16)
        p.output(out, p.height)
    taps = hl.RDom([(0, 4)])
    dots = func("dots", hl.i32(0))
    dots[x, y] += hl.i32(source[4 * x + taps.x, y]) * 3
    dots.update().atomic().vectorize(taps.x).vectorize(x, 4)
    p.output(dots, 8, p.height)


@case
def factored(p: Case) -> None:
    source = p.image("input", "uint16")
    r = hl.RDom(source)
    total = hl.Func("total")
    total[()] = hl.u64(0)
    total[()] += hl.u64(source[r.x, r.y])
    total.update().rfactor(r.y, y).compute_root().update().parallel(y)
    p.outputs.append((total, ()))


@case
def nested_tasks(p: Case) -> None:
    source = edge(p.image("input", "float32"))
    inner = func("inner", source[x, y] * 2)
    other = func("other", source[x, y] + 1)
    out = func("out", inner[x, y] + inner[x + 1, y + 1] + other[x, y - 1] + hl.f32(c), x, y, c)
    out.tile(x, y, xo, yo, xi, yi, 16, 8).fuse(xo, yo, xo).parallel(xo).parallel(c).unroll(xi, 2)
    inner.compute_at(out, xo).store_in(hl.MemoryType.Stack).align_storage(x, 8)
    other.compute_at(out, c).reorder_storage(y, x).store_in(hl.MemoryType.Heap).parallel(y)
    p.output(out, p.width, p.height, 2)


@case
def fused_stages(p: Case) -> None:
    source = p.image("input", "int32")
    first, second = func("first", source[x, y] & 255), func("second", source[x, y] >> 20)
    out = func("out", first[x, y] + second[x, y])
    first.compute_at(out, y).hoist_storage_root()
    second.compute_at(out, y).hoist_storage_root().compute_with(first, x)
    p.output(out.prefetch(source, y, y, 2, hl.PrefetchBoundStrategy.NonFaulting))


@case
def skipped_stages(p: Case) -> None:
    source = p.image("input", "uint8")
    use = p.scalar("use", hl.Bool(), False)
    costly = func("costly", source[x, y] * 3).compute_root()
    mask = func("mask", source[x, y] > 100).compute_root().vectorize(x, 8)
    checked = hl.require(source.width() > 2, hl.select(use, costly[x, y], hl.u8(mask[x, y])))
    p.output(func("out", checked + source[hl.unsafe_promise_clamped(hl.i32(source[x, y]) % 5, 0, 4), y]))


@case
def kernel_table(p: Case) -> None:
    source = edge(p.image("input", "float32"))
    kernel = p.table("kernel", np.arange(15, dtype="float32").reshape(3, 5) / 7)
    r = hl.RDom(kernel)
    out = func("out", hl.sum(kernel[r.x, r.y] * source[x + r.x - 2, y + r.y - 1]))
    p.output(out.vectorize(x, 8).parallel(y))


@case
def fixed_size(p: Case) -> None:
    source = p.image("input", "int32", 34, 18)
    source.dim(0).set_bounds(0, 34).dim(1).set_bounds(0, 18).set_stride(34)
    source.set_host_alignment(4)
    inner = func("inner", source[x, y] / 8 + source[x + 2, y] / 8).compute_root()
    out = func("out", inner[x, y] - inner[x, y + 2]).bound(x, 0, 32).bound(y, 0, 16).vectorize(x, 4)
    p.output(out, 32, 16)


@case
def noise(p: Case) -> None:
    source = p.image("input", "uint8")
    p.output(func("out", source[x, y] ^ hl.u8(hl.random_uint(5))).vectorize(x, 8))


@case
def guarded_gather(p: Case) -> None:
    source, shift = p.image("input", "float32"), p.image("shift", "int8")
    scale = p.scalar("scale", hl.Float(32), 0.75)
    scale.set_range(0.25, 1.0)
    padded = hl.BoundaryConditions.constant_exterior(source, 2.0)
    moved = padded[x + shift[x, y] / 32, hl.i32(hl.floor(y * scale))]
    out = func("out", moved + source[p.width - 1 - x, y] + hl.f32(x % 3) + hl.select(x / 5 == y, 1.0, 0.0))
    p.output(out.vectorize(x, 8, hl.TailStrategy.GuardWithIf).unroll(y, 2, hl.TailStrategy.GuardWithIf))


@case
def padded_storage(p: Case) -> None:
    inner = func("inner", edge(p.image("input", "uint8"))[x, y] + 1)
    out = func("out", inner[2 * x, y] + inner[3 * x + 1, y]).vectorize(x, 16)
    inner.compute_at(out, y)
    p.output(out)


@case
def registers(p: Case) -> None:
    source = edge(p.image("input", "uint16"))
    window = func("window", source[x, y] / 4)
    out = func("out", window[x, y - 1] + window[x, y] + window[x, y + 1])
    out.tile(x, y, xo, yo, xi, yi, 8, 8).vectorize(xi)
    window.store_at(out, xo).compute_at(out, yi).store_in(hl.MemoryType.Register).vectorize(x).fold_storage(y, 4)
    p.output(out)


@case
def scatter(p: Case) -> None:
    source = p.image("input", "uint8")
    r = hl.RDom([(0, 16)])
    ordered = func("ordered", source[x, y])
    low, high = ordered[2 * r.x, y], ordered[2 * r.x + 1, y]
    ordered[hl.scatter([2 * r.x, 2 * r.x + 1]), y] = hl.gather([hl.min(low, high), hl.max(low, high)])
    ordered.update().vectorize(y, 4, hl.TailStrategy.GuardWithIf)
    p.output(ordered)
    flags = func("flags", (source[x, y] > 100) & (x != y))
    p.output(flags.vectorize(x, 8, hl.TailStrategy.GuardWithIf))


def automatic(p: Case, variant: str) -> None:
    scheduler, name = variant.split("_")
    CASES[name](p)
    for parameter, value in p.arguments:
        if isinstance(value, np.ndarray):
            parameter.set_estimates([(0, size) for size in value.shape[::-1]])
        else:
            parameter.set_estimate(value)
    [(out, sizes)] = p.outputs
    out.set_estimates([(0, size) for size in sizes])
    hl.load_plugin(str(Path(hl.__file__).parent / "lib64" / f"libautoschedule_{scheduler.lower()}.so"))
    hl.Pipeline(out).apply_autoscheduler(hl.get_host_target(), hl.AutoschedulerParams(scheduler, {"parallelism": "2"}))


for scheduler in ("Adams2019", "Mullapudi2016"):
    add_variants(automatic, "automatic", " ".join(f"{scheduler}_{name}" for name in ("blur", "unsharp", "matmul")))


def random_schedule(p: Case, seed: str) -> None:
    """A chain of stencils, each with a schedule that is drawn by lot."""
    lot = random.Random(int(seed))
    dtype = lot.choice(["uint8", "int16", "uint16", "uint32", "float32"])
    conditions = ["repeat_edge", "repeat_image", "mirror_image", "mirror_interior"]
    stages = [getattr(hl.BoundaryConditions, lot.choice(conditions))(p.image("input", dtype))]
    for at in range(3):
        last, other = stages[-1], lot.choice(stages)
        first = last[lot.choice([x - 1, x + 2, x / 2, 2 * x, 30 - x]), y + lot.randint(-2, 2)]
        second = other[x + lot.randint(-1, 1), lot.choice([y, y + 1, y / 2])]
        mixes = [first / 2 + second / 4, hl.max(first, second), hl.select(x % 2 == 0, first, second * 3)]
        stages.append(func(f"stage{at}", lot.choice(mixes)))
    out = stages.pop()
    tails = [hl.TailStrategy.ShiftInwards, hl.TailStrategy.GuardWithIf]
    out.tile(x, y, xo, yo, xi, yi, lot.choice([8, 16, 32]), lot.choice([2, 4, 8]), lot.choice(tails))
    inner = lot.choice(["rows", "unrolled", "columns", "scalar"])
    if inner == "unrolled":
        out.vectorize(xi, 4).unroll(yi)
    elif inner != "scalar":
        out.vectorize(xi if inner == "rows" else yi)
    if lot.random() < 0.5:
        out.parallel(yo)
    level = lot.choice([xo, yo])
    for stage in stages[1:]:
        if lot.random() < 0.75:
            stage.compute_at(out, level).store_at(out, lot.choice([level, yo]))
            stage.vectorize(x, lot.choice([3, 4, 8]), lot.choice([*tails, hl.TailStrategy.RoundUp]))
    p.output(out)


add_variants(random_schedule, "random", " ".join(map(str, range(24))))
