use lapwing::learn::dense::sum_of_squares;
use lapwing::learn::perceptron::Perceptron;
use lapwing::learn::{Activation, DbnParams, LearnError, Network, RidgeParams};
use ndarray::{Array2, ArrayView1};
use serde_json::json;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{check_gradient, fingerprint, noise, rmse};

type Law = fn(ArrayView1<f32>) -> [f32; 3];
const LINEAR: Law = |x| [x[0] - 0.5 * x[3], 0.3 * x[7] + 0.3 * x[1], 0.0];
const CURVED: Law = |x| [x[0] * x[1], libm::sinf(2.0 * x[2]) + 0.5 * x[3], x[4] * x[4].abs() + 0.5 * x[5] * x[5]];

/// Sixteen correlated inputs, and what a law makes of them.
fn table(law: Law, rows: usize, seed: u64) -> (Array2<f32>, Array2<f32>) {
    let (own, shared) = (noise(rows, 16, seed), noise(rows, 4, seed + 100));
    let inputs = Array2::from_shape_fn((rows, 16), |(row, i)| 0.8 * own[[row, i]] + 0.6 * shared[[row, i % 4]]);
    let truth = Array2::from_shape_fn((rows, 3), |(row, output)| law(inputs.row(row))[output]);
    (inputs, truth)
}

fn fit(params: &DbnParams, inputs: &Array2<f32>, targets: &Array2<f32>) -> Network {
    params.fit(inputs.view(), targets.view(), &mut |_| ()).unwrap()
}

/// The errors of a network and of ridge regression against new, noisy targets.
fn errors_on_new_rows(params: &DbnParams, law: Law, rows: usize, sigma: f32) -> [f32; 2] {
    let [(inputs, targets), (new_inputs, new_targets)] = [(rows, 1), (4000, 2)].map(|(rows, seed)| {
        let (inputs, truth) = table(law, rows, seed);
        (inputs, truth + sigma * noise(rows, 3, seed + 200))
    });
    let ridge = RidgeParams::default().fit(inputs.view(), targets.view()).unwrap();
    [fit(params, &inputs, &targets), ridge]
        .map(|model| rmse(model.predict(new_inputs.view()).view(), new_targets.view()))
}

#[test]
fn back_propagation_matches_numerical_gradients() {
    use Activation::{Linear, Sigmoid, Tanh};
    for (hidden, output) in [(Tanh, Linear), (Sigmoid, Tanh), (Tanh, Sigmoid)] {
        let mut perceptron = Perceptron::new(&[5, 9, 6, 3], hidden, output);
        let parameters: Vec<f32> = (0.5 * noise(1, perceptron.parameter_count(), 1)).into_iter().collect();
        let inputs: Vec<f32> = noise(7, 5, 2).into_iter().collect();
        let mut errors = perceptron.forward(&parameters, &inputs).to_vec();
        let mut gradient = vec![0.0; parameters.len()];
        perceptron.backward(&parameters, &inputs, &mut errors, &mut gradient);
        check_gradient(&parameters, &gradient, |moved| {
            0.5 * f64::from(sum_of_squares(perceptron.forward(moved, &inputs)))
        });
    }
}

#[test]
fn the_default_learns_curves_from_noisy_rows() {
    for (rows, sigma, most) in [(1000, 0.3, 0.65), (5000, 0.3, 0.38), (5000, 1.0, 1.08)] {
        let [network, ridge] = errors_on_new_rows(&DbnParams::default(), CURVED, rows, sigma);
        assert!(network < most && network < 0.85 * ridge, "{rows} rows, noise {sigma}: {network}, ridge {ridge}");
    }
}

#[test]
fn the_default_keeps_up_with_ridge_on_lines() {
    for (rows, sigma) in [(300, 1.0), (1000, 0.01), (1000, 3.0), (5000, 1.0)] {
        let [network, ridge] = errors_on_new_rows(&DbnParams::default(), LINEAR, rows, sigma);
        assert!(network < 1.01 * ridge, "{rows} rows, noise {sigma}: {network}, ridge {ridge}");
    }
}

#[test]
fn the_published_network_and_its_shallow_baseline_learn() {
    let quick = DbnParams { pre_training_passes: 20, passes: 40, ..DbnParams::published() };
    let (inputs, _) = table(LINEAR, 1500, 1);
    let targets = Array2::from_shape_fn((1500, 1), |(row, _)| inputs.row(row).iter().step_by(4).sum::<f32>());
    for params in [quick.clone(), quick.shallow()] {
        let error = rmse(fit(&params, &inputs, &targets).predict(inputs.view()).view(), targets.view());
        assert!(error < 0.5 * targets.std(0.0), "{:?}: {error}", params.layers);
    }
}

