use lapwing::learn::{Activation, HiddenStates, RbmParams};
use ndarray::Array2;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{noise, rmse};

/// Rows of twelve units, in which each of three hidden causes switches four on or off.
fn bars(rows: usize, off: f32, seed: u64) -> Array2<f32> {
    let causes = noise(rows, 3, seed);
    Array2::from_shape_fn((rows, 12), |(row, unit)| if causes[[row, unit / 4]] > 0.0 { 1.0 } else { off })
}

#[test]
fn every_kind_of_machine_learns_hidden_causes() {
    use Activation::{Linear, Sigmoid, Tanh};
    for (visible, hidden, off, rate) in
        [(Sigmoid, Sigmoid, 0.0, 0.5), (Tanh, Tanh, -1.0, 0.1), (Linear, Tanh, -1.0, 0.02)]
    {
        for (states, gibbs_steps) in
            [(HiddenStates::Sampled, 1), (HiddenStates::Sampled, 3), (HiddenStates::MeanField, 1)]
        {
            let params =
                RbmParams { units: 6, visible, hidden, states, gibbs_steps, passes: 60, rate, ..Default::default() };
            let mut errors = Vec::new();
            let rbm = params.fit(bars(500, off, 1).view(), &mut |_, error| errors.push(error)).unwrap();
            assert_eq!(errors.len(), 60);
            assert!(errors[59] < 0.6 * errors[0], "{params:?}: {errors:?}");
            let unseen = bars(100, off, 2);
            let error = rmse(rbm.decode(rbm.encode(unseen.view()).view()).view(), unseen.view());
            assert!(error < 0.12 * (1.0 - off), "{params:?}: {error}");
        }
    }
}
