//! A model as C, `no_std` Rust or ONNX.
