//! The broad learning system and the LSTM as estimators.

use lapwing::flight::statistics::rms;
use lapwing::learn::RidgeParams;
use lapwing::learn::broad::BroadRegressionParams;
use lapwing::learn::sequence::LstmParams;
use lapwing::sim::random::Random;
use ndarray::Array2;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const ROWS: usize = 1500;

fn inputs(seed: u64) -> Array2<f32> {
    let mut random = Random::new(seed);
    Array2::from_shape_simple_fn((ROWS, 3), || random.between(-1.0, 1.0))
}

/// Every seventh row has no target.
fn targets(law: impl Fn(usize) -> f32) -> Array2<f32> {
    Array2::from_shape_fn((ROWS, 1), |(row, _)| if row % 7 == 0 { f32::NAN } else { law(row) })
}

#[test]
fn the_broad_system_learns_a_curve_that_ridge_regression_cannot() {
    let law = |inputs: &Array2<f32>| targets(|row| 5.0 + inputs[[row, 0]] * inputs[[row, 1]] + inputs[[row, 2]]);
    let (seen, unseen) = (inputs(1), inputs(2));
    let broad = BroadRegressionParams::default().fit(seen.view(), law(&seen).view()).unwrap();
    let ridge = RidgeParams::default().fit(seen.view(), law(&seen).view()).unwrap();
    broad.check().unwrap();
    let [broad, ridge] = [broad, ridge].map(|model| rms(model.predict(unseen.view()) - law(&unseen)).unwrap());
    assert!(broad < 0.3 * ridge, "{broad} against {ridge}");
}

#[test]
fn the_lstm_recalls_an_earlier_row() {
    let law = |inputs: &Array2<f32>| targets(|row| 5.0 + inputs[[row.saturating_sub(2), 0]]);
    let (seen, unseen) = (inputs(1), inputs(2));
    let lstm = LstmParams::default().fit(seen.view(), law(&seen).view(), &mut |_| {}).unwrap();
    let (mut state, mut output) = (lstm.state(), [0.0]);
    let errors = unseen.rows().into_iter().zip(law(&unseen)).map(|(row, target)| {
        lstm.step(&row.to_vec(), &mut state, &mut output);
        output[0] - target
    });
    // Without memory the error would be the target's own spread, 0.58.
    assert!(rms(errors).unwrap() < 0.2);
    assert!(lstm.check(3, 1).is_ok() && lstm.check(4, 1).is_err());
}
