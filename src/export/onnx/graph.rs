//! Builds one graph, an operation at a time. Each gives the name of its result, for the next to take.
//!
//! The builders have many callers, and inlined they would swell the download.

use onnx_rs::ast::{self, AttributeType, DataType, Dimension, OpType, TensorProto};
use serde::Serialize;

use crate::VERSION;
use crate::export::parameters::first_row;
use crate::onboard::network::Weights;

/// From 2020, so that the converters for microcontrollers read them.
const OPSET: i64 = 13;
const IR_VERSION: i64 = 7;
/// ONNX's own number for `f32`.
const FLOAT: i64 = 1;

/// One input or output, with its values in the test vectors.
#[derive(Serialize)]
pub struct Example {
    name: &'static str,
    r#type: &'static str,
    shape: Vec<usize>,
    values: Vec<f32>,
    /// For each axis, its name if its length is the caller's choice.
    #[serde(skip)]
    free: &'static [&'static str],
}

impl Example {
    pub fn new(name: &'static str, free: &'static [&'static str], shape: &[usize], values: Vec<f32>) -> Self {
        Self { name, r#type: "float32", shape: shape.into(), values, free }
    }

    pub fn of_integers(self) -> Self {
        Self { r#type: "int64", ..self }
    }

    fn declare(&self) -> ast::ValueInfo<'_> {
        let axis = |(axis, &length): (usize, &usize)| {
            let name = self.free.get(axis).filter(|name| !name.is_empty());
            let value = name.map_or(Dimension::Value(length as i64), |name| Dimension::Param(name));
            ast::TensorShapeDimension { value, denotation: "" }
        };
        let elem_type = if self.r#type == "int64" { DataType::Int64 } else { DataType::Float };
        let shape = Some(ast::TensorShape { dim: self.shape.iter().enumerate().map(axis).collect() });
        let value = Some(ast::TypeValue::Tensor(ast::TensorTypeProto { elem_type, shape }));
        ast::ValueInfo { name: self.name, r#type: Some(ast::TypeProto { value, denotation: "" }), ..Default::default() }
    }
}

struct Node {
    op: &'static str,
    inputs: Vec<String>,
    outputs: Vec<String>,
    attributes: Vec<(&'static str, i64)>,
}

struct Constant {
    name: String,
    shape: Vec<usize>,
    of: DataType,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Graph {
    pub(super) name: String,
    pub(super) inputs: Vec<Example>,
    pub(super) outputs: Vec<Example>,
    pub(super) metadata: Vec<(&'static str, String)>,
    nodes: Vec<Node>,
    constants: Vec<Constant>,
}

impl Graph {
    pub(super) fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub(super) fn input(&mut self, example: Example) -> String {
        let name = example.name.into();
        self.inputs.push(example);
        name
    }

    pub(super) fn output(&mut self, result: &str, example: Example) {
        let (inputs, outputs) = (vec![result.into()], vec![example.name.into()]);
        self.nodes.push(Node { op: "Identity", inputs, outputs, attributes: Vec::new() });
        self.outputs.push(example);
    }

    /// An operation with any number of results.
    pub(super) fn node(
        &mut self,
        op: &'static str,
        inputs: &[&str],
        attributes: &[(&'static str, i64)],
        results: usize,
    ) -> Vec<String> {
        let name = |result| format!("{}_{}_{result}", op.to_ascii_lowercase(), self.nodes.len());
        let (inputs, outputs) = (inputs.iter().map(|&name| name.into()).collect(), (0..results).map(name).collect());
        self.nodes.push(Node { op, inputs, outputs: Vec::clone(&outputs), attributes: attributes.into() });
        outputs
    }

    pub(super) fn op(&mut self, op: &'static str, inputs: &[&str]) -> String {
        self.node(op, inputs, &[], 1).remove(0)
    }

    pub(super) fn join(&mut self, inputs: &[&str], axis: i64) -> String {
        self.node("Concat", inputs, &[("axis", axis)], 1).remove(0)
    }

    fn constant(&mut self, name: &str, shape: &[usize], of: DataType, bytes: Vec<u8>) -> String {
        self.constants.push(Constant { name: name.into(), shape: shape.into(), of, bytes });
        name.into()
    }

    pub(super) fn numbers(&mut self, name: &str, shape: &[usize], values: &[f32]) -> String {
        self.constant(name, shape, DataType::Float, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    /// An operation with a vector of constants as its second input.
    pub(super) fn op_with(&mut self, op: &'static str, input: &str, name: &str, values: &[f32]) -> String {
        let constant = self.numbers(name, &[values.len()], values);
        self.op(op, &[input, &constant])
    }

    /// A list of one integer, such as an axis.
    pub(super) fn integer(&mut self, name: &str, value: i64) -> String {
        self.constant(name, &[1], DataType::Int64, value.to_le_bytes().into())
    }

    /// The weights at those places, as a tensor whose rows lie along `row_axis`. int8 ones stay int8 in the file.
    pub(super) fn weights(
        &mut self,
        name: &str,
        weights: Weights,
        (shape, row_axis): (&[usize], usize),
        places: &[usize],
    ) -> String {
        match weights {
            Weights::Exact(values) => {
                self.numbers(name, shape, &places.iter().map(|&at| values[at]).collect::<Vec<_>>())
            }
            Weights::Int8 { codes, scales } => {
                let codes =
                    self.constant(name, shape, DataType::Int8, places.iter().map(|&at| codes[at] as u8).collect());
                let mut along_rows = vec![1; shape.len()];
                along_rows[row_axis] = shape[row_axis];
                let scales = self.numbers(&format!("{name}_scales"), &along_rows, &scales[..shape[row_axis]]);
                // A runtime may take DequantizeLinear as leave to round the activations too.
                let codes = self.node("Cast", &[&codes], &[("to", FLOAT)], 1).remove(0);
                self.op("Mul", &[&codes, &scales])
            }
        }
    }

    pub(super) fn matrix(&mut self, name: &str, weights: Weights, [rows, width]: [usize; 2]) -> String {
        self.weights(name, weights, (&[rows, width], 0), &(0..rows * width).collect::<Vec<_>>())
    }

    /// The layer at the start of `parameters`.
    pub(super) fn dense(
        &mut self,
        name: &str,
        input: &str,
        parameters: Weights,
        [inputs, width]: [usize; 2],
    ) -> String {
        let weights = self.matrix(&format!("{name}_weights"), parameters, [inputs, width]);
        let product = self.op("MatMul", &[input, &weights]);
        self.op_with("Add", &product, &format!("{name}_biases"), &first_row(parameters.after(inputs, width), width))
    }

    pub(super) fn encode(&self, title: &str) -> Vec<u8> {
        let graph = ast::Graph {
            name: &self.name,
            node: self.nodes.iter().map(Node::declare).collect(),
            initializer: self.constants.iter().map(Constant::declare).collect(),
            input: self.inputs.iter().map(Example::declare).collect(),
            output: self.outputs.iter().map(Example::declare).collect(),
            ..Default::default()
        };
        onnx_rs::encode(&ast::Model {
            ir_version: IR_VERSION,
            opset_import: vec![ast::OperatorSetId { domain: "", version: OPSET }],
            producer_name: "Lapwing",
            producer_version: VERSION,
            doc_string: title,
            graph: Some(graph),
            metadata_props: self.metadata.iter().map(|(key, value)| ast::StringStringEntry { key, value }).collect(),
            ..Default::default()
        })
    }
}

impl Node {
    fn declare(&self) -> ast::Node<'_> {
        let attribute = |&(name, i)| ast::Attribute { name, i, r#type: AttributeType::Int, ..Default::default() };
        ast::Node {
            op_type: OpType::Custom(self.op),
            input: self.inputs.iter().map(String::as_str).collect(),
            output: self.outputs.iter().map(String::as_str).collect(),
            attribute: self.attributes.iter().map(attribute).collect(),
            ..Default::default()
        }
    }
}

impl Constant {
    fn declare(&self) -> TensorProto<'_> {
        TensorProto::from_raw(
            &self.name,
            self.shape.iter().map(|&length| length as i64).collect(),
            self.of,
            &self.bytes,
        )
    }
}
