"""Image pipelines, each without and with a schedule."""

import halide as hl
import numpy as np
from case import Case, c, case, func, plain_and_scheduled, x, xi, xo, y, yi, yo

edge = hl.BoundaryConditions.repeat_edge


@plain_and_scheduled
def blur(p: Case, scheduled: bool) -> None:
    source = edge(p.image("input", "uint16"))
    across = func("across", (source[x - 1, y] + source[x, y] + source[x + 1, y]) / 3)
    out = func("out", (across[x, y - 1] + across[x, y] + across[x, y + 1]) / 3)
    if scheduled:
        out.split(y, yo, yi, 16).parallel(yo).vectorize(x, 16)
        across.store_at(out, yo).compute_at(out, yi).vectorize(x, 16)
    p.output(out)


@plain_and_scheduled
def brighten(p: Case, scheduled: bool) -> None:
    source = p.image("input", "uint8", p.width, p.height, 3)
    factor = p.scalar("factor", hl.Float(32), 1.375)
    out = func("out", hl.u8(hl.min(hl.f32(source[x, y, c]) * factor, 255.0)), x, y, c)
    if scheduled:
        out.reorder(x, c, y).vectorize(x, 16).parallel(y)
    p.output(out, p.width, p.height, 3)


@plain_and_scheduled
def unsharp(p: Case, scheduled: bool) -> None:
    source = edge(p.image("input", "float32", p.width, p.height, 3))
    # As a literal, it would be printed with too few decimals.
    scale = p.scalar("scale", hl.Float(32), 1 / 256)
    gray = func("gray", 0.25 * source[x, y, 0] + 0.625 * source[x, y, 1] + 0.125 * source[x, y, 2] + 0.25)
    taps = {-2: 1, -1: 4, 0: 6, 1: 4, 2: 1}
    down = func("down", sum(weight * gray[x, y + at] for at, weight in taps.items()))
    soft = func("soft", sum(weight * down[x + at, y] for at, weight in taps.items()) * scale)
    ratio = func("ratio", (2 * gray[x, y] - soft[x, y]) / gray[x, y])
    out = func("out", ratio[x, y] * source[x, y, c], x, y, c)
    if scheduled:
        out.split(y, yo, yi, 16).reorder(x, c, yi, yo).parallel(yo).vectorize(x, 8)
        for stage in (gray, down, ratio):
            stage.store_at(out, yo).compute_at(out, yi).vectorize(x, 8)
    p.output(out, p.width, p.height, 3)


@plain_and_scheduled
def sobel(p: Case, scheduled: bool) -> None:
    wide = func("wide", hl.i16(hl.BoundaryConditions.mirror_interior(p.image("input", "uint8"))[x, y]))
    rows = func("rows", wide[x - 1, y] + 2 * wide[x, y] + wide[x + 1, y])
    columns = func("columns", wide[x, y - 1] + 2 * wide[x, y] + wide[x, y + 1])
    strength = hl.absd(rows[x, y - 1], rows[x, y + 1]) + hl.absd(columns[x - 1, y], columns[x + 1, y])
    out = func("out", hl.u8_sat(strength))
    if scheduled:
        out.tile(x, y, xo, yo, xi, yi, 128, 16, hl.TailStrategy.GuardWithIf).vectorize(xi, 16).parallel(yo)
        wide.compute_at(out, xo).vectorize(x, 16)
    p.output(out)


@plain_and_scheduled
def equalise(p: Case, scheduled: bool) -> None:
    source = p.image("input", "uint8")
    pixels, levels = hl.RDom(source), hl.RDom([(1, 255)])
    counts = func("counts", 0, x)
    counts[hl.i32(source[pixels.x, pixels.y])] += 1
    below = func("below", counts[0], x)
    below[levels.x] = below[levels.x - 1] + counts[levels.x]
    out = func("out", hl.u8(below[hl.i32(source[x, y])] * 255 / (source.width() * source.height())))
    counts.compute_root()
    below.compute_root()
    if scheduled:
        counts.vectorize(x, 8)
        out.vectorize(x, 16).parallel(y)
    p.output(out)


@plain_and_scheduled
def box(p: Case, scheduled: bool) -> None:
    source = p.image("input", "uint8")
    radius = p.scalar("radius", hl.Int(32), 3)
    right, down = hl.RDom([(1, source.width() - 1)]), hl.RDom([(1, source.height() - 1)])
    area = func("area", hl.u32(edge(source)[x, y]))
    area[right.x, y] += area[right.x - 1, y]
    area[x, down.x] += area[x, down.x - 1]
    area.compute_root()
    sums = edge(area, [(0, source.width()), (0, source.height())])
    low, high = -radius - 1, radius
    total = sums[x + high, y + high] - sums[x + low, y + high] - sums[x + high, y + low] + sums[x + low, y + low]
    out = func("out", hl.u8(total / hl.u32((2 * radius + 1) * (2 * radius + 1))))
    if scheduled:
        area.vectorize(x, 8).parallel(y)
        area.update(0).parallel(y)
        area.update(1).reorder(x, down.x).vectorize(x, 8)
        out.vectorize(x, 16).parallel(y)
    p.output(out)


