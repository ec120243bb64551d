//! One field's times and values, in file order.

/// NaN is no sample.
pub type Samples = Vec<(f64, f64)>;

pub fn timed(time_s: &[f64], values: &[f32]) -> Samples {
    time_s.iter().zip(values).map(|(&time_s, &value)| (time_s, value.into())).collect()
}

/// The same times with other values.
pub fn converted(mut samples: Samples, convert: &dyn Fn(f64) -> f64) -> Samples {
    samples.iter_mut().for_each(|(_, value)| *value = convert(*value));
    samples
}

/// The samples whose value differs from the one before.
pub fn changes(samples: &[(f64, f64)]) -> Samples {
    samples.windows(2).filter(|pair| pair[0].1 != pair[1].1 && !pair[1].1.is_nan()).map(|pair| pair[1]).collect()
}
