use lapwing::learn::{LearnError, RidgeParams};
use ndarray::{Array2, Axis, array, concatenate};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{noise, rmse};

#[test]
fn it_recovers_a_line_whatever_the_units_and_the_missing_targets() {
    let inputs = noise(600, 3, 1) * array![1000.0, 0.001, 1.0] + array![5000.0, 0.0, -2.0];
    let truth = inputs.dot(&array![[0.001, 0.0, 0.0], [500.0, -1000.0, 0.0], [0.0, 2.0, 0.0]]) + array![3.0, -1.0, 0.0];
    let mut targets = truth.clone();
    targets.column_mut(0).iter_mut().step_by(2).for_each(|target| *target = f32::NAN);
    targets.column_mut(1).iter_mut().take(400).for_each(|target| *target = f32::NAN);
    targets.column_mut(2).fill(f32::NAN);
    let model = RidgeParams { penalty: 1e-6 }.fit(inputs.view(), targets.view()).unwrap();
    model.check().unwrap();
    assert!(rmse(model.predict(inputs.view()).view(), truth.view()) < 1e-4);
}

#[test]
fn the_penalty_shrinks_a_slope_as_the_formula_says() {
    let inputs = array![[-1.0], [1.0]];
    let model = RidgeParams { penalty: 1.0 }.fit(inputs.view(), array![[8.0], [12.0]].view()).unwrap();
    assert_eq!(model.predict(inputs.view()), array![[9.0], [11.0]]);
}

#[test]
fn repeated_and_constant_columns_do_no_harm() {
    let column = noise(500, 1, 2);
    let constant = Array2::from_elem((500, 1), 9.81);
    let mut inputs = concatenate![Axis(1), column, column, constant];
    let model = RidgeParams { penalty: 1e-6 }.fit(inputs.view(), column.view()).unwrap();
    inputs.column_mut(2).fill(1e6);
    assert!(rmse(model.predict(inputs.view()).view(), column.view()) < 1e-4);
}

#[test]
fn unusable_data_is_refused() {
    let fit = |inputs, targets| RidgeParams::default().fit(noise(inputs, 2, 0).view(), noise(targets, 1, 0).view());
    assert_eq!(fit(0, 0), Err(LearnError::NoData));
    assert_eq!(fit(3, 4), Err(LearnError::RowMismatch { inputs: 3, targets: 4 }));
}
