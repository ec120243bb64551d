use lapwing::learn::Random;
use lapwing::learn::optimiser::{Adam, clip};
use lapwing::learn::sequence::{Batch, Cell, Recurrent, Shape, cross_entropy};
use lapwing::onboard::network::Weights;
use rand::{RngExt, SeedableRng};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{check_gradient, fingerprint, noise};

const CELLS: [Cell; 2] = [Cell::Lstm, Cell::Gru];

fn shape(cell: Cell) -> Shape {
    Shape { cell, layers: 2, units: 5, features: 3, vocabulary: 6, embedding: 4, outputs: 4 }
}

/// Three sequences of six steps, with two tokens at each.
fn example(shape: Shape) -> (Recurrent, Vec<f32>, Batch) {
    let network = Recurrent::new(shape);
    let parameters = (0.5 * noise(1, network.parameter_count(), 1)).into_iter().collect();
    let features = noise(18, shape.features, 2).into_iter().collect();
    (network, parameters, Batch { sequences: 3, steps: 6, features, tokens: (0..36).map(|i| i * i / 3 % 6).collect() })
}

#[test]
fn back_propagation_through_time_matches_numerical_gradients() {
    for (cell, (dropout, features)) in CELLS.into_iter().flat_map(|cell| [(cell, (0.0, 3)), (cell, (0.3, 0))]) {
        let (mut network, parameters, batch) = example(Shape { features, ..shape(cell) });
        let loss = |network: &mut Recurrent, parameters: &[f32]| -> f64 {
            let outputs = network.forward(parameters, &batch, dropout, &mut Random::seed_from_u64(1));
            outputs.chunks_mut(4).enumerate().map(|(row, scores)| f64::from(cross_entropy(scores, row % 4, 1.0))).sum()
        };
        let mut gradient = vec![0.0; parameters.len()];
        loss(&mut network, &parameters);
        network.backward(&parameters, &batch, &mut gradient);
        check_gradient(&parameters, &gradient, |moved| loss(&mut network, moved));
    }
}

#[test]
fn a_vehicle_steps_to_the_same_bits_as_a_batch() {
    for shape in CELLS.map(shape) {
        let (mut network, parameters, batch) = example(shape);
        let expected = network.forward(&parameters, &batch, 0.0, &mut Random::seed_from_u64(1));
        let (mut states, mut outputs) = (vec![vec![0.0; shape.state_len()]; 3], [0.0; 4]);
        for row in 0..batch.rows() {
            let (features, tokens) = (&batch.features[3 * row..][..3], &batch.tokens[2 * row..][..2]);
            shape.step(Weights::Exact(&parameters), features, tokens, &mut states[row % 3], &mut outputs);
            assert_eq!(outputs, expected[4 * row..][..4]);
        }
    }
}

/// The pinned bits hold natively and as WebAssembly.
#[test]
fn both_cells_learn_to_recall_a_token_from_five_steps_ago() {
    const SEQUENCES: usize = 16;
    let bits = CELLS.map(|cell| {
        let mut network = Recurrent::new(Shape { units: 24, features: 0, vocabulary: 4, ..shape(cell) });
        let mut random = Random::seed_from_u64(1);
        let mut parameters = network.random_parameters(&mut random);
        let (mut gradient, mut optimiser) = (vec![0.0; parameters.len()], Adam::new(parameters.len(), 0.0));
        let mut loss = 0.0;
        for _ in 0..300 {
            let tokens = (0..6 * SEQUENCES).map(|_| random.random_range(0..4)).collect();
            let batch = Batch { sequences: SEQUENCES, steps: 6, features: Vec::new(), tokens };
            let (early, last) = network.forward(&parameters, &batch, 0.1, &mut random).split_at_mut(5 * SEQUENCES * 4);
            early.fill(0.0);
            loss = last
                .chunks_mut(4)
                .zip(&batch.tokens)
                .map(|(scores, &first)| cross_entropy(scores, first.into(), 1.0))
                .sum();
            network.backward(&parameters, &batch, &mut gradient);
            clip(&mut gradient, 1.0);
            optimiser.step(&mut parameters, &mut gradient, 0.01);
        }
        assert!(loss < 0.05 * SEQUENCES as f32, "{cell:?}: {loss}");
        fingerprint(&parameters)
    });
    assert_eq!(bits, [7446373926574703975, 2409771769646375482]);
}

#[test]
fn clipping_shortens_only_long_gradients() {
    let (mut long, mut short) = ([6.0, -8.0], [0.3, 0.4]);
    clip(&mut long, 5.0);
    clip(&mut short, 5.0);
    assert_eq!((long, short), ([3.0, -4.0], [0.3, 0.4]));
}
