//! Replays simulated input, and compares the answers with those that Lapwing gave.

mod steps;
#[rustfmt::skip]
#[allow(clippy::approx_constant)]
mod vectors;

/// The number of the first step whose answer differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FailedStep(pub usize);

/// Gives the number of steps that passed. It keeps the model's whole state on the stack.
pub fn run() -> Result<usize, FailedStep> {
    let (mut bench, mut rest) = (steps::Bench::new(), &vectors::VALUES[..]);
    for (number, &(time, op, index, count)) in vectors::STEPS.iter().enumerate() {
        let values;
        (values, rest) = rest.split_at(count.into());
        if !bench.passes(time, op, index.into(), values) {
            return Err(FailedStep(number));
        }
    }
    Ok(vectors::STEPS.len())
}

/// The arithmetic is the same on every processor, so the answers are too.
fn agree(found: &[f32], expected: &[f32]) -> bool {
    let is_same = |(found, expected): (&f32, &f32)| found == expected || (found.is_nan() && expected.is_nan());
    found.len() == expected.len() && found.iter().zip(expected).all(is_same)
}

#[test]
fn gives_the_same_answers_as_lapwing() {
    assert_eq!(run(), Ok(vectors::STEPS.len()));
}
