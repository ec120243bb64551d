//! Exports, made as a user makes them and then built and run.

#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

mod c;
mod command;
mod damaged;
mod int8;
mod models;
mod onnx;
mod rust;
