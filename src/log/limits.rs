//! How much a log may hold. Each limit is far above what a flight produces.

/// The size of a file, and of all that a compressed file unpacks to.
pub const FILE_BYTES: u64 = 4 << 30;
/// From a flight's first sample to its last.
pub const FLIGHT_HOURS: u32 = 48;
/// Boots, sessions and vehicles in one file.
pub const FLIGHTS: usize = 256;
/// Files in a zip file.
pub const ARCHIVED_FILES: usize = 10_000;
/// Columns of a CSV.
pub const COLUMNS: usize = 4096;
/// The length of a line in a text log.
pub const LINE_BYTES: usize = 256 << 10;
/// Fields over all message types, instances and flights of one file.
pub const FIELDS: usize = 500_000;
/// Memory for samples. Past it the densest messages are thinned, and the log's notes say so.
pub const SAMPLE_BYTES: usize = 48 << 20;
/// Messages, parameters or other rows of text of one kind. Later ones are left out.
pub const TEXT_ROWS: usize = 50_000;
/// Damaged stretches that are listed one by one. The rest are summed in a last entry.
pub const LISTED_DAMAGE: usize = 1000;
/// Notes on how one log was read. Later ones are left out.
pub const NOTES: usize = 512;
