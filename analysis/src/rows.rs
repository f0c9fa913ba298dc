//! Sums of rows, which hold one time for each location or rank.

pub(crate) fn add(sums: &mut [f64], row: &[f64]) {
    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
}

/// `None` is a row of zeros that costs nothing.
pub(crate) fn sum_of_rows(first: Option<Vec<f64>>, second: Option<Vec<f64>>) -> Option<Vec<f64>> {
    match (first, second) {
        (Some(mut sums), Some(row)) => {
            add(&mut sums, &row);
            Some(sums)
        }
        (first, second) => first.or(second),
    }
}

/// Unlike `Iterator::sum`, this never gives -0.
pub(crate) fn sum(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |sum, value| sum + value)
}
