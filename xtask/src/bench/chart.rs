//! The README's chart: one bar for each group of rows.

use std::fmt::Write;

const LABELS: [(&str, &str); 6] = [
    ("print", "Read and print"),
    ("optimize", "Canonicalise and CSE"),
    ("lower", "Lower to the LLVM dialect"),
    ("latency", "Small program, source to answer"),
    ("kernel", "Loop kernels, Cranelift"),
    ("clang", "Loop kernels, clang"),
];

const LABEL_WIDTH: f64 = 230.0;
const LONGEST_BAR: f64 = 360.0;
const ROW_HEIGHT: usize = 28;

/// The geometric mean of each group that has rows.
pub fn means(speeds: &[(String, f64)]) -> Vec<(&'static str, f64)> {
    let mean = |(group, _): (&'static str, _)| {
        let own = speeds.iter().filter(|(name, _)| name.split('/').next() == Some(group));
        let logarithms: Vec<f64> = own.map(|(_, speed)| speed.ln()).collect();
        (!logarithms.is_empty()).then(|| (group, (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()))
    };
    LABELS.into_iter().filter_map(mean).collect()
}

pub fn draw(means: &[(&str, f64)]) -> String {
    let unit = LONGEST_BAR / means.iter().map(|&(_, mean)| mean).fold(1.0, f64::max);
    let (width, bottom, one) =
        (LABEL_WIDTH + LONGEST_BAR + 60.0, (means.len() + 1) * ROW_HEIGHT + 8, LABEL_WIDTH + unit);
    let mut shapes = String::new();
    for (row, (group, mean)) in (1..).zip(means) {
        let label = LABELS.iter().find(|(name, _)| name == group).map_or(*group, |&(_, label)| label);
        let (top, length) = (row * ROW_HEIGHT + 10, mean * unit);
        let (baseline, left, right) = (top + 14, LABEL_WIDTH - 8.0, LABEL_WIDTH + length + 6.0);
        let _ = writeln!(
            shapes,
            r##"<text x="{left}" y="{baseline}" text-anchor="end">{label}</text>
<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.0}" height="19" fill="#2f6fb3"/>
<text x="{right:.0}" y="{baseline}">{mean:.1}x</text>"##
        );
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="{LABEL_WIDTH}" y="22" font-weight="bold">Times as fast as MLIR 22, on two cores</text>
{shapes}<path d="M{one:.0} 32V{bottom}" stroke="black" stroke-dasharray="3"/>
<text x="{one:.0}" y="{caption}" text-anchor="middle">MLIR</text>
</svg>
"##,
        height = bottom + 24,
        caption = bottom + 15,
    )
}
