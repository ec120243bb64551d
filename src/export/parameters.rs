//! A network's parameters: where its layers lie in them, and their int8 form.

use super::value::{Type, Value};
use crate::onboard::network::{Network, Weights, dense};

const LARGEST_CODE: f32 = 127.0;

/// Rows of one width that belong together.
pub struct Block {
    pub label: String,
    pub rows: usize,
    pub width: usize,
}

impl Block {
    /// A layer's weights, with a row for each input, and its row of biases.
    pub fn dense(layer: &str, inputs: usize, width: usize) -> [Self; 2] {
        [
            Self { label: format!("{layer}: weights"), rows: inputs, width },
            Self { label: format!("{layer}: biases"), rows: 1, width },
        ]
    }
}

pub struct Parameters<'a> {
    trained: Weights<'a>,
    blocks: Vec<Block>,
    /// The codes and the scales.
    int8: Option<(Vec<i8>, Vec<f32>)>,
}

/// The first row's values.
pub fn first_row(weights: Weights, width: usize) -> Vec<f32> {
    let mut row = vec![0.0; width];
    dense(weights, &[], &mut row);
    row
}

impl<'a> Parameters<'a> {
    pub fn new(trained: Weights<'a>, blocks: Vec<Block>, int8: bool) -> Self {
        let quantise = || {
            let (mut codes, mut scales, mut rest) = (Vec::new(), Vec::new(), trained);
            for width in blocks.iter().flat_map(|block| std::iter::repeat_n(block.width, block.rows)) {
                let row = first_row(rest, width);
                let scale = row.iter().fold(0.0, |largest: f32, value| largest.max(value.abs())) / LARGEST_CODE;
                // A row of zeros gives NaN here, which becomes a code of 0.
                codes.extend(row.iter().map(|value| (value / scale).round() as i8));
                scales.push(scale);
                rest = rest.after(1, width);
            }
            (codes, scales)
        };
        Self { trained, int8: int8.then(quantise), blocks }
    }

    pub fn of_network(network: Network<'a>, int8: bool) -> Self {
        let layer = |(number, pair): (usize, &[usize])| Block::dense(&format!("layer {number}"), pair[0], pair[1]);
        Self::new(network.parameters, (1..).zip(network.widths.windows(2)).flat_map(layer).collect(), int8)
    }

    pub fn is_int8(&self) -> bool {
        self.int8.is_some()
    }

    pub fn weights(&self) -> Weights<'_> {
        self.int8.as_ref().map_or(self.trained, |(codes, scales)| Weights::Int8 { codes, scales })
    }

    pub fn describe(&self, name: &str) -> Value<'_> {
        let (mut values, mut row_scales, mut rest) = (Vec::new(), Vec::new(), self.weights());
        for Block { label, rows, width } in &self.blocks {
            let run = match rest {
                Weights::Exact(values) => Value::Numbers(&values[..rows * width]),
                Weights::Int8 { codes, scales } => {
                    row_scales.push((label.clone(), Value::Numbers(&scales[..*rows])));
                    Value::Codes(&codes[..rows * width])
                }
            };
            values.push((if *rows > 1 { format!("{label}, {rows} rows of {width}") } else { label.clone() }, run));
            rest = rest.after(*rows, *width);
        }
        let named = |runs, ending: &str| Value::Runs(runs).named(format!("{name}_{ending}"));
        if self.is_int8() {
            Value::Int8(Box::new([named(values, "codes"), named(row_scales, "scales")]))
        } else {
            Value::Exact(Box::new(named(values, "weights")))
        }
    }
}

/// A network that a model may lack.
pub fn describe_network<'a>(name: &str, present: Option<(Network<'a>, &'a Parameters)>) -> Value<'a> {
    let describe = |(network, parameters): (Network<'a>, &'a Parameters)| {
        let array = |field, values| (field, Value::Numbers(values).named(format!("{name}_{field}")));
        let fields = vec![
            ("widths", Value::Counts(network.widths).named(format!("{name}_widths"))),
            ("parameters", parameters.describe(name)),
            array("skip", network.skip),
            ("hidden", Value::variant("Activation", network.hidden)),
            ("output", Value::variant("Activation", network.output)),
            array("input_origin", network.input_origin),
            array("input_spread", network.input_spread),
            array("target_origin", network.target_origin),
            array("target_spread", network.target_spread),
        ];
        Box::new(Value::Struct(Type { c: "network", rust: "Network<'static>" }, fields))
    };
    Value::Optional(name.into(), present.map(describe))
}
