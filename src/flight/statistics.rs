//! Summaries of samples. NaN is no sample, and no samples give `None`.

fn finite(values: impl IntoIterator<Item = f32>) -> impl Iterator<Item = f32> {
    values.into_iter().filter(|value| value.is_finite())
}

/// The sample that `share` of the others lie below.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = finite(values).collect();
    let last = values.len().checked_sub(1)?;
    let rank = ((last as f32 * share).round() as usize).min(last);
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

pub fn median(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    quantile(values, 0.5)
}

/// The median of steps in time, which need double precision.
pub fn median_step(mut steps_s: Vec<f64>) -> Option<f64> {
    let middle = steps_s.len() / 2;
    (!steps_s.is_empty()).then(|| *steps_s.select_nth_unstable_by(middle, f64::total_cmp).1)
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let (sum, count) = finite(values).fold((0.0, 0u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (count > 0).then(|| (sum / f64::from(count)) as f32)
}

/// The root of the mean square.
pub fn rms(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    mean(values.into_iter().map(|value| value * value)).map(f32::sqrt)
}
