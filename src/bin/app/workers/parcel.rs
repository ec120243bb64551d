//! Bytes from a worker, held outside the page's own memory, since WebAssembly never gives that back.

use js_sys::Uint8Array;
use lapwing::job::{JobError, decode};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::File;

use crate::browser::file_holding;

pub struct Parcel(Uint8Array);

impl Parcel {
    pub(super) fn new(bytes: JsValue) -> Self {
        Self(bytes.unchecked_into())
    }

    pub(super) fn bytes(&self) -> u32 {
        self.0.length()
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, JobError> {
        decode(&self.0.to_vec())
    }

    /// As a file that a task can be given.
    pub fn file(&self) -> File {
        file_holding("", &self.0)
    }

    /// An encoded `String` as a text file. Its length comes first, and then its bytes.
    pub fn text_file(&self, name: &str) -> Result<File, JobError> {
        const LONGEST_LENGTH_BYTES: u32 = 5;
        let length: u32 = decode(&self.0.subarray(0, LONGEST_LENGTH_BYTES).to_vec())?;
        Ok(file_holding(name, &self.0.subarray(self.bytes() - length, self.bytes())))
    }
}

impl Drop for Parcel {
    fn drop(&mut self) {
        // An idle page may not collect its garbage for minutes.
        _ = self.0.buffer().transfer_with_length(0);
    }
}
