//! Tables of text: Lapwing's own CSV, DJI exports, and any other with named columns.

mod notes;
mod write;

pub use write::{ExtraColumn, write_csv, write_csv_with};
