//! Writers of small logs, made from the formats' descriptions and sharing no code with the readers.

pub mod blackbox;
pub mod dataflash;
pub mod harm;
pub mod tlog;
pub mod ulog;

use std::io::Write;

/// Packs numbers as Python's `struct` would.
pub fn pack(letters: &str, values: &[f64]) -> Vec<u8> {
    assert_eq!(letters.len(), values.len());
    let packed = |(letter, &value): (char, &f64)| match letter {
        'f' => (value as f32).to_le_bytes().to_vec(),
        'd' => value.to_le_bytes().to_vec(),
        _ => (value.round() as i64).to_le_bytes()[..1 << ("bBhHiIqQ".find(letter).unwrap() / 2)].to_vec(),
    };
    letters.chars().zip(values).flat_map(packed).collect()
}

pub fn padded(text: &str, length: usize) -> Vec<u8> {
    text.bytes().chain(std::iter::repeat(0)).take(length).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn csv(steps: usize) -> String {
    let row = |step: usize| {
        format!("{},{},0.25,-0.5,{},-9.75\n", step as f64 / 50.0, step as f32 / 64.0, step as f32 / 512.0)
    };
    "time_s,gyro_x,gyro_y,gyro_z,roll,accel_z\n".to_owned() + &(0..steps).map(row).collect::<String>()
}

/// A whole log of each kind, by the name of its parser.
pub fn every_format(steps: usize) -> [(&'static str, Vec<u8>); 6] {
    let dataflash = dataflash::flight(steps);
    [
        ("ulog", ulog::flight(steps).bytes),
        ("dataflash", dataflash.bytes),
        ("text", dataflash.text.into()),
        ("tlog", tlog::flight(steps).bytes),
        ("blackbox", blackbox::flight(steps, 1_000_000, blackbox::BETAFLIGHT)),
        ("csv", csv(steps).into()),
    ]
}