@plain_and_scheduled
def pyramid(p: Case, scheduled: bool) -> None:
    levels, stages = [edge(p.image("input", "float32"))], []
    for level in range(3):
        f = levels[-1]
        g = func(f"half{level}", (f[x, 2 * y - 1] + 2 * f[x, 2 * y] + f[x, 2 * y + 1]) * 0.25)
        levels.append(func(f"down{level}", (g[2 * x - 1, y] + 2 * g[2 * x, y] + g[2 * x + 1, y]) * 0.25))
        stages.append(levels[-1])
    out = levels.pop()
    while levels:
        g = func(f"wide{len(levels)}", 0.25 * out[x / 2 - 1 + 2 * (x % 2), y] + 0.75 * out[x / 2, y])
        tall = 0.25 * g[x, y / 2 - 1 + 2 * (y % 2)] + 0.75 * g[x, y / 2]
        out = func(f"up{len(levels)}", hl.lerp(tall, levels.pop()[x, y], 0.5))
        stages.append(out)
    for stage in stages:
        stage.compute_root()
        if scheduled:
            stage.vectorize(x, 8, hl.TailStrategy.GuardWithIf if stage is out else hl.TailStrategy.Auto).parallel(y)
    p.output(out)


@plain_and_scheduled
def lookup(p: Case, scheduled: bool) -> None:
    source = p.image("input", "uint8")
    curve = p.table("curve", (np.sqrt(np.arange(256) / 255) * 65535).astype("uint16"))
    out = func("out", curve[hl.i32(source[x, y])])
    if scheduled:
        out.split(y, yo, yi, 8).parallel(yo).vectorize(x, 16)
    p.output(out)


@plain_and_scheduled
def matmul(p: Case, scheduled: bool) -> None:
    size = min(p.width, p.height, 509)
    left, right = p.image("left", "float32", size, size), p.image("right", "float32", size, size)
    k = hl.RDom([(0, left.width())])
    product = func("product", hl.f32(0))
    product[x, y] += left[k.x, y] * right[x, k.x]
    out = func("out", product[x, y])
    if scheduled:
        out.tile(x, y, xo, yo, xi, yi, 8, 4).vectorize(xi).unroll(yi).parallel(yo)
        product.compute_at(out, xo).vectorize(x).unroll(y)
        product.update().reorder(x, y, k.x).vectorize(x).unroll(y)
    p.output(out, size, size)


@case
def playground(p: Case) -> None:
    source = func("source", hl.i16(p.image("input", "uint8", p.width + 2, p.height + 2)[x, y]))
    across, down = hl.absd(source[x, y + 1], source[x + 2, y + 1]), hl.absd(source[x + 1, y], source[x + 1, y + 2])
    edges = func("edges", hl.i32(hl.u8_sat(3 * (across + down))) * 0x010100 + source[x + 1, y + 1])
    p.output(edges.vectorize(x, 8, hl.TailStrategy.RoundUp).parallel(y), p.width // 8 * 8, p.height)


@plain_and_scheduled
def tone(p: Case, scheduled: bool) -> None:
    light, gamma = p.image("input", "float32")[x, y], p.scalar("gamma", hl.Float(32), 0.45)
    out = func("out", hl.pow(light, gamma) * hl.exp(-light) + hl.log(light + 1))
    if scheduled:
        out.vectorize(x, 8).parallel(y)
    p.output(out)


@plain_and_scheduled
def smooth(p: Case, scheduled: bool) -> None:
    source = p.image("input", "uint8")
    wide = func("wide", hl.u16(source[hl.clamp(x, 0, source.width() - 1), hl.clamp(y, 0, source.height() - 1)]))
    down = func("down", wide[x, y - 1] + 2 * wide[x, y] + wide[x, y + 1])
    out = func("out", hl.u8((down[x - 1, y] + 2 * down[x, y] + down[x + 1, y] + 8) / 16))
    if scheduled:
        out.tile(x, y, xo, yo, xi, yi, 64, 32).vectorize(xi, 16).parallel(yo)
        down.compute_at(out, xo).vectorize(x, 16)
    p.output(out)