#[test]
fn missing_targets_teach_nothing() {
    let (inputs, truth) = table(CURVED, 6000, 1);
    let mut targets = &truth + 10.0;
    targets.column_mut(0).iter_mut().step_by(2).for_each(|target| *target = f32::NAN);
    targets.column_mut(1).fill(f32::NAN);
    let predicted = fit(&DbnParams::default(), &inputs, &targets).predict(inputs.view());
    assert!((&predicted.column(0) - 10.0 - truth.column(0)).pow2().mean().unwrap().sqrt() < 0.25);
    assert!(predicted.column(1).iter().all(|&value| value == 0.0));
}

#[test]
fn every_pass_reports_its_loss() {
    let (inputs, targets) = table(CURVED, 1000, 1);
    let (params, mut reports) = (DbnParams::default(), Vec::new());
    params.fit(inputs.view(), targets.view(), &mut |report| reports.push(report)).unwrap();
    let (pre_training, tuning) = reports.split_at(2 * params.pre_training_passes);
    assert_eq!(pre_training.last().unwrap().stage, "Pre-training layer 2 of 2");
    assert_eq!((tuning.len(), tuning.last().unwrap().done), (params.passes, 1.0));
    assert!(tuning.last().unwrap().loss.unwrap() < 0.5 * tuning[0].loss.unwrap());
}

#[test]
fn a_vehicle_computes_the_same_bits_as_a_bulk_prediction() {
    let (mut inputs, targets) = table(CURVED, 301, 1);
    inputs[[5, 2]] = f32::NAN;
    let mut halved = fit(&DbnParams::default(), &inputs, &targets);
    let whole = halved.predict(inputs.view());
    halved.scale_output(1, 0.5);
    assert_eq!(halved.predict(inputs.view()), whole * ndarray::array![1.0, 0.5, 1.0]);
    let published = fit(&DbnParams { pre_training_passes: 1, passes: 1, ..DbnParams::published() }, &inputs, &targets);
    for model in [halved, published, RidgeParams::default().fit(inputs.view(), targets.view()).unwrap()] {
        let (onboard, bulk) = (model.onboard(), model.predict(inputs.view()));
        let (mut outputs, mut scratch) = ([0.0; 3], vec![0.0; onboard.scratch_len()]);
        for (row, expected) in inputs.rows().into_iter().zip(bulk.rows()) {
            onboard.predict(row.as_slice().unwrap(), &mut outputs, &mut scratch);
            assert_eq!(outputs, expected.as_slice().unwrap());
        }
    }
}

/// This runs natively and as WebAssembly, so it holds the two equal.
#[test]
fn trained_bits_are_the_same_on_every_platform() {
    let (inputs, targets) = table(CURVED, 500, 1);
    let published = DbnParams { pre_training_passes: 2, passes: 2, ..DbnParams::published() };
    let bits = [DbnParams::default(), published]
        .map(|params| fingerprint(&fit(&params, &inputs, &targets).predict(inputs.view())));
    assert_eq!(bits, [5074688007121364899, 17052403284760471026]);
}

#[test]
fn a_saved_model_comes_back_and_a_damaged_one_is_refused() {
    let (inputs, targets) = table(CURVED, 100, 1);
    let model = fit(&DbnParams::default(), &inputs, &targets);
    assert!(model.weight_count() <= 8000);
    let saved = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_value::<Network>(saved.clone()).unwrap(), model);
    assert_eq!(model.check(), Ok(()));
    for (place, value) in [
        ("/widths", json!([])),
        ("/widths/1", json!(0)),
        ("/widths/1", json!(4_000_000_000u32)),
        ("/parameters", json!([1.0])),
        ("/parameters/3", json!(1e300)),
        ("/skip", json!([1.0])),
        ("/input_scaling/spread", json!([])),
        ("/target_scaling/origin", json!([0.0])),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(
            matches!(serde_json::from_value::<Network>(damaged).unwrap().check(), Err(LearnError::Damaged(_))),
            "{place}"
        );
    }
}

#[test]
fn bad_settings_are_named_and_tiny_tables_train() {
    for (params, name) in [
        (DbnParams { layers: vec![8, 0], ..DbnParams::default() }, "hidden units"),
        (DbnParams { batch: 0, ..DbnParams::default() }, "batch"),
        (DbnParams { momentum: 1.0, ..DbnParams::default() }, "momentum"),
    ] {
        let message = params.check().unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
    for rows in [1, 2, 13] {
        let (inputs, targets) = table(CURVED, rows, 1);
        for params in [DbnParams::default(), DbnParams { layers: vec![], ..DbnParams::default() }] {
            assert_eq!(fit(&params, &inputs, &targets).check(), Ok(()));
        }
    }
}
