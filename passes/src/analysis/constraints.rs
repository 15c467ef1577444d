//! Proving that linear constraints have no integer solution, by eliminating one variable after another (Fourier and
//! Motzkin) and rounding each bound to the integers.

use terrace_ir::affine::gcd;

/// Elimination can square the number of constraints at each step, so it gives up at this many.
const ROW_LIMIT: usize = 256;

/// A sum of multiples of variables and a constant. Missing coefficients are 0. Operations return None on overflow.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Row {
    coefficients: Vec<i64>,
    constant: i64,
}

impl Row {
    pub fn variable(index: usize) -> Self {
        Self { coefficients: (0..=index).map(|other| (other == index).into()).collect(), constant: 0 }
    }

    fn get(&self, index: usize) -> i64 {
        self.coefficients.get(index).copied().unwrap_or(0)
    }

    /// `self * own + other * factor`.
    pub fn combine(&self, own: i64, other: &Self, factor: i64) -> Option<Self> {
        let sum = |a: i64, b: i64| a.checked_mul(own)?.checked_add(b.checked_mul(factor)?);
        let indices = 0..self.coefficients.len().max(other.coefficients.len());
        let coefficients = indices.map(|index| sum(self.get(index), other.get(index))).collect::<Option<_>>()?;
        Some(Self { coefficients, constant: sum(self.constant, other.constant)? })
    }

    pub fn plus(&self, constant: i64) -> Option<Self> {
        Some(Self { constant: self.constant.checked_add(constant)?, ..self.clone() })
    }

    pub fn times(&self, factor: i64) -> Option<Self> {
        self.combine(factor, &Self::default(), 0)
    }
}

/// Divides a constraint by the common factor of its coefficients, rounding the constant down. Returns whether that was
/// exact, or None if all coefficients are 0.
pub(crate) fn tighten(coefficients: &mut [i64], constant: &mut i64) -> Option<bool> {
    let common = coefficients.iter().fold(0, |common, coefficient| gcd(common, coefficient.unsigned_abs()));
    let common = i64::try_from(Some(common).filter(|&common| common != 0)?).unwrap_or(1);
    coefficients.iter_mut().for_each(|coefficient| *coefficient /= common);
    let is_exact = *constant % common == 0;
    *constant = constant.div_euclid(common);
    Some(is_exact)
}

/// Each row is 0 if its flag is set, and otherwise at least 0.
pub(crate) type Constraints = Vec<(Row, bool)>;

/// False also where it cannot be told.
pub(crate) fn is_contradictory(mut constraints: Constraints) -> bool {
    loop {
        let mut rows = Vec::new();
        for (mut row, is_equality) in constraints {
            match tighten(&mut row.coefficients, &mut row.constant) {
                None if row.constant < 0 || (is_equality && row.constant != 0) => return true,
                None => {}
                Some(false) if is_equality => return true,
                Some(_) => rows.push((row, is_equality)),
            }
        }
        rows.sort();
        rows.dedup();
        match (1..=ROW_LIMIT).contains(&rows.len()).then(|| eliminate_one(&rows)).flatten() {
            Some(fewer) => constraints = fewer,
            None => return false,
        }
    }
}

/// Constraints that follow from the given ones, and have one variable less.
fn eliminate_one(rows: &[(Row, bool)]) -> Option<Constraints> {
    let variables = |row: &Row| (0..row.coefficients.len()).filter(|&index| row.get(index) != 0).collect::<Vec<_>>();
    let equalities = rows.iter().filter(|(_, is_equality)| *is_equality);
    let pivots = equalities.flat_map(|(row, _)| variables(row).into_iter().map(move |index| (row, index)));
    if let Some((pivot, index)) = pivots.min_by_key(|(row, index)| row.get(*index).unsigned_abs()) {
        let (scale, sign) = (pivot.get(index).checked_abs()?, pivot.get(index).signum());
        let substitute = |(row, is_equality): &(Row, bool)| {
            Some((row.combine(scale, pivot, row.get(index).checked_mul(-sign)?)?, *is_equality))
        };
        return rows.iter().map(substitute).collect();
    }
    let with_sign = |index, sign| rows.iter().map(|(row, _)| row).filter(move |row| row.get(index).signum() == sign);
    let count = rows.iter().map(|(row, _)| row.coefficients.len()).max()?;
    let present = (0..count).filter(|&index| with_sign(index, 0).count() < rows.len());
    let index = present.min_by_key(|&index| with_sign(index, 1).count() * with_sign(index, -1).count())?;
    let pairs = with_sign(index, 1).flat_map(|lower| with_sign(index, -1).map(move |upper| (lower, upper)));
    let combined = pairs.map(|(lower, upper)| lower.combine(upper.get(index).checked_neg()?, upper, lower.get(index)));
    combined.chain(with_sign(index, 0).cloned().map(Some)).map(|row| Some((row?, false))).collect()
}
