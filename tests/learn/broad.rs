//! ZCA, the broad learning system and its baselines, on data with a known answer.

use lapwing::learn::broad::{BroadParams, SparseAutoencoderParams, SvmParams, one_hot, winners, zca};
use lapwing::sim::random::Random;
use ndarray::{Array2, ArrayView2, Axis};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{fingerprint, noise};

const PARAMS: BroadParams =
    BroadParams { feature_nodes: 12, enhancement_nodes: 80, spread: 3.0, penalty: 0.1, whiten: true };

/// Three rings, which no straight line separates, on axes of very different scales.
fn rings(rows: usize, seed: u64) -> (Array2<f32>, Vec<u8>) {
    let mut random = Random::new(seed);
    let labels: Vec<u8> = (0..rows).map(|row| (row % 3) as u8).collect();
    let points = labels.iter().map(|&label| {
        let (radius, angle) = (f32::from(label) + random.between(0.2, 0.8), random.between(0.0, 6.3));
        [100.0 + 50.0 * radius * angle.cos(), 0.01 * radius * (angle.sin() + 0.5 * angle.cos())]
    });
    (points.collect::<Vec<_>>().into(), labels)
}

fn largest_gap(a: ArrayView2<f32>, b: ArrayView2<f32>) -> f32 {
    (&a - &b).iter().fold(0.0, |most, gap| gap.abs().max(most))
}

#[test]
fn zca_leaves_no_mean_and_no_correlation() {
    let (inputs, _) = rings(900, 1);
    let layer = zca(inputs.view(), 0.0);
    let (weights, biases) = layer.view().split_at(Axis(0), 2);
    let white = inputs.dot(&weights) + biases;
    assert!(white.mean_axis(Axis(0)).unwrap().iter().all(|mean| mean.abs() < 1e-3));
    assert!(largest_gap((white.t().dot(&white) / 900.0).view(), Array2::eye(2).view()) < 1e-3);
    // Of all whitenings, only ZCA's is symmetric.
    let spread = inputs.std_axis(Axis(0), 0.0);
    assert!((weights[[0, 1]] * spread[0] - weights[[1, 0]] * spread[1]).abs() < 1e-3);
}

#[test]
fn every_classifier_separates_rings_that_it_has_not_seen() {
    let ((inputs, labels), (test, truth)) = (rings(1500, 1), rings(600, 2));
    let broad = PARAMS.fit(inputs.view(), one_hot(&labels, 3).view(), 1, &mut |_| {}).unwrap().into_model();
    let svm = SvmParams { sigma: 1.0, cost: 5.0 }.fit(inputs.view(), &labels).unwrap();
    let sparse = SparseAutoencoderParams { layers: vec![30, 12], pretraining_passes: 5, tuning_passes: 60, rate: 0.03 };
    for (name, verdicts) in [
        ("BLS", winners(broad.predict(test.view()).view())),
        ("SVM", svm.classify(test.view())),
        ("SAE", sparse.fit(inputs.view(), &labels, 1).unwrap().classify(test.view())),
    ] {
        let right = verdicts.iter().zip(&truth).filter(|(verdict, truth)| verdict == truth).count();
        assert!(right >= 588, "{name} has {right} of 600 right");
    }
}

#[test]
fn growing_gives_the_model_that_fitting_afresh_would() {
    let ((inputs, labels), (test, _)) = (rings(900, 1), rings(100, 2));
    let targets = one_hot(&labels, 3);
    let fit = |params: BroadParams, inputs: &Array2<f32>, targets: &Array2<f32>| {
        params.fit(inputs.view(), targets.view(), 1, &mut |_| {}).unwrap()
    };
    let mut grown = fit(BroadParams { enhancement_nodes: 3, ..PARAMS }, &inputs, &targets);
    let whole = fit(PARAMS, &inputs, &targets).model().predict(test.view());
    assert!(largest_gap(grown.model().predict(test.view()).view(), whole.view()) > 0.1);
    grown.add_nodes(30).unwrap();
    grown.add_nodes(47).unwrap();
    assert!(largest_gap(grown.model().predict(test.view()).view(), whole.view()) < 2e-3);

    // The same rows with other targets leave the whitening as it is, and change the answer.
    let others = 1.0 - &targets * 3.0;
    grown.add_samples(inputs.view(), others.view()).unwrap();
    grown.add_nodes(5).unwrap();
    let both = fit(
        BroadParams { enhancement_nodes: 85, ..PARAMS },
        &ndarray::concatenate![Axis(0), inputs, inputs],
        &ndarray::concatenate![Axis(0), targets, others],
    );
    assert!(largest_gap(grown.model().predict(test.view()).view(), both.model().predict(test.view()).view()) < 5e-3);
}

#[test]
fn a_vehicle_computes_the_same_bits_as_a_bulk_prediction() {
    let (inputs, labels) = rings(300, 1);
    let model = PARAMS.fit(inputs.view(), one_hot(&labels, 3).view(), 1, &mut |_| {}).unwrap().into_model();
    let (mut outputs, mut scratch) = ([0.0; 3], vec![0.0; 2 + model.nodes()]);
    for (row, bulk) in inputs.rows().into_iter().zip(model.predict(inputs.view()).rows()) {
        model.onboard().predict(&row.to_vec(), &mut outputs, &mut scratch);
        assert_eq!(outputs[..], bulk.to_vec());
    }
}

#[test]
fn zca_shrinks_a_repeated_column_by_its_floor() {
    let column = noise(500, 1, 1);
    let inputs = ndarray::concatenate![Axis(1), column, column, Array2::ones((500, 1))];
    let layer = zca(inputs.view(), 0.1) * column.std(0.0);
    // The two columns' sum has a variance of 2, and their difference none.
    let (sum, difference) = (layer[[0, 0]] + layer[[0, 1]], layer[[0, 0]] - layer[[0, 1]]);
    assert!((sum * sum * 2.1 - 1.0).abs() < 1e-4 && (difference * difference * 0.1 - 1.0).abs() < 1e-4, "{layer}");
    assert!(layer.row(2).iter().all(|&weight| weight == 0.0));
}

/// This runs natively and as WebAssembly, so it holds the two equal.
#[test]
fn a_broad_systems_bits_are_the_same_on_every_platform() {
    let inputs = noise(300, 11, 1);
    let model = PARAMS.fit(inputs.view(), noise(300, 3, 2).view(), 1, &mut |_| {}).unwrap().into_model();
    assert_eq!(fingerprint(&model.predict(inputs.view())), 5149301700122510107);
}
