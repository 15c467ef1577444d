//! An order of byte strings in which gzip, which looks back only 32 KiB, finds most repeats.

/// The length of the runs of bytes that are compared.
const RUN: usize = 6;
/// How many bytes back a run counts as seen.
const WINDOW: usize = 24_000;
/// A run that more strings have is in any window, and says nothing.
const MOST_HOLDERS: usize = 300;

/// The runs that some strings share.
struct Runs {
    /// For each run, the strings that have it.
    holders: Vec<Vec<usize>>,
    /// For each string, its runs.
    held: Vec<Vec<usize>>,
}

impl Runs {
    fn of(strings: &[Vec<u8>]) -> Self {
        let mut all = Vec::new();
        for (index, string) in strings.iter().enumerate() {
            all.extend(string.windows(RUN).map(|run| (run, index)));
        }
        all.sort_unstable();
        all.dedup();
        let shared = all.chunk_by(|a, b| a.0 == b.0).filter(|group| (2..=MOST_HOLDERS).contains(&group.len()));
        let holders: Vec<Vec<usize>> = shared.map(|group| group.iter().map(|&(_, index)| index).collect()).collect();
        let mut held = vec![Vec::new(); strings.len()];
        holders.iter().enumerate().for_each(|(run, all)| all.iter().for_each(|&index| held[index].push(run)));
        Self { holders, held }
    }
}

/// The positions of the strings. Each next one has the greatest share of its runs in the window; rare runs count more.
pub fn order_by_likeness(strings: &[Vec<u8>]) -> Vec<usize> {
    let Runs { holders, held } = Runs::of(strings);
    let (mut scores, mut in_window) = (vec![0i64; strings.len()], vec![0; holders.len()]);
    let (mut left, mut order, mut oldest, mut bytes) = (Vec::from_iter(0..strings.len()), Vec::new(), 0, 0);
    let mut count = |index: usize, step: i64, scores: &mut [i64]| {
        for &run in &held[index] {
            let was_seen = in_window[run] > 0;
            in_window[run] += step;
            if was_seen != (in_window[run] > 0) {
                let weight = step * (1 << 30) / (holders[run].len() << 8).isqrt() as i64;
                holders[run].iter().for_each(|&holder| scores[holder] += weight);
            }
        }
    };
    let share = |index: usize, scores: &[i64]| scores[index] / (held[index].len() as i64 + 20);
    while let Some(best) = (0..left.len()).max_by_key(|&place| share(left[place], &scores)) {
        let next = left.swap_remove(best);
        count(next, 1, &mut scores);
        order.push(next);
        bytes += strings[next].len();
        while bytes > WINDOW && oldest + 1 < order.len() {
            count(order[oldest], -1, &mut scores);
            (bytes, oldest) = (bytes - strings[order[oldest]].len(), oldest + 1);
        }
    }
    order
}
