//! Dense networks and broad learning systems. Each takes the rows of its test vectors, in and out.

use super::graph::{Example, Graph};
use crate::onboard::fleet::Broad;
use crate::onboard::network::{Activation, Network, Weights};

fn rows(name: &'static str, width: usize, values: Vec<f32>) -> Example {
    Example::new(name, &["rows"], &[values.len() / width, width], values)
}

fn activate(graph: &mut Graph, values: String, activation: Activation) -> String {
    match activation {
        Activation::Linear => values,
        Activation::Sigmoid => graph.op("Sigmoid", &[&values]),
        Activation::Tanh => graph.op("Tanh", &[&values]),
    }
}

/// With a `reach`, inputs are kept within that many spreads of their origin.
pub fn network(name: String, network: Network, reach: Option<f32>, inputs: Vec<f32>, outputs: Vec<f32>) -> Graph {
    let mut graph = Graph::new(name);
    let raw = graph.input(rows("inputs", network.inputs(), inputs));
    let centred = graph.op_with("Sub", &raw, "input_origin", network.input_origin);
    let scaled = graph.op_with("Div", &centred, "input_spread", network.input_spread);
    // As on board, whatever is not finite reads as zero.
    let size = graph.op("Abs", &[&scaled]);
    let is_finite = graph.op_with("Less", &size, "largest", &[f32::MAX]);
    let zero = graph.numbers("zero", &[], &[0.0]);
    let mut scaled = graph.op("Where", &[&is_finite, &scaled, &zero]);
    if let Some(reach) = reach {
        let (lowest, highest) = (graph.numbers("lowest", &[], &[-reach]), graph.numbers("highest", &[], &[reach]));
        scaled = graph.op("Clip", &[&scaled, &lowest, &highest]);
    }

    let (mut parameters, mut below) = (network.parameters, scaled.clone());
    for (layer, pair) in (1..).zip(network.widths.windows(2)) {
        let sums = graph.dense(&format!("layer_{layer}"), &below, parameters, [pair[0], pair[1]]);
        below =
            activate(&mut graph, sums, if layer + 1 == network.widths.len() { network.output } else { network.hidden });
        parameters = parameters.after(pair[0] + 1, pair[1]);
    }
    let spread = graph.op_with("Mul", &below, "target_spread", network.target_spread);
    let mut result = graph.op_with("Add", &spread, "target_origin", network.target_origin);
    if !network.skip.is_empty() {
        let skip = graph.matrix("skip", Weights::Exact(network.skip), [network.inputs(), network.outputs()]);
        let skipped = graph.op("MatMul", &[&scaled, &skip]);
        result = graph.op("Add", &[&result, &skipped]);
    }
    graph.output(&result, rows("outputs", network.outputs(), outputs));
    graph
}

pub fn broad(
    name: String,
    system: Broad,
    [input_width, output_width]: [usize; 2],
    inputs: Vec<f32>,
    outputs: Vec<f32>,
) -> Graph {
    let Broad { feature_nodes, enhancement_nodes, .. } = system;
    let mut graph = Graph::new(name);
    let raw = graph.input(rows("inputs", input_width, inputs));
    let whitened = graph.dense("whitening", &raw, system.whitening, [input_width, input_width]);
    let sums = graph.dense("features", &whitened, system.features, [input_width, feature_nodes]);
    let features = graph.op("Tanh", &[&sums]);
    let sums = graph.dense("enhancement", &features, system.enhancement, [feature_nodes, enhancement_nodes]);
    let enhancement = graph.op("Tanh", &[&sums]);
    let nodes = graph.join(&[&features, &enhancement], 1);
    let result = graph.dense("output", &nodes, system.output, [feature_nodes + enhancement_nodes, output_width]);
    graph.output(&result, rows("outputs", output_width, outputs));
    graph
}
